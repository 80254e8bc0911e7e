//! Gradients.

use burn_core::tensor::{GradientCheckpointingStrategy, Gradients, Tensor};

use super::ComplexTensor;

impl<const D: usize> ComplexTensor<D> {
    /// Turns autodiff on for this tensor.
    pub fn autodiff(self) -> Self {
        if self.is_autodiff() { self } else { self.map_storage(Tensor::autodiff) }
    }

    /// Turns autodiff off for this tensor, and leaves its graph behind.
    pub fn without_autodiff(self) -> Self {
        if self.is_autodiff() { self.map_storage(Tensor::without_autodiff) } else { self }
    }

    /// The same as [`Self::without_autodiff`].
    pub fn inner(self) -> Self {
        self.without_autodiff()
    }

    /// The same as [`Self::autodiff`].
    pub fn from_inner(inner: Self) -> Self {
        inner.autodiff()
    }

    /// Whether autodiff is on for this tensor.
    pub fn is_autodiff(&self) -> bool {
        self.pending.placement().device.is_autodiff()
    }

    /// Makes this tensor a leaf whose gradient the backward pass keeps.
    pub fn require_grad(self) -> Self {
        self.map_storage(Tensor::require_grad)
    }

    /// [`Self::require_grad`], or its undoing.
    pub fn set_require_grad(self, require_grad: bool) -> Self {
        self.map_storage(|storage| storage.set_require_grad(require_grad))
    }

    /// Whether a gradient would pass through this tensor. It evaluates what is pending.
    pub fn is_tracked(&self) -> bool {
        self.clone().into_interleaved().is_tracked()
    }

    /// Whether the backward pass keeps this tensor's gradient.
    pub fn is_require_grad(&self) -> bool {
        self.storage().is_some_and(|storage| storage.is_require_grad())
    }

    /// The same values, cut off from the ops that made them.
    pub fn detach(self) -> Self {
        self.map_storage(Tensor::detach)
    }

    /// The gradient of a real loss `L`: `dL/dre + i dL/dim`, as in PyTorch. Stepping against it
    /// lowers the loss.
    pub fn grad(&self, grads: &Gradients) -> Option<Self> {
        self.storage()?.grad(grads).map(Self::from_interleaved)
    }

    /// [`Self::grad`], taking it out of `grads`.
    pub fn grad_remove(&self, grads: &mut Gradients) -> Option<Self> {
        self.storage()?.grad_remove(grads).map(Self::from_interleaved)
    }

    /// Puts `grad`, of the same shape and precision, in place of this tensor's gradient.
    #[track_caller]
    pub fn grad_replace(&self, grads: &mut Gradients, grad: Self) {
        let (op, own, theirs) = ("grad_replace", self.dims(), grad.dims());
        assert!(
            own == theirs,
            "{op}: the gradient {theirs:?} does not have the tensor's shape {own:?}"
        );
        self.pending.placement().joined(op, grad.pending.placement());
        self.clone()
            .into_interleaved()
            .grad_replace(grads, grad.without_autodiff().into_interleaved());
    }

    /// Burn's checkpointing strategy, if autodiff is on.
    pub fn gradient_checkpointing_strategy(&self) -> Option<GradientCheckpointingStrategy> {
        self.clone().into_interleaved().gradient_checkpointing_strategy()
    }

    /// Sets that strategy. Autodiff must be on.
    pub fn with_gradient_checkpointing_strategy(
        self,
        strategy: GradientCheckpointingStrategy,
    ) -> Self {
        self.map_storage(|storage| storage.with_gradient_checkpointing_strategy(strategy))
    }

    /// A tensor that is still pending is no leaf, and so has no gradient.
    fn storage(&self) -> Option<Tensor<D>> {
        self.pending.peek().map(Tensor::from_dispatch)
    }
}
