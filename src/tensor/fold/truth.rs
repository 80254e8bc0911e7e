//! Whether any elements are not zero, or all.

use argand_ops::expr::Op;
use burn_core::tensor::{AsIndex, Bool, Tensor};

use crate::{ComplexTensor, check};

impl<const D: usize> ComplexTensor<D> {
    /// Whether any element is not zero. NaN is not zero.
    pub fn any(self) -> Tensor<1, Bool> {
        self.then(Op::Not).then(Op::Not).sum().not_equal(0)
    }

    /// [`Self::any`] along `dim`.
    #[track_caller]
    pub fn any_dim(self, dim: impl AsIndex) -> Tensor<D, Bool> {
        self.then(Op::Not).then(Op::Not).sum_dim(check::axis("any_dim", dim, D)).not_equal(0)
    }

    /// Whether no element is zero.
    pub fn all(self) -> Tensor<1, Bool> {
        self.then(Op::Not).sum().equal(0)
    }

    /// [`Self::all`] along `dim`.
    #[track_caller]
    pub fn all_dim(self, dim: impl AsIndex) -> Tensor<D, Bool> {
        self.then(Op::Not).sum_dim(check::axis("all_dim", dim, D)).equal(0)
    }

    /// Whether either part of any element is NaN.
    pub fn contains_nan(self) -> Tensor<1, Bool> {
        self.then(Op::IsNan).sum().not_equal(0)
    }
}
