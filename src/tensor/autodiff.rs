//! Gradients.

use burn_core::tensor::{Gradients, Tensor};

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

    /// Whether autodiff is on for this tensor.
    pub fn is_autodiff(&self) -> bool {
        self.pending.placement().device.is_autodiff()
    }

    /// Makes this tensor a leaf whose gradient the backward pass keeps.
    pub fn require_grad(self) -> Self {
        self.map_storage(Tensor::require_grad)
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

    /// A tensor that is still pending is no leaf, and so has no gradient.
    fn storage(&self) -> Option<Tensor<D>> {
        self.pending.peek().map(Tensor::from_dispatch)
    }
}
