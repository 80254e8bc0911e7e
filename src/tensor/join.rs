//! Making a tensor out of pieces.

use argand_backends::hold;
use argand_ops::Window;
use argand_ops::expr::Kind;
use burn_core::tensor::ops::PadMode;
use burn_core::tensor::{AsIndex, IntoPadding, Tensor};

use super::ComplexTensor;
use crate::Scalar;
use crate::check::{self, or_panic};
use sealed::Border;

/// What [`ComplexTensor::pad`] fills with: a [`Scalar`], or one of Burn's `PadMode`s.
pub trait PadWith: sealed::IntoBorder {}

mod sealed {
    pub enum Border {
        Constant(num_complex::Complex64),
        Reflect,
        Edge,
    }

    pub trait IntoBorder {
        fn into_border(self) -> Border;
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
        match self {
            Self::Constant(value) => value.into_border(),
            Self::Reflect => Border::Reflect,
            Self::Edge => Border::Edge,
        }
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
    #[must_use]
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
    #[must_use]
    #[track_caller]
    pub fn repeat(mut self, sizes: &[usize]) -> Self {
        assert!(sizes.len() <= D, "repeat: {sizes:?} has more sizes than the rank, {D}");
        for (axis, &times) in sizes.iter().enumerate() {
            self = self.repeat_dim(axis, times);
        }
        self
    }

    /// Moves each element `shift` places up along `dim`. Those that pass the end come in at the start.
    #[must_use]
    #[track_caller]
    pub fn roll_dim(self, shift: impl AsIndex, dim: impl AsIndex) -> Self {
        let axis = check::axis("roll", dim, D);
        let len = self.dims()[axis];
        let shift = shift.as_index().checked_rem_euclid(len as isize).unwrap_or(0) as usize;
        if shift == 0 {
            return self;
        }
        let end = self.clone().narrow(axis, len - shift, shift);
        Self::joined("roll", vec![end, self.narrow(axis, 0, len - shift)], axis)
    }

    /// [`Self::roll_dim`] by each of `shifts`, along the matching one of `dims`.
    #[must_use]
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
    #[must_use]
    #[track_caller]
    pub fn pad(mut self, padding: impl IntoPadding<D>, with: impl PadWith) -> Self {
        let (dims, padding, border) = (self.dims(), padding.into_padding(), with.into_border());
        let padded = |axis: usize| {
            dims[axis].saturating_add(padding[axis].0).saturating_add(padding[axis].1)
        };
        let shape: [usize; D] = core::array::from_fn(padded);
        or_panic(self.pending.placement().holds("pad", &shape, Kind::Complex));
        if let Border::Constant(value) = border {
            let inside = (0..D).fold(Window::whole(&shape), |window, axis| {
                window.sliced(axis, padding[axis].0..padding[axis].0 + dims[axis], 1)
            });
            return self.filled_like("pad", &shape, value).assigned("pad", inside, self);
        }
        for (axis, (before, after)) in padding.into_iter().enumerate() {
            let (len, is_mirror) = (dims[axis], matches!(border, Border::Reflect));
            if shape[axis] == len {
                continue;
            }
            assert!(
                len > if is_mirror { before.max(after) } else { 0 },
                "pad: axis {axis} of {dims:?} is too short to give {before} and {after} elements"
            );
            let side = |edge, count, mirrored| {
                let mut shape = self.dims();
                shape[axis] = count;
                if is_mirror {
                    self.clone().narrow(axis, mirrored, count).flip([axis])
                } else {
                    self.clone().narrow(axis, edge, 1).broadcast_to("pad", &shape)
                }
            };
            let (head, tail) =
                (side(0, before, 1), side(len - 1, after, (len - 1).saturating_sub(after)));
            self = Self::joined("pad", vec![head, self, tail], axis);
        }
        self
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
        if shape.contains(&0) {
            return tensors.swap_remove(0).reshaped(op, &shape);
        }
        tensors.retain(|tensor| tensor.dims()[axis] > 0);
        let stored: Vec<_> = tensors.into_iter().map(|one| one.pending.into_stored()).collect();
        let _held: Vec<_> = stored.iter().filter_map(hold).collect();
        let stored = stored.into_iter().map(Tensor::from_dispatch).collect();
        Self::from_interleaved(Tensor::cat(stored, axis))
    }
}
