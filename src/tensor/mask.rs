//! Choosing elements by a mask.

use argand_ops::expr::Op;
use burn_core::tensor::{Bool, Tensor};

use super::ComplexTensor;
use crate::pending::Pending;
use crate::{Operand, Scalar};

impl<const D: usize> ComplexTensor<D> {
    /// `value` where `mask` is true, and `self` elsewhere. All three broadcast. The gradient goes to
    /// the operand that was chosen.
    #[doc(alias = "where")]
    #[track_caller]
    pub fn mask_where(self, mask: Tensor<D, Bool>, value: impl Operand<D>) -> Self {
        self.masked("mask_where", mask, value)
    }

    /// [`Self::mask_where`] with a scalar, under Burn's name.
    #[doc(alias = "masked_fill")]
    #[track_caller]
    pub fn mask_fill(self, mask: Tensor<D, Bool>, value: impl Scalar) -> Self {
        self.masked("mask_fill", mask, value)
    }

    /// `self` where `condition` is not zero, and `other` elsewhere.
    pub(crate) fn select_if(self, condition: Self, other: impl Operand<D>) -> Self {
        let terms = vec![condition.pending.into(), self.pending.into(), other.into_term("select")];
        Self::new(Pending::apply("select", Op::Select, terms))
    }

    #[track_caller]
    fn masked(self, name: &'static str, mask: Tensor<D, Bool>, value: impl Operand<D>) -> Self {
        let mask = self.pending.companion(mask.device(), mask.into_dispatch());
        let terms = vec![mask.into(), value.into_term(name), self.pending.into()];
        Self::new(Pending::apply(name, Op::Select, terms))
    }
}
