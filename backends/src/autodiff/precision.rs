//! Keeping the partial results of a backward pass out of half precision.

use argand_ops::expr::Kind;
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;
use burn_core::tensor::DType;

use crate::{ComplexOps, MapSpec, Tensors, element_shape, wide};

/// The complex tensor in the precision that its parts are computed in.
pub(super) fn widened<B: ComplexOps>(tensor: FloatTensor<B>) -> FloatTensor<B> {
    let precision = wide(tensor.dtype());
    cast::<B>(tensor, precision)
}

pub(super) fn cast<B: ComplexOps>(tensor: FloatTensor<B>, precision: DType) -> FloatTensor<B> {
    if tensor.dtype() == precision {
        return tensor;
    }
    let copy = MapSpec::copy(element_shape(&tensor.shape(), Kind::Complex), precision);
    B::complex_map(Tensors::floats([tensor]), copy).into_single()
}
