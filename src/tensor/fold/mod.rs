//! Sums, products, variances and norms.

mod extremes;
mod inner;
mod scan;
mod statistics;
mod truth;

use argand_backends::{MapSpec, ReduceSpec, Tensors, wide};
use argand_ops::expr::{Kind, Op};
use argand_ops::{Fold, nodes};
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{AsIndex, Tensor};

use super::ComplexTensor;
use crate::TensorOperand;
use crate::check::{self, or_panic};
use crate::pending::{Consumer, Pending};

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
    #[track_caller]
    pub fn sum_dim(self, dim: impl AsIndex) -> Self {
        self.reduced("sum_dim", &[dim], Fold::Sum)
    }

    /// The sums over `dims`.
    #[track_caller]
    pub fn sum_dims(self, dims: &[impl AsIndex]) -> Self {
        self.reduced("sum_dims", dims, Fold::Sum)
    }

    /// [`Self::sum_dims`], without those axes. With none left, the shape is `[1]`.
    #[track_caller]
    pub fn sum_dims_squeeze<const D2: usize, I: AsIndex>(self, dims: &[I]) -> ComplexTensor<D2> {
        let op = "sum_dims_squeeze";
        self.reduced(op, dims, Fold::Sum).without_axes(op, dims)
    }

    /// The mean of all elements, right also where their sum overflows. That of none is NaN.
    pub fn mean(self) -> ComplexTensor<1> {
        self.reduced("mean", &every::<D>(), Fold::Mean).reshaped("mean", &[1])
    }

    /// The means along `dim`.
    #[track_caller]
    pub fn mean_dim(self, dim: impl AsIndex) -> Self {
        self.reduced("mean_dim", &[dim], Fold::Mean)
    }

    /// The means over `dims`.
    #[track_caller]
    pub fn mean_dims(self, dims: &[impl AsIndex]) -> Self {
        self.reduced("mean_dims", dims, Fold::Mean)
    }

    /// The product of all elements, with no overflow or underflow on the way. Its gradient is right
    /// also with zeros among them.
    pub fn prod(self) -> ComplexTensor<1> {
        self.reduced("prod", &every::<D>(), Fold::Product).reshaped("prod", &[1])
    }

    /// The products along `dim`.
    #[track_caller]
    pub fn prod_dim(self, dim: impl AsIndex) -> Self {
        self.reduced("prod_dim", &[dim], Fold::Product)
    }

    /// The products over `dims`.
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

    /// [`Self::var`] and [`Self::mean_dim`].
    #[track_caller]
    pub fn var_mean(self, dim: impl AsIndex) -> (Tensor<D>, Self) {
        (self.clone().spread("var_mean", dim, Fold::Squares, 1), self.mean_dim(dim))
    }

    /// [`Self::var_bias`] and [`Self::mean_dim`].
    #[track_caller]
    pub fn var_mean_bias(self, dim: impl AsIndex) -> (Tensor<D>, Self) {
        (self.clone().spread("var_mean_bias", dim, Fold::Squares, 0), self.mean_dim(dim))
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
        self.norm_over("l2_norm", &[dim])
    }

    /// [`Self::l2_norm`] over `dims`.
    #[track_caller]
    pub fn l2_norm_dims(self, dims: &[impl AsIndex]) -> Tensor<D> {
        self.norm_over("l2_norm_dims", dims)
    }

    /// [`Self::l2_norm`] over all axes. It keeps the rank, so `z` can be divided by it.
    pub fn l2_norm_all(self) -> Tensor<D> {
        self.norm_over("l2_norm_all", &every::<D>())
    }

    #[track_caller]
    pub(crate) fn norm_over(self, op: &'static str, dims: &[impl AsIndex]) -> Tensor<D> {
        let (inputs, spec) = self.reduction(op, dims, Fold::Norm);
        Tensor::from_dispatch(inputs.run(spec).into_single())
    }

    /// The arguments of the reduce primitive.
    #[track_caller]
    fn reduction(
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
        let (inputs, map) = Pending::into_elements([self.pending], kind, Consumer::Reduction);
        let mut spec = ReduceSpec::new(map, axes, fold);
        if fold == Fold::Mean {
            spec.divisor = spec.line_len() as f64;
        }
        if fold == Fold::Product && spec.map.is_staged {
            // Its stages store a whole line.
            let bytes = kind.parts() * wide(placement.dtype()).size();
            or_panic(placement.table.check_size(op, &[spec.line_len()], bytes));
        }
        or_panic(placement.holds(op, &spec.output_shape(), kind));
        (inputs, spec)
    }

    #[track_caller]
    fn reduced(self, op: &'static str, dims: &[impl AsIndex], fold: Fold) -> Self {
        let (inputs, spec) = self.reduction(op, dims, fold);
        Self::from_dispatch(op, inputs.run(spec).into_single())
    }

    /// The root of the mean of `|z|^2` over `dims`, with no overflow or underflow on the way.
    pub(crate) fn root_mean_square(self, dims: &[usize]) -> Self {
        let (inputs, spec) = self.reduction("norm", dims, Fold::Norm);
        let spec = ReduceSpec { divisor: spec.line_len() as f64, ..spec };
        Self::from_real(Tensor::from_dispatch(inputs.run(spec).into_single()))
    }

    /// `self * other`, which stays pending inside a capture too, and so is not rounded before its sum.
    #[track_caller]
    pub(crate) fn product_to_reduce<T: TensorOperand<D>>(self, op: &'static str, other: T) -> Self {
        let product = if T::KIND == Kind::Real { Op::MulReal } else { Op::Mul };
        Self { pending: Pending::apply(op, product, [self.pending.into(), other.into_term(op)]) }
    }

    /// Folds the distances from the mean, in a second pass: one pass would cancel.
    ///
    /// Both passes measure from the first element of the line, so that equal elements are exactly no
    /// distance apart. They work on halves, whose differences cannot overflow.
    #[track_caller]
    fn spread(
        self,
        op: &'static str,
        dim: impl AsIndex,
        fold: Fold,
        correction: usize,
    ) -> Tensor<D> {
        let table = self.pending.placement().table;
        let (inputs, spec) = self.reduction(op, &[dim], fold);
        let (mut inputs, len) = (inputs.into_any_kind(), spec.line_len());
        let list = |inputs: &[DispatchTensor]| Tensors::<Dispatch>::of_any_kind(inputs.to_vec());
        // The spread does not depend on the origin, and the distances from the mean add up to zero. So
        // no gradient passes through either.
        let constant = |outputs: Tensors<Dispatch>| {
            Tensor::<D>::from_dispatch(outputs.into_single()).detach().into_dispatch()
        };
        let moved = |map: &MapSpec, kind| {
            let map = map.edited(|p, z| {
                let (z, origin) = (z[0], p.input(Kind::Complex));
                vec![(nodes!(p, Add(z, Neg(origin))), kind)]
            });
            let is_staged = map.is_staged || map.windows.len() > table.max_inputs(false);
            MapSpec { is_staged, ..map }
        };

        let mut map = spec.map.edited(|p, z| {
            let (z, half) = (z[0], p.constant(0.5));
            vec![(nodes!(p, MulReal(z, half)), Kind::Complex)]
        });
        if len > 0 {
            let first =
                map.widened().sliced(inputs.iter().map(TensorMetadata::shape), spec.axes[0], 0..1);
            inputs.push(constant(list(&inputs).run(first)));
            map = moved(&map, Kind::Complex);
        }
        let mean = ReduceSpec::new(map.widened(), spec.axes.clone(), Fold::Mean);
        let mean = ReduceSpec { divisor: len as f64, ..mean };
        inputs.push(constant(list(&inputs).run(mean)));

        let divisor = len.saturating_sub(correction) as f64 / 4.0;
        let spec = ReduceSpec { map: moved(&map, Kind::Real), divisor, ..spec };
        Tensor::from_dispatch(list(&inputs).run(spec).into_single())
    }
}

/// All the axes.
fn every<const D: usize>() -> [usize; D] {
    core::array::from_fn(|axis| axis)
}
