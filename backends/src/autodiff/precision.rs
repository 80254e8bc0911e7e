//! Keeping the partial results of a backward pass out of half precision.

use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::{DType, FloatDType};

use crate::hold;
use crate::spec::wide;

/// The tensor in the precision that its parts are computed in.
pub(super) fn widened<B: Backend>(tensor: FloatTensor<B>) -> FloatTensor<B> {
    let precision = wide(tensor.dtype()).into();
    cast::<B>(tensor, precision)
}

pub(super) fn cast<B: Backend>(tensor: FloatTensor<B>, precision: FloatDType) -> FloatTensor<B> {
    if tensor.dtype() == DType::from(precision) {
        return tensor;
    }
    let _held = hold(&tensor);
    B::float_cast(tensor, precision)
}
