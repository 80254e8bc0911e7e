//! What a primitive tells autodiff: its vector-Jacobian product.

use burn_core::backend::Backend;
use burn_core::backend::tensor::FloatTensor;

use crate::call::Call;
use crate::{ComplexOps, Tensors};

/// The gradient of each float output, or `None` if the loss does not depend on it. One at least is there.
pub(super) type Cotangents<B> = Vec<Option<FloatTensor<B>>>;

/// Gives the gradient of each tracked input. It holds what it needs of the forward pass.
pub(super) type GradientRule<B> = Box<dyn FnOnce(Cotangents<B>) -> Vec<FloatTensor<B>> + Send>;

/// The outputs of a call, and the rules among which the floats are shared evenly.
pub(super) struct Vjp<B: Backend> {
    pub(super) outputs: Tensors<B>,
    pub(super) rules: Vec<GradientRule<B>>,
}

pub(super) trait Differentiate: Into<Call> {
    /// Runs the primitive. The inputs at the `tracked` positions, of which there is one at least, need
    /// gradients. By default none passes through.
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _tracked: &[usize]) -> Vjp<B> {
        Vjp::constant(inputs.run(self))
    }

    /// How many rules that gives.
    fn rule_count(&self) -> usize {
        1
    }
}

impl<B: Backend> Vjp<B> {
    pub(super) fn constant(outputs: Tensors<B>) -> Self {
        Self { outputs, rules: Vec::new() }
    }

    /// The rule gets the cotangents of all float outputs together.
    pub(super) fn joint(
        outputs: Tensors<B>,
        rule: impl FnOnce(Cotangents<B>) -> Vec<FloatTensor<B>> + Send + 'static,
    ) -> Self {
        Self { outputs, rules: vec![Box::new(rule)] }
    }

    /// For one float output.
    pub(super) fn single(
        outputs: Tensors<B>,
        rule: impl FnOnce(FloatTensor<B>) -> Vec<FloatTensor<B>> + Send + 'static,
    ) -> Self {
        Self::joint(outputs, |cotangents| rule(only::<B>(cotangents)))
    }
}

pub(super) fn only<B: Backend>(mut cotangents: Cotangents<B>) -> FloatTensor<B> {
    cotangents.remove(0).expect("the loss depends on the one output")
}
