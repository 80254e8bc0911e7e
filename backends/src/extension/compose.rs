//! Short forms of common calls, on any backend.
//!
//! Burn's own fills, slices and reshapes would not do. Its fusion joins them with a neighbouring op on an
//! empty tensor, and then runs neither.

use argand_ops::Window;
use argand_ops::expr::{Kind, Program};
use burn_core::backend::tensor::{Device, FloatTensor};
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::DType;
use num_complex::Complex64;

use crate::call::{Call, MapSpec};
use crate::{ComplexOps, ReshapeSpec, Tensors, stored_shape};

/// Runs a primitive that takes floats, and gives one.
pub(crate) fn apply<B: ComplexOps>(
    call: impl Into<Call>,
    inputs: impl IntoIterator<Item = FloatTensor<B>>,
) -> FloatTensor<B> {
    Tensors::<B>::floats(inputs).run(call).into_single()
}

/// Runs a primitive that gives one tensor, on the device of its `inputs`.
pub fn dispatch(
    call: impl Into<Call>,
    inputs: impl IntoIterator<Item = DispatchTensor>,
) -> DispatchTensor {
    Tensors::<Dispatch>::of_any_kind(inputs).run(call).into_any_kind().remove(0)
}

/// `value` in this element shape. It uploads nothing, which a captured graph could not.
pub fn filled<B: ComplexOps>(
    shape: Vec<usize>,
    (kind, dtype): (Kind, DType),
    value: Complex64,
    device: &Device<B>,
) -> FloatTensor<B> {
    let placeholder =
        B::float_empty(stored_shape(&vec![1; shape.len()], kind), device, dtype.into());
    let mut program = Program::default();
    program.input(kind);
    let scalar = program.scalar(0);
    program.output(scalar, kind);
    let spec = MapSpec { scalars: vec![value], ..MapSpec::new(program, shape, dtype) };
    apply::<B>(spec, [placeholder])
}

/// Zeros with the device and precision of `beside`.
pub(crate) fn zeros<B: ComplexOps>(
    shape: Vec<usize>,
    kind: Kind,
    beside: &FloatTensor<B>,
) -> FloatTensor<B> {
    filled::<B>(shape, (kind, beside.dtype()), Complex64::ZERO, &beside.device())
}

/// The elements that `window` shows.
pub(crate) fn shown<B: ComplexOps>(
    tensor: FloatTensor<B>,
    window: Window,
    kind: Kind,
) -> FloatTensor<B> {
    apply::<B>(MapSpec::through(window, kind, tensor.dtype()), [tensor])
}

pub(crate) fn reshaped<B: ComplexOps>(tensor: FloatTensor<B>, stored: &[usize]) -> FloatTensor<B> {
    apply::<B>(ReshapeSpec(stored.to_vec()), [tensor])
}
