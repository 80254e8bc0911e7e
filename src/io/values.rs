//! Between the arrays of files, complex values on the host, and tensors.

use std::io::Read;

use argand_ops::expr::Kind;
use burn_core::tensor::{DType, TensorCreationOptions, TensorData};

use super::IoResult;
use super::array::Array;
use crate::check::Placement;
use crate::{ComplexData, ComplexTensor};

/// Floats as they are, and integers as `f64` if that holds them exactly.
pub(super) fn as_floats(data: TensorData) -> IoResult<TensorData> {
    let is_exact = |&value: &i128| value as f64 as i128 == value;
    let inexact = match data.dtype() {
        dtype if dtype.is_float() => return Ok(data),
        _ if data.num_elements() == 0 => None,
        DType::I64 => data.iter::<i64>().map(i128::from).find(|value| !is_exact(value)),
        DType::U64 => data.iter::<u64>().map(i128::from).find(|value| !is_exact(value)),
        _ => None,
    };
    match inexact {
        Some(value) => Err(format!("no float holds the integer {value} exactly").into()),
        None => converted(data, DType::F64),
    }
}

/// Floats are rounded, and integers must fit.
pub(super) fn converted(data: TensorData, dtype: DType) -> IoResult<TensorData> {
    if data.num_elements() == 0 {
        return Ok(TensorData::from_bytes_vec(Vec::new(), data.shape().clone(), dtype));
    }
    if data.dtype() != dtype && (dtype.is_int() || dtype.is_uint()) {
        let count = 256f64.powi(dtype.size() as i32);
        let least = if dtype.is_int() { -count / 2.0 } else { 0.0 };
        if let Some(value) =
            data.iter::<f64>().find(|value| !(least..least + count).contains(value))
        {
            return Err(format!("{value} does not fit the parameter's {}", dtype.name()).into());
        }
    }
    Ok(data.try_cast(dtype)?)
}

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
