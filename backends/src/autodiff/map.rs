//! The gradients of elementwise programs.

use argand_ops::expr::{Kind, Program, Value};
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use super::pullback::Pullback;
use super::vjp::{Differentiate, GradientRule, Vjp, only};
use crate::extension::apply;
use crate::{ComplexOps, MapSpec, Tensors, TruncateSpec, element_shape};

/// Each output has a rule of its own, so that losses of different outputs can run `backward` apart.
impl Differentiate for MapSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let rule = |(output, kind)| -> GradientRule<B> {
            let seed = |p: &mut Program, values: &[Value]| vec![(values[output], p.input(kind))];
            let pullback = Pullback::new(&inputs, tracked, &self, seed);
            Box::new(|cotangents| pullback.run(vec![only::<B>(cotangents)]))
        };
        let rules = self.program.output_kinds().enumerate().map(rule).collect();
        Vjp { outputs: inputs.run(self), rules }
    }

    fn rule_count(&self) -> usize {
        self.program.output_kinds().len()
    }
}

impl Differentiate for TruncateSpec {}

/// Evaluates one expression over complex tensors of one shape.
pub(super) fn elementwise<B: ComplexOps, const N: usize>(
    inputs: [FloatTensor<B>; N],
    build: impl FnOnce(&mut Program, [Value; N]) -> Value,
) -> FloatTensor<B> {
    let mut program = Program::default();
    let values = core::array::from_fn(|_| program.input(Kind::Complex));
    let result = build(&mut program, values);
    program.output(result, Kind::Complex);
    let spec =
        MapSpec::new(program, element_shape(&inputs[0].shape(), Kind::Complex), inputs[0].dtype());
    apply::<B>(spec, inputs)
}
