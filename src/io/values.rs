//! Between the arrays of files, complex values on the host, and tensors.

use burn_core::tensor::{Bytes, DType, TensorCreationOptions, TensorData};

use super::Attempt;
use crate::{ComplexData, ComplexTensor};

/// A scalar has the shape `[1]`, as in Burn.
pub(super) fn with_an_axis(shape: &[usize]) -> Vec<usize> {
    if shape.is_empty() { vec![1] } else { shape.to_vec() }
}

/// Floats as they are, and integers as `f64` if that holds them exactly.
pub(super) fn as_floats(data: TensorData) -> Attempt<TensorData> {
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
pub(super) fn converted(data: TensorData, dtype: DType) -> Attempt<TensorData> {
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

/// Real values with imaginary parts of zero.
pub(super) fn from_reals(reals: TensorData) -> Attempt<ComplexData> {
    let reals = as_floats(reals)?;
    let size = reals.dtype().size();
    let mut parts = vec![0; 2 * reals.as_bytes().len()];
    for (pair, real) in parts.chunks_mut(2 * size).zip(reals.as_bytes().chunks(size)) {
        pair[..size].copy_from_slice(real);
    }
    Ok(ComplexData::from_bytes(Bytes::from_bytes_vec(parts), reals.shape(), reals.dtype())?)
}

/// Uploads them in their own precision, unless the `options` name one.
pub(super) fn uploaded<const D: usize>(
    data: ComplexData,
    options: TensorCreationOptions,
) -> Attempt<ComplexTensor<D>> {
    let shape = data.shape().to_vec();
    if shape.len() != D {
        return Err(format!("the shape {shape:?} has the rank {}, not {D}", shape.len()).into());
    }
    let dtype = options.dtype_or(data.dtype());
    Ok(ComplexTensor::try_from_data(data, (&options.device, dtype))?)
}
