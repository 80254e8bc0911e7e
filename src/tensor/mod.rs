//! The complex tensor. Each file adds one family of its methods.

mod arithmetic;
mod autodiff;
mod axes;
mod compare;
mod convert;
mod create;
mod difference;
mod display;
mod elementary;
mod fold;
mod index;
mod join;
mod mask;
mod matrix;
pub(crate) mod operand;
mod options;
mod parts;
mod power;
mod rank;
mod read;
mod real_ext;
mod shape;
mod slice;
mod sort;

pub use index::{PreparedIndex, SelectIndices};
pub use join::PadWith;
pub use operand::{Operand, Scalar, TensorOperand};
pub use options::{GatherOptions, MatmulOptions, ScanOptions, ScatterOptions};
pub use rank::{OneLess, Rank};
pub use real_ext::{NumericTensorExt, RealTensorExt};
pub use shape::ReshapeArgs;
pub(crate) use slice::along;

use argand_backends::hold;
use argand_ops::Window;
use argand_ops::expr::{Kind, Op};
use burn_core::backend::DispatchTensor;
use burn_core::tensor::{DType, Device, Shape, Tensor};

use crate::pending::Pending;
use crate::storage::Storage;

/// A tensor of complex numbers with `D` axes, whose parts are `f16`, `bf16`, `f32` or `f64`.
///
/// It follows Burn's `Tensor` in names, ownership and broadcasting, and clones are cheap.
///
/// Elementwise ops check their operands at once, but wait to run until their values are needed,
/// so that `(a * b.conj() + c).exp().abs()` is one kernel. So do transposes, slices and broadcasts,
/// which the next op reads through. See [`Self::eval`].
///
/// Mismatched shapes, axes, devices or precisions panic, with the op and the values in the message.
#[derive(Clone)]
#[must_use]
pub struct ComplexTensor<const D: usize> {
    pub(crate) pending: Pending,
}

impl<const D: usize> ComplexTensor<D> {
    /// The length of each axis.
    pub fn dims(&self) -> [usize; D] {
        self.pending.shape().try_into().expect("the shape has the tensor's rank")
    }

    /// The shape, in complex elements.
    pub fn shape(&self) -> Shape {
        self.dims().into()
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        D
    }

    /// The type of the parts.
    pub fn dtype(&self) -> DType {
        self.pending.placement().dtype()
    }

    /// The device.
    pub fn device(&self) -> Device {
        self.pending.placement().device.clone()
    }

    /// Launches the ops that this tensor is waiting on, once for it and its clones.
    ///
    /// Any op that needs the values does this itself. Call it before `Device::sync` when you time
    /// code, since the device does not know of what is still pending.
    pub fn eval(self) -> Self {
        Self { pending: self.pending.evaluated() }
    }

    /// Takes the tensor out of a place that is only borrowed, and leaves an empty one there.
    pub fn extract(&mut self) -> Self {
        let empty = self.filled_like("extract", &[0; D], 0);
        core::mem::replace(self, empty)
    }

    /// Replaces the tensor by what `op` makes of it, without a clone that would keep its buffer from being reused.
    pub fn inplace(&mut self, op: impl FnOnce(Self) -> Self) {
        *self = op(self.extract());
    }

    /// Burn's `capture` records only what is launched inside it, so nothing stays pending there. Nor does it
    /// afterwards, since a replay could write over an operand before it is read.
    pub(crate) fn new(pending: Pending) -> Self {
        if pending.placement().table.has_captured() {
            pending.force();
        }
        Self { pending }
    }

    #[track_caller]
    pub(crate) fn from_storage(name: &'static str, storage: Storage) -> Self {
        Self::new(Pending::of_storage::<D>(name, storage))
    }

    pub(crate) fn into_storage(self) -> Storage {
        self.pending.into_storage(Kind::Complex)
    }

    #[track_caller]
    fn from_dispatch(name: &'static str, interleaved: DispatchTensor) -> Self {
        Self::new(Pending::stored::<D>(name, Tensor::from_dispatch(interleaved), Kind::Complex))
    }

    pub(crate) fn then(self, op: Op) -> Self {
        Self::new(self.pending.then(op))
    }

    /// Shows its elements through a window, and moves none of them yet.
    fn viewed<const D2: usize>(self, turn: impl FnOnce(Window) -> Window) -> ComplexTensor<D2> {
        ComplexTensor::new(self.pending.viewed(turn))
    }

    /// Moves the storage, or changes its place in the graph, by one of Burn's ops.
    fn map_storage(self, op: impl FnOnce(Tensor<D>) -> Tensor<D>) -> Self {
        let storage = self.pending.into_stored();
        let _held = hold(&storage);
        Self::from_interleaved(op(Tensor::from_dispatch(storage)))
    }
}
