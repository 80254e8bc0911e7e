//! Reordering, reversing and broadcasting axes.

use argand_ops::{Frames, Window};
use burn_core::tensor::{AsIndex, MovedimArgs};

use super::{ComplexTensor, ReshapeArgs};
use crate::check;

/// None of these moves any data: the next op reads the elements where they are.
impl<const D: usize> ComplexTensor<D> {
    /// Axis `i` of the result is axis `axes[i]` of `self`.
    #[track_caller]
    pub fn permute(self, axes: [impl AsIndex; D]) -> Self {
        let axes = check::axes("permute", &axes, D);
        self.viewed(|all| all.permuted(&axes))
    }

    /// Exchanges two axes.
    #[doc(alias = "swapaxes")]
    #[track_caller]
    pub fn swap_dims(self, dim1: impl AsIndex, dim2: impl AsIndex) -> Self {
        let mut axes: [usize; D] = core::array::from_fn(|axis| axis);
        axes.swap(check::axis("swap_dims", dim1, D), check::axis("swap_dims", dim2, D));
        self.permute(axes)
    }

    /// Moves an axis, or each of a `Vec` of them, from `src` to `dst`. The others keep their order.
    #[doc(alias = "moveaxis")]
    #[track_caller]
    pub fn movedim(self, src: impl MovedimArgs, dst: impl MovedimArgs) -> Self {
        let src = check::axes("movedim", &src.into_dim_vec::<D>(), D);
        let dst = check::axes("movedim", &dst.into_dim_vec::<D>(), D);
        assert!(src.len() == dst.len(), "movedim: the axes {src:?} cannot move to {dst:?}");
        let mut moves: Vec<(usize, usize)> = dst.into_iter().zip(src.iter().copied()).collect();
        moves.sort_unstable();
        let mut axes: Vec<usize> = (0..D).filter(|axis| !src.contains(axis)).collect();
        moves.into_iter().for_each(|(place, axis)| axes.insert(place, axis));
        self.viewed(|all| all.permuted(&axes))
    }

    /// Exchanges the last two axes, without conjugating.
    #[track_caller]
    pub fn transpose(self) -> Self {
        check::matrices("transpose", self.pending.shape());
        self.swap_dims(-2, -1)
    }

    /// The same as [`Self::transpose`].
    #[track_caller]
    pub fn t(self) -> Self {
        self.transpose()
    }

    /// The conjugate transpose of the last two axes.
    #[doc(alias = "hermitian", alias = "dagger", alias = "mH")]
    #[track_caller]
    pub fn adjoint(self) -> Self {
        check::matrices("adjoint", self.pending.shape());
        self.transpose().conj()
    }

    /// Reverses the order of the elements along each of `axes`.
    #[track_caller]
    pub fn flip<const N: usize>(self, axes: [impl AsIndex; N]) -> Self {
        let axes = check::axes("flip", &axes, D);
        self.viewed(|all| axes.into_iter().fold(all, |window, axis| window.flipped(axis)))
    }

    /// Repeats the axes of length one to reach `shape`, which may have new axes in front. A length
    /// of -1 keeps that of its axis.
    #[doc(alias = "broadcast_to")]
    #[track_caller]
    pub fn expand<const D2: usize, S: ReshapeArgs<D2>>(self, shape: S) -> ComplexTensor<D2> {
        let (dims, lengths) = (self.dims(), shape.lengths());
        let resolve = |(axis, &len): (usize, &isize)| {
            let own = (axis + D).checked_sub(lengths.len()).map(|own| dims[own]);
            let len = if len == -1 { own? } else { usize::try_from(len).ok()? };
            own.is_none_or(|own| own == 1 || own == len).then_some(len)
        };
        match lengths.iter().enumerate().map(resolve).collect::<Option<Vec<_>>>() {
            Some(shape) if shape.len() >= D => self.broadcast_to("expand", &shape),
            _ => panic!("expand: the shape {dims:?} does not broadcast to {lengths:?}"),
        }
    }

    /// Shows every whole frame of `size` elements along `dim`, each `step` after the last. That axis
    /// then counts the frames, and a new last one runs within a frame.
    #[doc(alias = "sliding_window_view", alias = "im2col")]
    #[track_caller]
    pub fn unfold<const D2: usize>(
        self,
        dim: impl AsIndex,
        size: usize,
        step: usize,
    ) -> ComplexTensor<D2> {
        let (op, dims) = ("unfold", self.dims());
        let axis = check::axis(op, dim, D);
        assert!(step > 0, "{op}: the step is zero; it must be at least 1");
        assert!(
            size <= dims[axis],
            "{op}: axis {axis} of {dims:?} is shorter than a frame of {size}"
        );
        let frames = |of| Frames { of, axis, hop: step.min(dims[axis] + 1), size };
        let order: Vec<usize> = (0..=D).filter(|&own| own != axis + 1).chain([axis + 1]).collect();
        let turn = |of| Window::framed(frames(of)).permuted(&order);
        check::rank(op, turn(Window::whole(&dims)).shape(), D2);
        Self::new(self.pending.unrepeated()).viewed(turn)
    }

    /// The caller has checked that it broadcasts.
    #[track_caller]
    pub(super) fn broadcast_to<const D2: usize>(
        self,
        op: &str,
        shape: &[usize],
    ) -> ComplexTensor<D2> {
        check::rank(op, shape, D2);
        self.viewed(|all| all.rearranged(shape, |axis| axis + D2 - D))
    }
}
