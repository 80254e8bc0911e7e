//! Sorting along an axis.

use argand_backends::{ArgsortSpec, dispatch};
use argand_ops::Order;
use argand_ops::expr::Op;
use argand_ops::plan::Sort;
use burn_core::tensor::{AsIndex, DType, Int, Tensor};

use super::ComplexTensor;
use crate::GatherOptions;
use crate::check::{self, or_panic};

/// Sorts are stable: tied elements keep their order, in a descending sort too. NaN is the last value of each
/// [`Order`]. So, as in PyTorch, an ascending sort ends with it, and a descending one and `topk` start with it.
///
/// Each element's gradient goes back to where it came from. A tensor may have up to 2^31 - 1 elements.
impl<const D: usize> ComplexTensor<D> {
    /// The elements along `dim`, from the least up.
    #[track_caller]
    pub fn sort(self, dim: impl AsIndex, order: Order) -> Self {
        self.sort_with_indices(dim, order).0
    }

    /// The positions that [`Self::sort`] takes its elements from.
    #[track_caller]
    pub fn argsort(self, dim: impl AsIndex, order: Order) -> Tensor<D, Int> {
        self.positions("argsort", self.sorting("argsort", dim, order, false))
    }

    /// [`Self::sort`] and [`Self::argsort`].
    #[track_caller]
    pub fn sort_with_indices(self, dim: impl AsIndex, order: Order) -> (Self, Tensor<D, Int>) {
        let sort = self.sorting("sort", dim, order, false);
        self.sorted("sort", sort)
    }

    /// The elements along `dim`, from the greatest down.
    #[track_caller]
    pub fn sort_descending(self, dim: impl AsIndex, order: Order) -> Self {
        self.sort_descending_with_indices(dim, order).0
    }

    /// The positions that [`Self::sort_descending`] takes its elements from.
    #[track_caller]
    pub fn argsort_descending(self, dim: impl AsIndex, order: Order) -> Tensor<D, Int> {
        let op = "argsort_descending";
        self.positions(op, self.sorting(op, dim, order, true))
    }

    /// [`Self::sort_descending`] and [`Self::argsort_descending`].
    #[track_caller]
    pub fn sort_descending_with_indices(
        self,
        dim: impl AsIndex,
        order: Order,
    ) -> (Self, Tensor<D, Int>) {
        let sort = self.sorting("sort_descending", dim, order, true);
        self.sorted("sort_descending", sort)
    }

    /// The first `k` elements of [`Self::sort_descending`].
    #[track_caller]
    pub fn topk(self, k: usize, dim: impl AsIndex, order: Order) -> Self {
        self.topk_with_indices(k, dim, order).0
    }

    /// The positions that [`Self::topk`] takes its elements from.
    #[track_caller]
    pub fn argtopk(self, k: usize, dim: impl AsIndex, order: Order) -> Tensor<D, Int> {
        self.positions("argtopk", Sort { kept: k, ..self.sorting("argtopk", dim, order, true) })
    }

    /// [`Self::topk`] and [`Self::argtopk`].
    #[track_caller]
    pub fn topk_with_indices(
        self,
        k: usize,
        dim: impl AsIndex,
        order: Order,
    ) -> (Self, Tensor<D, Int>) {
        let sort = Sort { kept: k, ..self.sorting("topk", dim, order, true) };
        self.sorted("topk", sort)
    }

    /// The middle element along `dim`, or the lower of two. A line with a NaN gives the first.
    #[track_caller]
    pub fn median(self, dim: impl AsIndex, order: Order) -> Self {
        self.median_with_indices(dim, order).0
    }

    /// [`Self::median`] and its position.
    #[track_caller]
    pub fn median_with_indices(self, dim: impl AsIndex, order: Order) -> (Self, Tensor<D, Int>) {
        let (op, shape) = ("median", self.dims());
        let sort @ Sort { axis, kept: len, .. } = self.sorting(op, dim, order, false);
        assert!(len > 0, "{op}: {shape:?} has no elements along axis {axis}");
        let values = self.eval();
        let (most, first_nan) =
            values.clone().then(Op::IsNan).max_dim_with_indices(axis, Order::Lexicographic);
        let lower = values.positions(op, Sort { kept: len.div_ceil(2), ..sort });
        // Burn's `mask_where` takes no empty tensor.
        let position = match shape.contains(&0) {
            true => first_nan,
            false => lower.slice_dim(axis, -1..).mask_where(most.not_equal(0), first_nan),
        };
        (values.gather_with(axis, position.clone(), GatherOptions::new().unchecked()), position)
    }

    #[track_caller]
    fn sorting(&self, op: &str, dim: impl AsIndex, order: Order, is_descending: bool) -> Sort {
        let axis = check::axis(op, dim, D);
        Sort { axis, order, is_descending, kept: self.dims()[axis] }
    }

    #[track_caller]
    fn sorted(self, op: &'static str, sort: Sort) -> (Self, Tensor<D, Int>) {
        let positions = self.positions(op, sort);
        (
            self.gather_with(sort.axis, positions.clone(), GatherOptions::new().unchecked()),
            positions,
        )
    }

    #[track_caller]
    fn positions(&self, op: &'static str, sort @ Sort { axis, kept, .. }: Sort) -> Tensor<D, Int> {
        let (shape, limit) = (self.dims(), ArgsortSpec::MAX_ELEMENTS);
        assert!(
            kept <= shape[axis],
            "{op}: axis {axis} of {shape:?} has fewer than {kept} elements"
        );
        assert!(
            self.shape().num_elements() <= limit,
            "{op}: the shape {shape:?} is past the limit of {limit} elements"
        );
        // An entry of the sort is a word of the key, and a position.
        or_panic(self.pending.placement().table.check_size(op, &shape, size_of::<[u32; 2]>()));
        let own = DType::from(self.device().settings().int_dtype);
        let index = if own.size() >= 4 { own } else { DType::I32 };
        Tensor::from_dispatch(dispatch(
            ArgsortSpec { sort, index },
            [self.pending.clone().into_stored()],
        ))
    }
}
