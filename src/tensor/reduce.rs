//! Sums, products, variances and norms.

use argand_backends::{ComplexOps, ReduceSpec, Tensors};
use argand_ops::expr::{Kind, Op};
use argand_ops::{Fold, nodes};
use burn_core::backend::Dispatch;
use burn_core::tensor::{AsIndex, Tensor};

use super::ComplexTensor;
use crate::check::{self, or_panic};
use crate::pending::Pending;

/// A reduction computes pending elementwise ops on its way, without storing their results. It works
/// in at least `f32`, and gives the same bits on every run on one machine.
///
/// The `_dim` and `_dims` forms keep their axes, with a length of one.
impl<const D: usize> ComplexTensor<D> {
    /// The sum of all elements.
    pub fn sum(self) -> ComplexTensor<1> {
        self.reduced("sum", &every::<D>(), Fold::Sum).reshaped("sum", &[1])
    }

    /// The sums along `dim`.
    #[must_use]
    #[track_caller]
    pub fn sum_dim(self, dim: impl AsIndex) -> Self {
        self.reduced("sum_dim", &[dim], Fold::Sum)
    }

    /// The sums over `dims`.
    #[must_use]
    #[track_caller]
    pub fn sum_dims(self, dims: &[impl AsIndex]) -> Self {
        self.reduced("sum_dims", dims, Fold::Sum)
    }

    /// The mean of all elements. That of none is NaN.
    pub fn mean(self) -> ComplexTensor<1> {
        self.averaged("mean", &every::<D>()).reshaped("mean", &[1])
    }

    /// The means along `dim`.
    #[must_use]
    #[track_caller]
    pub fn mean_dim(self, dim: impl AsIndex) -> Self {
        self.averaged("mean_dim", &[dim])
    }

    /// The means over `dims`.
    #[must_use]
    #[track_caller]
    pub fn mean_dims(self, dims: &[impl AsIndex]) -> Self {
        self.averaged("mean_dims", dims)
    }

    /// The product of all elements, with no overflow or underflow on the way. Its gradient is right
    /// also with zeros among them.
    pub fn prod(self) -> ComplexTensor<1> {
        self.reduced("prod", &every::<D>(), Fold::Product).reshaped("prod", &[1])
    }

    /// The products along `dim`.
    #[must_use]
    #[track_caller]
    pub fn prod_dim(self, dim: impl AsIndex) -> Self {
        self.reduced("prod_dim", &[dim], Fold::Product)
    }

    /// The products over `dims`.
    #[must_use]
    #[track_caller]
    pub fn prod_dims(self, dims: &[impl AsIndex]) -> Self {
        self.reduced("prod_dims", dims, Fold::Product)
    }

    /// The sum of `|z - mean|^2` along `dim`, over `n - 1`.
    #[track_caller]
    pub fn var(self, dim: impl AsIndex) -> Tensor<D> {
        self.spread("var", dim, Fold::Squares, 1)
    }

    /// The sum of `|z - mean|^2` along `dim`, over `n`.
    #[track_caller]
    pub fn var_bias(self, dim: impl AsIndex) -> Tensor<D> {
        self.spread("var_bias", dim, Fold::Squares, 0)
    }

    /// The square root of [`Self::var`], right also where that overflows. Its gradient at zero is zero.
    #[track_caller]
    pub fn std(self, dim: impl AsIndex) -> Tensor<D> {
        self.spread("std", dim, Fold::Norm, 1)
    }

    /// The square root of the sum of `|z|^2` along `dim`, with no overflow or underflow on the way.
    /// Its gradient at zero is zero.
    #[doc(alias = "vector_norm")]
    #[track_caller]
    pub fn l2_norm(self, dim: impl AsIndex) -> Tensor<D> {
        let (inputs, spec) = self.reduction("l2_norm", &[dim], Fold::Norm);
        Tensor::from_dispatch(Dispatch::complex_reduce(inputs, spec).into_single())
    }

    /// The arguments of the reduce primitive.
    #[track_caller]
    pub(super) fn reduction(
        self,
        op: &'static str,
        dims: &[impl AsIndex],
        fold: Fold,
    ) -> (Tensors<Dispatch>, ReduceSpec) {
        let mut axes = check::axes(op, dims, D);
        axes.sort_unstable();
        let kind =
            if matches!(fold, Fold::Squares | Fold::Norm) { Kind::Real } else { Kind::Complex };
        let placement = self.pending.placement().clone();
        let (inputs, map) = Pending::into_elements([self.pending], kind);
        let spec = ReduceSpec::new(map, axes, fold);
        or_panic(placement.holds(op, &spec.output_shape(), kind));
        (inputs, spec)
    }

    #[track_caller]
    fn reduced(self, op: &'static str, dims: &[impl AsIndex], fold: Fold) -> Self {
        let (inputs, spec) = self.reduction(op, dims, fold);
        Self::from_dispatch(op, Dispatch::complex_reduce(inputs, spec).into_single())
    }

    #[track_caller]
    fn averaged(self, op: &'static str, dims: &[impl AsIndex]) -> Self {
        let (inputs, sum) = self.reduction(op, dims, Fold::Sum);
        let mean = ReduceSpec { divisor: sum.line_len() as f64, ..sum };
        Self::from_dispatch(op, Dispatch::complex_reduce(inputs, mean).into_single())
    }

    /// Folds the distances from the mean, in a second pass: one pass would cancel.
    #[track_caller]
    fn spread(
        self,
        op: &'static str,
        dim: impl AsIndex,
        fold: Fold,
        correction: usize,
    ) -> Tensor<D> {
        let (inputs, spec) = self.reduction(op, &[dim], fold);
        let len = spec.line_len();
        let map = spec.map.widened().edited(|_, z| vec![(z[0], Kind::Complex)]);
        let mean =
            ReduceSpec { map, fold: Fold::Sum, divisor: len as f64, axes: spec.axes.clone() };
        let mean = Dispatch::complex_reduce(inputs.clone(), mean).into_single();
        // The distances add up to zero, and so does the gradient that would pass through the mean.
        let mean = Tensor::<D>::from_dispatch(mean).detach().into_dispatch();

        let map = spec.map.edited(|p, z| {
            let (z, mean) = (z[0], p.input(Kind::Complex));
            vec![(nodes!(p, Add(z, Neg(mean))), Kind::Real)]
        });
        let inputs = Tensors::of_any_kind(inputs.into_any_kind().into_iter().chain([mean]));
        let spec = ReduceSpec { map, divisor: len.saturating_sub(correction) as f64, ..spec };
        Tensor::from_dispatch(Dispatch::complex_reduce(inputs, spec).into_single())
    }
}

impl ComplexTensor<1> {
    /// The sum of `self * other`, with neither conjugated.
    #[must_use]
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        self.inner_product("dot", other)
    }

    /// The sum of `conj(self) * other`.
    #[must_use]
    #[track_caller]
    pub fn vdot(self, other: Self) -> Self {
        self.conj().inner_product("vdot", other)
    }

    #[track_caller]
    fn inner_product(self, op: &'static str, other: Self) -> Self {
        let ([own], [theirs]) = (self.dims(), other.dims());
        assert!(own == theirs, "{op}: the lengths {own} and {theirs} differ");
        Self::binary(op, Op::Mul, self, other).sum()
    }
}

/// All the axes.
pub(super) fn every<const D: usize>() -> [usize; D] {
    core::array::from_fn(|axis| axis)
}
