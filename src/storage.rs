//! Casting, cutting and joining stored tensors, real or complex, with this crate's kernels.
//!
//! Burn's own ops would do for a real tensor. But Burn's fusion joins them with a neighbouring op on an
//! empty tensor, and then runs neither.

use core::ops::Range;

use argand_backends::{
    AssignSpec, CatSpec, MapSpec, ReshapeSpec, RollSpec, SplitSpec, Tensors, dispatch,
    element_shape, filled, stored_shape,
};
use argand_ops::Window;
use argand_ops::expr::{Kind, Program};
use argand_ops::layout::Dims;
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::ops::PadMode;
use burn_core::tensor::{DType, Device, Int, Tensor};
use num_complex::Complex64;

use crate::check::{Placement, or_panic};

/// A tensor of any rank, and how its elements are stored. Shapes count elements, and the caller has
/// checked them.
#[derive(Clone, Debug)]
pub(crate) struct Storage {
    tensor: DispatchTensor,
    pub(crate) kind: Kind,
}

/// What lies beyond the ends of a padded axis.
#[derive(Clone, Copy)]
pub enum Border {
    Constant(Complex64),
    Reflect,
    Edge,
}

impl From<PadMode> for Border {
    fn from(mode: PadMode) -> Self {
        match mode {
            PadMode::Constant(value) => Self::Constant(f64::from(value).into()),
            PadMode::Reflect => Self::Reflect,
            PadMode::Edge => Self::Edge,
        }
    }
}

impl Storage {
    pub(crate) fn new(tensor: DispatchTensor, kind: Kind) -> Self {
        Self { tensor, kind }
    }

    /// Takes a real tensor, and panics if its device lacks kernels for it.
    #[track_caller]
    pub(crate) fn real<const D: usize>(op: &'static str, tensor: Tensor<D>) -> Self {
        or_panic(Placement::new(op, tensor.device(), tensor.dtype()));
        Self::new(tensor.into_dispatch(), Kind::Real)
    }

    pub(crate) fn filled(
        shape: &[usize],
        value: Complex64,
        (kind, dtype): (Kind, DType),
        device: &Device,
    ) -> Self {
        Self::new(
            filled::<Dispatch>(shape.to_vec(), (kind, dtype), value, device.as_dispatch()),
            kind,
        )
    }

    pub(crate) fn into_dispatch(self) -> DispatchTensor {
        self.tensor
    }

    /// Its numbers, of which a complex element is two.
    pub(crate) fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_dispatch(self.tensor)
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        element_shape(&self.tensor.shape(), self.kind)
    }

    pub(crate) fn cast(self, dtype: DType) -> Self {
        if dtype == self.tensor.dtype() {
            return self;
        }
        let spec = MapSpec::new(Program::copy(self.kind), self.shape(), dtype);
        self.mapped(spec)
    }

    pub(crate) fn reshape(self, shape: &[usize]) -> Self {
        let kind = self.kind;
        self.reinterpret(shape, kind)
    }

    /// The same numbers in this `shape`, as elements of this `kind`.
    pub(crate) fn reinterpret(self, shape: &[usize], kind: Kind) -> Self {
        let stored = stored_shape(shape, kind);
        if stored == self.tensor.shape() {
            return Self { kind, ..self };
        }
        Self::new(dispatch(ReshapeSpec(stored.to_vec()), [self.tensor]), kind)
    }

    pub(crate) fn narrow(self, axis: usize, range: Range<usize>) -> Self {
        self.shown(|all| all.sliced(axis, range, 1))
    }

    /// Replaces what `window` shows by `values` of its shape.
    pub(crate) fn assign(self, window: Window, values: Self) -> Self {
        let spec = AssignSpec { window, kind: self.kind };
        Self::new(dispatch(spec, [self.tensor, values.tensor]), self.kind)
    }

    pub(crate) fn split(self, sizes: Vec<usize>, axis: usize) -> impl Iterator<Item = Self> {
        let Self { tensor, kind } = self;
        let spec = (!sizes.is_empty()).then_some(SplitSpec { axis, kind, sizes });
        let pieces = spec.map(|spec| Tensors::<Dispatch>::floats([tensor]).run(spec).into_floats());
        pieces.into_iter().flatten().map(move |piece| Self::new(piece, kind))
    }

    /// Moves so many of the last elements along each axis to its start.
    pub(crate) fn roll(self, shifts: Dims) -> Self {
        Self::new(dispatch(RollSpec { shifts, kind: self.kind }, [self.tensor]), self.kind)
    }

    /// Adds this many elements before and after each axis.
    #[track_caller]
    pub(crate) fn pad(mut self, padding: &[(usize, usize)], border: Border) -> Self {
        let dims = self.shape();
        let padded: Vec<_> =
            dims.iter().zip(padding).map(|(len, (before, after))| before + len + after).collect();
        if padded == dims {
            return self;
        }
        if let Border::Constant(value) = border {
            let inside = (0..dims.len()).fold(Window::whole(&padded), |window, axis| {
                window.sliced(axis, padding[axis].0..padding[axis].0 + dims[axis], 1)
            });
            let (element, device) = ((self.kind, self.tensor.dtype()), self.tensor.device());
            return Self::filled(&padded, value, element, &Device::new(device))
                .assign(inside, self);
        }
        for (axis, &(before, after)) in
            padding.iter().enumerate().filter(|(_, both)| **both != (0, 0))
        {
            let (len, is_mirror) = (dims[axis], matches!(border, Border::Reflect));
            assert!(
                len > if is_mirror { before.max(after) } else { 0 },
                "pad: axis {axis} of {dims:?} is too short to give {before} and {after} elements"
            );
            let side = |edge: usize, count: usize, mirrored: usize| {
                let mut shape = self.shape();
                shape[axis] = count;
                self.clone().shown(|all| match border {
                    Border::Reflect => {
                        all.sliced(axis, mirrored..mirrored + count, 1).flipped(axis)
                    }
                    _ => all.sliced(axis, edge..edge + 1, 1).rearranged(&shape, |own| own),
                })
            };
            let (head, tail) =
                (side(0, before, 1), side(len - 1, after, (len - 1).saturating_sub(after)));
            let join = CatSpec::new(axis, self.kind, 3);
            self.tensor = dispatch(join, [head.tensor, self.tensor, tail.tensor]);
        }
        self
    }

    /// Its elements through the window that `turn` makes of one that shows them all.
    fn shown(self, turn: impl FnOnce(Window) -> Window) -> Self {
        let window = turn(Window::whole(&self.shape()));
        let spec = MapSpec::through(window, self.kind, self.tensor.dtype());
        self.mapped(spec)
    }

    fn mapped(self, spec: MapSpec) -> Self {
        Self::new(dispatch(spec, [self.tensor]), self.kind)
    }
}

/// Integers as a vector.
pub(crate) fn flat_indices(indices: DispatchTensor) -> Tensor<1, Int> {
    Tensor::from_dispatch(dispatch(ReshapeSpec(vec![indices.shape().num_elements()]), [indices]))
}
