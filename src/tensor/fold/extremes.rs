//! The greatest and least elements, and where they are.

use argand_backends::ReduceSpec;
use argand_ops::{Fold, Order};
use burn_core::tensor::{AsIndex, Int, Tensor};

use super::every;
use crate::tensor::ComplexTensor;

/// NaN wins, and a tie in magnitude is settled lexicographically. Of equal elements, or of NaNs, the
/// first is chosen and takes the gradient. An axis without elements panics.
///
/// The forms that take axes keep them, with a length of one.
impl<const D: usize> ComplexTensor<D> {
    /// The greatest element.
    #[track_caller]
    pub fn max(self, order: Order) -> ComplexTensor<1> {
        self.chosen("max", &every::<D>(), Fold::Max(order)).0.reshaped("max", &[1])
    }

    /// The greatest elements along `dim`.
    #[doc(alias = "amax")]
    #[track_caller]
    pub fn max_dim(self, dim: impl AsIndex, order: Order) -> Self {
        self.chosen("max_dim", &[dim], Fold::Max(order)).0
    }

    /// The greatest elements over `dims`.
    #[track_caller]
    pub fn max_dims(self, dims: &[impl AsIndex], order: Order) -> Self {
        self.chosen("max_dims", dims, Fold::Max(order)).0
    }

    /// The positions of the greatest elements along `dim`.
    #[track_caller]
    pub fn argmax(self, dim: impl AsIndex, order: Order) -> Tensor<D, Int> {
        self.chosen("argmax", &[dim], Fold::Max(order)).1
    }

    /// [`Self::max_dim`] and [`Self::argmax`] in one pass.
    #[track_caller]
    pub fn max_dim_with_indices(self, dim: impl AsIndex, order: Order) -> (Self, Tensor<D, Int>) {
        self.chosen("max_dim_with_indices", &[dim], Fold::Max(order))
    }

    /// The least element.
    #[track_caller]
    pub fn min(self, order: Order) -> ComplexTensor<1> {
        self.chosen("min", &every::<D>(), Fold::Min(order)).0.reshaped("min", &[1])
    }

    /// The least elements along `dim`.
    #[doc(alias = "amin")]
    #[track_caller]
    pub fn min_dim(self, dim: impl AsIndex, order: Order) -> Self {
        self.chosen("min_dim", &[dim], Fold::Min(order)).0
    }

    /// The least elements over `dims`.
    #[track_caller]
    pub fn min_dims(self, dims: &[impl AsIndex], order: Order) -> Self {
        self.chosen("min_dims", dims, Fold::Min(order)).0
    }

    /// The positions of the least elements along `dim`.
    #[track_caller]
    pub fn argmin(self, dim: impl AsIndex, order: Order) -> Tensor<D, Int> {
        self.chosen("argmin", &[dim], Fold::Min(order)).1
    }

    /// [`Self::min_dim`] and [`Self::argmin`] in one pass.
    #[track_caller]
    pub fn min_dim_with_indices(self, dim: impl AsIndex, order: Order) -> (Self, Tensor<D, Int>) {
        self.chosen("min_dim_with_indices", &[dim], Fold::Min(order))
    }

    /// The greatest modulus.
    #[track_caller]
    pub fn max_abs(self) -> Tensor<1> {
        self.chosen("max_abs", &every::<D>(), Fold::Max(Order::Magnitude))
            .0
            .reshaped("max_abs", &[1])
            .abs()
    }

    /// The greatest moduli along `dim`.
    #[track_caller]
    pub fn max_abs_dim(self, dim: impl AsIndex) -> Tensor<D> {
        self.chosen("max_abs_dim", &[dim], Fold::Max(Order::Magnitude)).0.abs()
    }

    /// The greatest moduli over `dims`.
    #[track_caller]
    pub fn max_abs_dims(self, dims: &[impl AsIndex]) -> Tensor<D> {
        self.chosen("max_abs_dims", dims, Fold::Max(Order::Magnitude)).0.abs()
    }

    /// The positions have the device's type of integer, unless they need a wider one.
    #[track_caller]
    fn chosen(self, op: &'static str, dims: &[impl AsIndex], fold: Fold) -> (Self, Tensor<D, Int>) {
        let (shape, index) = (self.dims(), self.device().settings().int_dtype.into());
        let (inputs, spec) = self.reduction(op, dims, fold);
        assert!(spec.line_len() > 0, "{op}: {shape:?} has no elements along the axes {dims:?}");
        let outputs = inputs.run(ReduceSpec { index, ..spec }).into_any_kind();
        let [values, positions] = outputs.try_into().expect("a fold that chooses has two outputs");
        (Self::from_dispatch(op, values), Tensor::from_dispatch(positions))
    }
}
