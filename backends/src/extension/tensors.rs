//! A list of tensors that can cross Burn's dispatch, which takes no `Vec`.

use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{
    Backend, BackendTensor, Dispatch, DispatchAutodiffContext, DispatchTensor, DispatchTensorKind,
    ExtensionType, TensorMetadata,
};

use crate::Layout;

/// Tensors of one device. A program reads integers and booleans as real numbers.
#[derive(Clone, Debug)]
pub struct Tensors<B: Backend>(pub(crate) Vec<BackendTensor<B>>);

impl<B: Backend> Tensors<B> {
    /// A list of floats alone.
    pub fn floats(tensors: impl IntoIterator<Item = FloatTensor<B>>) -> Self {
        Self(tensors.into_iter().map(BackendTensor::Float).collect())
    }

    /// The tensors of a list of floats.
    pub fn into_floats(self) -> Vec<FloatTensor<B>> {
        self.0.into_iter().map(BackendTensor::float).collect()
    }

    /// The tensor of a list that holds one float.
    pub fn into_single(self) -> FloatTensor<B> {
        let [tensor] = self.into_floats().try_into().expect("a list of one tensor");
        tensor
    }
}

pub(crate) fn as_float<B: Backend>(tensor: &BackendTensor<B>) -> Option<&FloatTensor<B>> {
    if let BackendTensor::Float(tensor) = tensor { Some(tensor) } else { None }
}

/// For a backend that has one type for all three kinds of tensor.
impl<T: TensorMetadata, B> Tensors<B>
where
    B: Backend<FloatTensorPrimitive = T, IntTensorPrimitive = T, BoolTensorPrimitive = T>,
{
    /// Tells the kind of each tensor from its element type.
    pub fn of_any_kind(tensors: impl IntoIterator<Item = T>) -> Self {
        let tag = |tensor: T| match tensor.dtype() {
            dtype if dtype.is_float() => BackendTensor::Float(tensor),
            dtype if dtype.is_bool() => BackendTensor::Bool(tensor),
            _ => BackendTensor::Int(tensor),
        };
        Self(tensors.into_iter().map(tag).collect())
    }

    /// The tensors, whatever their kinds.
    pub fn into_any_kind(self) -> Vec<T> {
        let untag = |tensor| match tensor {
            BackendTensor::Int(tensor) | BackendTensor::Bool(tensor) => tensor,
            other => BackendTensor::<B>::float(other),
        };
        self.0.into_iter().map(untag).collect()
    }

    fn untagged(tensor: &BackendTensor<B>) -> &T {
        match tensor {
            BackendTensor::Float(tensor)
            | BackendTensor::Int(tensor)
            | BackendTensor::Bool(tensor) => tensor,
            _ => unreachable!("a list holds no other kind"),
        }
    }
}

impl<B: Backend> ExtensionType<B> for Tensors<B> {
    type Target = Tensors<Dispatch>;

    fn map_to_dispatch<F>(self, map_kind: F, autodiff: DispatchAutodiffContext) -> Self::Target
    where
        F: Fn(BackendTensor<B>) -> DispatchTensorKind,
    {
        let wrap = |tensor| DispatchTensor { kind: map_kind(tensor), autodiff };
        Tensors::of_any_kind(self.0.into_iter().map(wrap))
    }

    fn map_from_dispatch<F>(target: Self::Target, unwrap_kind: F) -> Self
    where
        F: Fn(DispatchTensor) -> BackendTensor<B>,
    {
        Self(target.into_any_kind().into_iter().map(unwrap_kind).collect())
    }

    fn routing_tensor(target: &Self::Target) -> Option<&DispatchTensor> {
        Self::routing_float_tensor(target).or(target.0.first().map(Tensors::untagged))
    }

    fn routing_float_tensor(target: &Self::Target) -> Option<&DispatchTensor> {
        target.0.iter().map(Tensors::untagged).find(|tensor| tensor.dtype().is_float())
    }

    fn autodiff_context(target: &Self::Target) -> DispatchAutodiffContext {
        let contexts = target.0.iter().map(|tensor| Tensors::untagged(tensor).autodiff);
        contexts.fold(DispatchAutodiffContext::Disabled, DispatchAutodiffContext::merge)
    }
}

/// The first `N` of a call's inputs.
pub(crate) fn first<const N: usize, T>(inputs: Vec<T>) -> [T; N] {
    let mut inputs = inputs.into_iter();
    core::array::from_fn(|_| inputs.next().expect("the call has so many inputs"))
}

pub(crate) fn layouts(tensors: &[impl TensorMetadata]) -> Vec<Layout> {
    tensors.iter().map(|tensor| (tensor.shape(), tensor.dtype())).collect()
}
