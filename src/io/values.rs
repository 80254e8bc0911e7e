//! Between the arrays of files, complex values on the host, and tensors.

use std::io::Read;

use argand_ops::expr::Kind;
use burn_core::tensor::TensorCreationOptions;

use super::IoResult;
use super::array::Array;
use crate::check::Placement;
use crate::{ComplexData, ComplexTensor};

/// Its values in their own precision.
pub(super) fn read(array: &Array, reader: impl Read) -> IoResult<ComplexData> {
    Ok(ComplexData { interleaved: array.read(reader, Kind::Complex, array.precision())? })
}

/// Uploads its values in their own precision, unless the `options` name one.
pub(super) fn load<const D: usize>(
    array: &Array,
    reader: impl Read,
    options: TensorCreationOptions,
) -> IoResult<ComplexTensor<D>> {
    let (shape, dtype) = (&array.shape, options.dtype_or(array.precision()));
    if shape.len() != D {
        return Err(format!("the shape {shape:?} has the rank {}, not {D}", shape.len()).into());
    }
    Placement::new("load", options.device.clone(), dtype)?.holds("load", shape, Kind::Complex)?;
    let data = ComplexData { interleaved: array.read(reader, Kind::Complex, dtype)? };
    Ok(ComplexTensor::try_from_data(data, (&options.device, dtype))?)
}
