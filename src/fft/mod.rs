//! Fourier transforms, and what is built on them.

mod complex;
mod convolve;
mod frequencies;
mod hilbert;
mod options;
mod real;
mod resample;
mod stft;

pub use convolve::ConvolveMode;
pub use frequencies::{fftfreq, rfftfreq};
pub use options::{FftNorm, FftOptions, StftOptions};
pub use real::FftTensorExt;

use argand_backends::{FftSpec, Tensors};
use argand_ops::expr::Kind;
use argand_ops::layout::Dims;
use argand_ops::plan::fft::{Form, MAX_LEN, Transform};
use burn_core::backend::Dispatch;
use burn_core::tensor::{AsIndex, Tensor};

use crate::ComplexTensor;
use crate::check::{self, or_panic};
use crate::pending::{Consumer, Pending};

/// One of NumPy's functions.
#[derive(Clone, Copy)]
struct Function {
    name: &'static str,
    /// Of the last of its axes. The others are complex.
    form: Form,
    is_inverse: bool,
}

impl Function {
    fn forward(name: &'static str, form: Form) -> Self {
        Self { name, form, is_inverse: false }
    }

    fn inverse(name: &'static str, form: Form) -> Self {
        Self { name, form, is_inverse: true }
    }

    /// The storage of the transform of `elements` over `dims`.
    #[track_caller]
    fn apply<const D: usize>(
        self,
        elements: Pending,
        dims: &[impl AsIndex],
        options: FftOptions,
    ) -> Tensor<D> {
        let transforms = self.transforms(elements.shape(), dims, options);
        self.run(elements, transforms)
    }

    /// Those of elements of this `shape`, in the order in which they apply.
    #[track_caller]
    fn transforms(
        self,
        shape: &[usize],
        dims: &[impl AsIndex],
        FftOptions { lengths, norm, kept }: FftOptions,
    ) -> Vec<Transform> {
        let op = self.name;
        let axes = check::axes(op, dims, shape.len());
        assert!(!axes.is_empty(), "{op}: there are no axes to transform");
        if let Some(lengths) = &lengths {
            assert!(
                lengths.len() == axes.len(),
                "{op}: the lengths {lengths:?} do not match the axes {dims:?}"
            );
        }
        let mut transforms = Vec::new();
        for (at, &axis) in axes.iter().enumerate() {
            let form = if at + 1 == axes.len() { self.form } else { Form::Complex };
            let own =
                if form == Form::ToReal { 2 * shape[axis].saturating_sub(1) } else { shape[axis] };
            let len = lengths.as_ref().map_or(own, |lengths| lengths[at]);
            assert!(
                len > 0,
                "{op}: the transform along axis {axis} of {shape:?} has a length of zero; it must be at least 1"
            );
            check_len(op, len);
            let scale = norm.scale(len, self.is_inverse);
            transforms.push(Transform::new(axis, len, form, self.is_inverse, scale));
        }
        if let (Some(kept), Some(last)) = (kept, transforms.last_mut()) {
            assert!(
                kept <= last.output_len,
                "{op}: {kept} results are wanted of the {} there are",
                last.output_len
            );
            last.output_len = kept;
        }
        if self.form != Form::ToReal {
            transforms.reverse();
        }

        transforms
    }

    #[track_caller]
    fn run<const D: usize>(self, elements: Pending, transforms: Vec<Transform>) -> Tensor<D> {
        let (inputs, spec) = self.call(elements, transforms);
        Tensor::from_dispatch(inputs.run(spec).into_single())
    }

    /// [`Self::run`] for a complex result, which may wait for a filter or end one.
    #[track_caller]
    fn run_complex(self, mut elements: Pending, transforms: Vec<Transform>) -> Pending {
        let placement = elements.placement().clone();
        if let [inverse] = transforms[..] {
            elements = match elements.filtered(inverse) {
                Ok(result) => return Pending::placed(result, Kind::Complex, placement),
                Err(elements) => elements,
            };
        }
        let (inputs, spec) = self.call(elements, transforms);
        Pending::transformed(inputs, spec, placement)
    }

    #[track_caller]
    fn call(self, elements: Pending, transforms: Vec<Transform>) -> (Tensors<Dispatch>, FftSpec) {
        let (op, table) = (self.name, elements.placement().table);
        let (inputs, map) =
            Pending::into_elements([elements], self.form.input_kind(), Consumer::Fold);
        let spec = FftSpec { map, transforms };
        check::limits(op, &spec.output_shape());
        or_panic(spec.check_sizes(op, table));
        (inputs, spec)
    }
}

#[track_caller]
fn transformed<const D: usize>(
    samples: Tensor<D>,
    function: Function,
    dims: &[impl AsIndex],
    options: FftOptions,
) -> ComplexTensor<D> {
    let samples = Pending::stored(function.name, samples, Kind::Real);
    ComplexTensor::from_interleaved(function.apply(samples, dims, options))
}

#[track_caller]
fn check_len(op: &str, len: usize) {
    assert!(len <= MAX_LEN, "{op}: the length {len} is past the limit of {MAX_LEN}");
}

/// The last two axes.
#[track_caller]
fn plane(op: &str, shape: &[usize]) -> [isize; 2] {
    check::matrices(op, shape);
    [-2, -1]
}

/// For each axis, how many of its last elements go to the front in `fftshift`, or in its inverse.
#[track_caller]
fn shifts(op: &str, dims: &[impl AsIndex], shape: &[usize], is_inverse: bool) -> Dims {
    let mut shifts = Dims::from_elem(0, shape.len());
    for axis in check::axes(op, dims, shape.len()) {
        shifts[axis] = (shape[axis] + usize::from(is_inverse)) / 2 % shape[axis].max(1);
    }
    shifts
}
