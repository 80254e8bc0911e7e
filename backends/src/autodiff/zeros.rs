//! The zeros that gradients start from.

use argand_ops::expr::{Kind, Op, Program};
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use crate::{ComplexOps, MapSpec, Tensors, stored_shape};

/// Zeros of this element shape, with the device and precision of `beside`.
///
/// Burn's fusion leaves its own zeros unwritten if it fuses them with an op on an empty tensor.
pub(super) fn zeros<B: ComplexOps>(
    shape: Vec<usize>,
    kind: Kind,
    beside: &FloatTensor<B>,
) -> FloatTensor<B> {
    let room = B::float_empty(stored_shape(&shape, kind), &beside.device(), beside.dtype().into());
    let mut program = Program::default();
    program.input(kind);
    let zero = program.apply(Op::Zero, &[]);
    program.output(zero, kind);
    B::complex_map(Tensors::floats([room]), MapSpec::new(program, shape)).into_single()
}
