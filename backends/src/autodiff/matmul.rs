//! The gradients of products, which are products.

use argand_ops::Window;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};

use super::pullback::{GradientTarget, placed};
use super::vjp::{Differentiate, Vjp};
use crate::call::{Factor, MatmulSpec};
use crate::extension::{apply, zeros};
use crate::{ComplexOps, Tensors, element_shape};

impl Differentiate for MatmulSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let factors = inputs.into_floats();
        let share =
            |&side: &usize| Share::new(&self, side, &factors[side], factors[1 - side].clone());
        let shares: Vec<Share<B>> = tracked.iter().map(share).collect();
        Vjp::single(Tensors::floats(factors).run(self), move |gradient| {
            shares.into_iter().map(|share| share.gradient(gradient.clone())).collect()
        })
    }
}

/// What the gradient of one factor needs: the other one.
pub(super) struct Share<B: Backend> {
    other: FloatTensor<B>,
    /// Multiplies the result's gradient by `other`.
    spec: MatmulSpec,
    target: GradientTarget,
}

impl<B: ComplexOps> Share<B> {
    pub(super) fn new(
        forward: &MatmulSpec,
        side: usize,
        own: &FloatTensor<B>,
        other: FloatTensor<B>,
    ) -> Self {
        let (factor, partner) = (&forward.factors[side], &forward.factors[1 - side]);
        // A label along which a window repeats is left out, and so summed.
        let window = factor.window.clone().map(Window::without_repeats);
        let mut axes = factor.axes.clone();
        for (labels, &len) in axes.iter_mut().zip(window.as_ref().map_or(&[][..], Window::shape)) {
            labels.retain(|_| len != 1);
        }
        // The gradient is `g * conj(other)`, or the conjugate of that for a conjugated factor.
        let factors = [
            Factor { is_conjugated: factor.is_conjugated, ..forward.result.clone() },
            Factor {
                is_conjugated: partner.is_conjugated == factor.is_conjugated,
                ..partner.clone()
            },
        ];
        let spec =
            MatmulSpec { factors, result: Factor::plain(factor.kind, axes), ..forward.clone() };
        let shape = element_shape(&own.shape(), factor.kind);
        Self { other, spec, target: GradientTarget { shape, kind: factor.kind, window } }
    }

    pub(super) fn gradient(self, gradient: FloatTensor<B>) -> FloatTensor<B> {
        if self.spec.lens.contains(&0) {
            return zeros::<B>(self.target.shape, self.target.kind, &gradient);
        }
        placed::<B>(apply::<B>(self.spec, [gradient, self.other]), &self.target)
    }
}
