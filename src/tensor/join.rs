//! Making a tensor out of pieces.

use argand_ops::expr::Kind;
use burn_core::tensor::ops::PadMode;
use burn_core::tensor::{AsIndex, IntoPadding};

use super::ComplexTensor;
use crate::Scalar;
use crate::check::{self, or_panic};
use crate::pending::Pending;
use crate::storage::Border;

/// What [`ComplexTensor::pad`] fills with: a [`Scalar`], or one of Burn's `PadMode`s.
pub trait PadWith: sealed::IntoBorder {}

mod sealed {
    pub trait IntoBorder {
        fn into_border(self) -> super::Border;
    }
}

impl<S: Scalar> PadWith for S {}
impl<S: Scalar> sealed::IntoBorder for S {
    fn into_border(self) -> Border {
        Border::Constant(self.to_complex())
    }
}

impl PadWith for PadMode {}
impl sealed::IntoBorder for PadMode {
    fn into_border(self) -> Border {
        self.into()
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// Joins tensors along `dim`, the one axis in which their shapes may differ.
    #[doc(alias = "concatenate")]
    #[track_caller]
    pub fn cat(tensors: Vec<Self>, dim: impl AsIndex) -> Self {
        Self::joined("cat", tensors, check::axis("cat", dim, D))
    }

    /// Joins tensors of one shape along a new axis, which becomes axis `dim` of the result.
    #[track_caller]
    pub fn stack<const D2: usize>(tensors: Vec<Self>, dim: impl AsIndex) -> ComplexTensor<D2> {
        let axis = check::axis("stack", dim, D + 1);
        let mut layers = Vec::new();
        for tensor in tensors {
            layers.push(tensor.with_axes("stack", vec![axis]));
        }
        ComplexTensor::joined("stack", layers, axis)
    }

    /// Lays `times` copies of the tensor one after another along `dim`.
    #[track_caller]
    pub fn repeat_dim(self, dim: impl AsIndex, times: usize) -> Self {
        let (op, mut shape) = ("repeat_dim", self.dims());
        let axis = check::axis(op, dim, D);
        let (outer, inner) = (shape[..axis].iter().product(), shape[axis..].iter().product());
        shape[axis] = shape[axis].saturating_mul(times);
        or_panic(self.pending.placement().holds(op, &shape, Kind::Complex));
        // The gradient of Burn's own would be summed in half precision, and through shared memory.
        let rows: ComplexTensor<3> = self.reshaped(op, &[outer, 1, inner]);
        rows.broadcast_to::<3>(op, &[outer, times, inner]).reshaped(op, &shape)
    }

    /// [`Self::repeat_dim`] along each of the first axes.
    #[doc(alias = "tile")]
    #[track_caller]
    pub fn repeat(mut self, sizes: &[usize]) -> Self {
        assert!(sizes.len() <= D, "repeat: {sizes:?} has more sizes than the rank, {D}");
        for (axis, &times) in sizes.iter().enumerate() {
            self = self.repeat_dim(axis, times);
        }
        self
    }

    /// Moves each element `shift` places up along `dim`. Those that pass the end come in at the start.
    #[track_caller]
    pub fn roll_dim(self, shift: impl AsIndex, dim: impl AsIndex) -> Self {
        let axis = check::axis("roll", dim, D);
        let len = self.dims()[axis];
        let mut shifts = [0; D];
        shifts[axis] = shift.as_index().checked_rem_euclid(len as isize).unwrap_or(0) as usize;
        Self::new(self.pending.rolled(&shifts))
    }

    /// [`Self::roll_dim`] by each of `shifts`, along the matching one of `dims`.
    #[track_caller]
    pub fn roll(mut self, shifts: &[impl AsIndex], dims: &[impl AsIndex]) -> Self {
        assert!(
            shifts.len() == dims.len(),
            "roll: the shifts {shifts:?} do not match the axes {dims:?}"
        );
        for (&shift, &dim) in shifts.iter().zip(dims) {
            self = self.roll_dim(shift, dim);
        }
        self
    }

    /// Adds elements before and after each of the last axes, as in `z.pad([(0, 8)], 0)`.
    ///
    /// A reflection leaves out the element at the edge, so it must be shorter than its axis.
    #[track_caller]
    pub fn pad(self, padding: impl IntoPadding<D>, with: impl PadWith) -> Self {
        let (dims, padding, border) = (self.dims(), padding.into_padding(), with.into_border());
        let padded = |axis: usize| {
            dims[axis].saturating_add(padding[axis].0).saturating_add(padding[axis].1)
        };
        let shape: [usize; D] = core::array::from_fn(padded);
        or_panic(self.pending.placement().holds("pad", &shape, Kind::Complex));
        Self::from_storage("pad", self.into_storage().pad(&padding, border))
    }

    #[track_caller]
    fn joined(op: &'static str, mut tensors: Vec<Self>, axis: usize) -> Self {
        let Some(first) = tensors.first() else { panic!("{op}: there are no tensors to join") };
        let (own, mut shape) = (first.dims(), first.dims());
        for other in &tensors[1..] {
            first.pending.placement().joined(op, other.pending.placement());
            let theirs = other.dims();
            assert!(
                (0..D).all(|at| at == axis || own[at] == theirs[at]),
                "{op}: the shapes {own:?} and {theirs:?} may differ only along axis {axis}"
            );
            shape[axis] += theirs[axis];
        }
        or_panic(first.pending.placement().holds(op, &shape, Kind::Complex));
        if tensors.len() == 1 {
            return tensors.remove(0);
        }
        let pieces = tensors.into_iter().map(|tensor| tensor.pending).collect();
        Self::from_dispatch(op, Pending::cat(pieces, axis))
    }
}
