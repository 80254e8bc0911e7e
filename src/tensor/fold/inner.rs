//! Inner products.

use burn_core::tensor::AsIndex;

use super::every;
use crate::{ComplexTensor, TensorOperand, check};

impl ComplexTensor<1> {
    /// The sum of `self * other`, with neither conjugated.
    #[track_caller]
    pub fn dot(self, other: impl TensorOperand<1>) -> Self {
        self.inner_product("dot", other, &[0])
    }

    /// The sum of `conj(self) * other`.
    #[track_caller]
    pub fn vdot(self, other: impl TensorOperand<1>) -> Self {
        self.conj().inner_product("vdot", other, &[0])
    }
}

/// These keep the rank, so that a result scales its operands, as in `x * x.vdot_all(y)`. The summed axes must
/// be equally long, and the others broadcast.
impl<const D: usize> ComplexTensor<D> {
    /// The sum of `self * other` over all axes, with neither conjugated.
    #[track_caller]
    pub fn dot_all(self, other: impl TensorOperand<D>) -> Self {
        self.inner_product("dot_all", other, &every::<D>())
    }

    /// The sum of `conj(self) * other` over all axes.
    #[track_caller]
    pub fn vdot_all(self, other: impl TensorOperand<D>) -> Self {
        self.conj().inner_product("vdot_all", other, &every::<D>())
    }

    /// The sums of `self * other` over `dims`, with neither conjugated.
    #[track_caller]
    pub fn dot_dims(self, other: impl TensorOperand<D>, dims: &[impl AsIndex]) -> Self {
        self.inner_product("dot_dims", other, dims)
    }

    /// The sums of `conj(self) * other` over `dims`.
    #[doc(alias = "vecdot")]
    #[track_caller]
    pub fn vdot_dims(self, other: impl TensorOperand<D>, dims: &[impl AsIndex]) -> Self {
        self.conj().inner_product("vdot_dims", other, dims)
    }

    #[track_caller]
    fn inner_product(
        self,
        op: &'static str,
        other: impl TensorOperand<D>,
        dims: &[impl AsIndex],
    ) -> Self {
        let axes = check::axes(op, dims, D);
        for &axis in &axes {
            let (own, theirs) = (self.dims()[axis], other.lengths()[axis]);
            assert!(own == theirs, "{op}: the lengths {own} and {theirs} differ along axis {axis}");
        }
        self.product_to_reduce(op, other).sum_dims(&axes)
    }
}
