//! Resampling a periodic signal, by cutting or padding its spectrum.
//!
//! If the shorter length is even, its Nyquist bin stands for two bins of the longer one. It is their sum on the
//! way down, and gives half to each on the way up.

use argand_backends::wide;
use argand_ops::plan::fft::Form::{Complex, FromReal, ToReal};
use burn_core::tensor::{AsIndex, Tensor};

use super::{FftNorm, FftOptions, Function, check_len, transformed};
use crate::storage::Storage;
use crate::tensor::along;
use crate::{ComplexTensor, check};

const OP: &str = "resample";

impl<const D: usize> ComplexTensor<D> {
    /// The same periodic signal at `length` points along `dim`, as by SciPy's `resample`. Frequencies that so
    /// few points cannot hold are dropped.
    #[track_caller]
    pub fn resample(self, dim: impl AsIndex, length: usize) -> Self {
        let (axis, len) = checked(&self.dims(), dim, length);
        if len == length {
            return self;
        }
        let (dtype, shorter) = (self.dtype(), len.min(length));
        let bins = self.cast(wide(dtype)).transformed(
            Function::forward(OP, Complex),
            &[axis],
            scaled(len),
        );
        let (half, is_split) = (shorter / 2, shorter % 2 == 0 && length > len);
        let side = |start, count, nyquist, zeros| {
            let mut padding = [(0, 0); D];
            padding[axis] = zeros;
            let side = bins.clone().narrow(axis, start, count);
            if is_split { side.with_bin_scaled(axis, nyquist, 0.5) } else { side }.pad(padding, 0)
        };
        let all = side(0, half + 1, half, (0, length - half - 1))
            + side(len - half, half, 0, (length - half, 0));
        all.transformed(Function::inverse(OP, Complex), &[axis], scaled(length)).cast(dtype)
    }

    fn with_bin_scaled(self, axis: usize, bin: usize, factor: f64) -> Self {
        let scaled = (self.clone().narrow(axis, bin, 1) * factor).eval();
        self.slice_assign(along::<D>(axis, bin..=bin), scaled)
    }
}

#[track_caller]
pub(super) fn real<const D: usize>(
    signal: Tensor<D>,
    dim: impl AsIndex,
    length: usize,
) -> Tensor<D> {
    let (axis, len) = checked(&signal.dims(), dim, length);
    if len == length {
        return signal;
    }
    let (dtype, shorter) = (signal.dtype(), len.min(length));
    let signal = Storage::real(OP, signal).cast(wide(dtype)).into_tensor::<D>();
    let mut bins = transformed(
        signal,
        Function::forward(OP, FromReal),
        &[axis],
        scaled(len).first(shorter / 2 + 1),
    );
    if shorter % 2 == 0 {
        bins = bins.with_bin_scaled(axis, shorter / 2, if length > len { 0.5 } else { 2.0 });
    }
    let resampled = Function::inverse(OP, ToReal).apply::<D>(bins.pending, &[axis], scaled(length));
    Storage::real(OP, resampled).cast(dtype).into_tensor()
}

/// The axis, and its length.
#[track_caller]
fn checked(shape: &[usize], dim: impl AsIndex, length: usize) -> (usize, usize) {
    let axis = check::axis(OP, dim, shape.len());
    assert!(
        shape[axis].min(length) > 0,
        "{OP}: axis {axis} of {shape:?} and the length {length} must both be at least 1"
    );
    check_len(OP, length);
    (axis, shape[axis])
}

/// With this scaling, a bin is the amplitude of its wave at any length.
fn scaled(length: usize) -> FftOptions {
    FftOptions::new().length(length).norm(FftNorm::Forward)
}
