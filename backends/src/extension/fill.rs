//! Tensors of one value.

use argand_ops::expr::{Kind, Program};
use argand_ops::{Fold, Partial};
use burn_core::backend::tensor::{Device, FloatTensor};
use burn_core::backend::{BackendTensor, TensorMetadata};
use burn_core::tensor::DType;
use num_complex::Complex64;

use crate::{ComplexOps, FftSpec, MapSpec, ReduceSpec, Tensors, stored_shape};

/// `value` in this element shape.
///
/// It uploads nothing, which a captured graph could not. Burn's fusion would leave its own fills unwritten
/// beside an op on an empty tensor.
pub fn filled<B: ComplexOps>(
    shape: Vec<usize>,
    (kind, dtype): (Kind, DType),
    value: Complex64,
    device: &Device<B>,
) -> FloatTensor<B> {
    let room = B::float_empty(stored_shape(&vec![1; shape.len()], kind), device, dtype.into());
    let mut program = Program::default();
    program.input(kind);
    let scalar = program.scalar(0);
    program.output(scalar, kind);
    let spec = MapSpec { scalars: vec![value], ..MapSpec::new(program, shape, dtype) };
    B::complex_map(Tensors::floats([room]), spec).into_single()
}

/// Zeros with the device and precision of `beside`.
pub(crate) fn zeros<B: ComplexOps>(
    shape: Vec<usize>,
    kind: Kind,
    beside: &FloatTensor<B>,
) -> FloatTensor<B> {
    filled::<B>(shape, (kind, beside.dtype()), Complex64::ZERO, &beside.device())
}

/// The zeros that transforms give, if their input or their output has no elements.
#[cfg_attr(not(any(feature = "cube", feature = "flex")), allow(dead_code))]
pub(crate) fn transform_nothing<B: ComplexOps>(
    inputs: &Tensors<B>,
    spec: &FftSpec,
) -> Option<FloatTensor<B>> {
    let (shape, element) = (spec.output_shape(), (spec.output_kind(), spec.map.dtype));
    let is_empty = shape.contains(&0) || spec.map.shape.contains(&0);
    is_empty.then(|| filled::<B>(shape, element, Complex64::ZERO, &inputs.first_float().device()))
}

/// The results of a reduction that has no elements.
#[cfg_attr(not(any(feature = "cube", feature = "flex")), allow(dead_code))]
pub(crate) fn reduce_nothing<B: ComplexOps>(inputs: &Tensors<B>, spec: &ReduceSpec) -> Tensors<B> {
    let value = Complex64::from(Partial::identity(spec.fold).finish(spec.divisor, spec.fold));
    // The identity of a sum is -0.0, but the sum of nothing is 0.0.
    let value = if spec.fold == Fold::Sum { value + Complex64::ZERO } else { value };
    let device = &inputs.first_float().device();
    let output = |(kind, dtype): (Kind, DType)| match spec.output_shape() {
        shape if dtype.is_float() => {
            BackendTensor::Float(filled::<B>(shape, (kind, dtype), value, device))
        }
        shape => BackendTensor::Int(B::int_empty(shape.into(), device, dtype.into())),
    };
    Tensors(spec.outputs().into_iter().map(output).collect())
}
