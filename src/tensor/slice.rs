//! Reading and replacing evenly spaced elements.

use argand_ops::Window;
use burn_core::tensor::{AsIndex, Slice, SliceArg};

use super::ComplexTensor;
use crate::{Scalar, check};

impl<const D: usize> ComplexTensor<D> {
    /// Takes a range along each of the first axes, as in `z.slice(s![1.., ..;-2])`.
    ///
    /// As in Burn, a range is cut to its axis, and a negative step starts from the range's end.
    #[track_caller]
    pub fn slice(self, slices: impl SliceArg) -> Self {
        let turn = self.slicer("slice", slices);
        self.viewed(turn)
    }

    /// [`Self::slice`] along one axis.
    #[track_caller]
    pub fn slice_dim(self, dim: impl AsIndex, slice: impl Into<Slice>) -> Self {
        self.slice(along::<D>(check::axis("slice_dim", dim, D), slice))
    }

    /// Takes one slice along `dim`, without that axis. A negative `index` counts from the end.
    #[track_caller]
    pub fn select_dim<const D2: usize>(
        self,
        dim: impl AsIndex,
        index: impl AsIndex,
    ) -> ComplexTensor<D2> {
        let (op, dims) = ("select_dim", self.dims());
        let axis = check::axis(op, dim, D);
        let Ok(at) = index.try_dim_index(dims[axis]) else {
            panic!("{op}: index {index:?} is out of range for axis {axis} of {dims:?}");
        };
        self.narrow(axis, at, 1).without_axes(op, &[axis])
    }

    /// Goes through the slices along `dim`, each of which keeps that axis.
    #[doc(alias = "unbind")]
    #[track_caller]
    pub fn iter_dim(
        self,
        dim: impl AsIndex,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.split(1, check::axis("iter_dim", dim, D)).into_iter()
    }

    /// Takes `length` elements along `dim`, from `start` on.
    #[track_caller]
    pub fn narrow(self, dim: impl AsIndex, start: usize, length: usize) -> Self {
        let (axis, dims) = (check::axis("narrow", dim, D), self.dims());
        assert!(
            start.saturating_add(length) <= dims[axis],
            "narrow: {length} elements from {start} on do not fit axis {axis} of {dims:?}"
        );
        self.viewed(|all| all.sliced(axis, start..start + length, 1))
    }

    /// Replaces what [`Self::slice`] would take by `values`, which have its shape.
    #[track_caller]
    pub fn slice_assign(self, slices: impl SliceArg, values: Self) -> Self {
        let window = self.slicer("slice_assign", slices)(Window::whole(&self.dims()));
        let (taken, given) = (window.shape(), values.dims());
        assert!(
            taken == given,
            "slice_assign: the values have the shape {given:?}, but the slice has {taken:?}"
        );
        self.assigned("slice_assign", window, values)
    }

    /// Replaces what [`Self::slice`] would take by `value`.
    #[track_caller]
    pub fn slice_fill(self, slices: impl SliceArg, value: impl Scalar) -> Self {
        let window = self.slicer("slice_fill", slices)(Window::whole(&self.dims()));
        let values = self.filled_like("slice_fill", window.shape(), value);
        self.assigned("slice_fill", window, values)
    }

    /// Cuts `dim` into at most `chunks` pieces of one length. The last may be shorter.
    #[track_caller]
    pub fn chunk(self, chunks: usize, dim: impl AsIndex) -> Vec<Self> {
        let axis = check::axis("chunk", dim, D);
        assert!(chunks > 0, "chunk: the number of chunks must be at least 1");
        let size = self.dims()[axis].div_ceil(chunks);
        self.split(size, axis)
    }

    /// Cuts `dim` into pieces of `split_size`. The last may be shorter.
    #[track_caller]
    pub fn split(self, split_size: usize, dim: impl AsIndex) -> Vec<Self> {
        let axis = check::axis("split", dim, D);
        let len = self.dims()[axis];
        assert!(split_size > 0 || len == 0, "split: pieces of 0 cannot cover a length of {len}");
        let sizes = (0..len).step_by(split_size.max(1)).map(|start| split_size.min(len - start));
        self.split_with_sizes(sizes.collect(), axis)
    }

    /// Cuts `dim` into pieces of these sizes. As in Burn, a size of zero gives no piece.
    #[track_caller]
    pub fn split_with_sizes(self, split_sizes: Vec<usize>, dim: impl AsIndex) -> Vec<Self> {
        let (axis, dims) = (check::axis("split_with_sizes", dim, D), self.dims());
        assert!(
            split_sizes.iter().fold(0, |sum, &size| size.saturating_add(sum)) == dims[axis],
            "split_with_sizes: {split_sizes:?} do not add up to axis {axis} of {dims:?}"
        );
        let sizes = split_sizes.into_iter().filter(|&size| size > 0);
        if self.is_autodiff() {
            // As views, each piece would have a gradient as large as the whole.
            let pieces = self.into_storage().split(sizes.collect(), axis);
            return pieces.map(|piece| Self::from_storage("split", piece)).collect();
        }
        let mut end = 0;
        let piece = |size| {
            end += size;
            self.clone().narrow(axis, end - size, size)
        };
        sizes.map(piece).collect()
    }

    #[track_caller]
    pub(super) fn assigned<const D2: usize>(
        self,
        op: &'static str,
        window: Window,
        values: ComplexTensor<D2>,
    ) -> Self {
        self.pending.placement().joined(op, values.pending.placement());
        let values = values.into_storage();
        Self::from_storage(op, self.into_storage().assign(window, values))
    }

    /// What `slices` do to a window of its shape.
    #[track_caller]
    fn slicer<S: SliceArg>(
        &self,
        op: &str,
        slices: S,
    ) -> impl FnOnce(Window) -> Window + use<D, S> {
        let dims = self.dims();
        let slices = slices.into_slices(&self.shape());
        assert!(slices.iter().all(|slice| slice.step != 0), "{op}: a slice has a step of 0");
        move |all| {
            slices.iter().enumerate().fold(all, |window, (axis, slice)| {
                window.sliced(axis, slice.to_range(dims[axis]), slice.step)
            })
        }
    }
}

/// Slices that take all of every axis but one.
pub(crate) fn along<const D: usize>(axis: usize, slice: impl Into<Slice>) -> [Slice; D] {
    let mut slices = [Slice::full(); D];
    slices[axis] = slice.into();
    slices
}
