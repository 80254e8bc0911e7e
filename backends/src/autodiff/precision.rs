//! Keeping the partial results of a backward pass out of half precision.

use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::{DType, FloatDType};

/// The tensor in the precision that its parts are computed in.
pub(super) fn widened<B: Backend>(tensor: FloatTensor<B>) -> FloatTensor<B> {
    match tensor.dtype() {
        DType::F64 => tensor,
        _ => cast::<B>(tensor, FloatDType::F32),
    }
}

pub(super) fn cast<B: Backend>(tensor: FloatTensor<B>, precision: FloatDType) -> FloatTensor<B> {
    if tensor.dtype() == precision.into() { tensor } else { B::float_cast(tensor, precision) }
}
