//! The gradients of convolutions, which are convolutions.

use super::vjp::{Differentiate, Vjp};
use crate::extension::apply;
use crate::{ComplexOps, ConvSpec, Tensors};

impl Differentiate for ConvSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        assert!(self.conjugated.is_none(), "a gradient has no gradient");
        let (operands, given) = (inputs.into_floats(), self.given());
        let share = |&side: &usize| {
            let spec =
                Self { result: given[side], conjugated: Some(given[1 - side]), ..self.clone() };
            (spec, operands[1 - side].clone())
        };
        let (shares, result): (Vec<_>, _) = (tracked.iter().map(share).collect(), self.result);
        Vjp::single(Tensors::floats(operands).run(self), move |gradient| {
            // The weight's gradient comes first, which frees the input before its own is allocated.
            let gradients =
                shares.into_iter().rev().map(|(spec, other)| match spec.given()[0] == result {
                    true => apply::<B>(spec, [gradient.clone(), other]),
                    false => apply::<B>(spec, [other, gradient.clone()]),
                });
            let mut gradients: Vec<_> = gradients.collect();
            gradients.reverse();
            gradients
        })
    }
}
