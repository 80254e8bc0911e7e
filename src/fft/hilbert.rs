//! The analytic signal.

use argand_backends::wide;
use argand_ops::plan::fft::Form::{Complex, FromReal};
use burn_core::tensor::{AsIndex, Tensor};

use super::{FftNorm, FftOptions, Function, transformed};
use crate::storage::Storage;
use crate::tensor::along;
use crate::{ComplexTensor, check};

/// Drops the negative frequencies, and doubles the positive ones.
#[track_caller]
pub(super) fn analytic<const D: usize>(signal: Tensor<D>, dim: impl AsIndex) -> ComplexTensor<D> {
    let (op, dtype) = ("hilbert", signal.dtype());
    let axis = check::axis(op, dim, D);
    let len = signal.dims()[axis];
    let signal = Storage::real(op, signal).cast(wide(dtype)).into_tensor::<D>();
    let options = FftOptions::new().length(len).norm(FftNorm::Forward);
    let bins = transformed(signal, Function::forward(op, FromReal), &[axis], options.clone());

    let mut line = [1; D];
    line[axis] = bins.dims()[axis];
    let weights =
        bins.filled_like(op, &line, 1).slice_fill(along::<D>(axis, 1..len.div_ceil(2)), 2);
    bins.mul_real(weights).transformed(Function::inverse(op, Complex), &[axis], options).cast(dtype)
}
