//! Converting the numbers of a file without a silent loss.

use burn_core::tensor::{DType, TensorData};

use super::IoResult;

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

/// Integers of up to 32 bits over half their range, with the middle of that range as zero.
pub(super) fn as_fractions(data: TensorData) -> IoResult<TensorData> {
    let step = 0.5f64.powi(8 * data.dtype().size() as i32 - 1);
    let shift = if data.dtype().is_uint() { 1.0 } else { 0.0 };
    let mut data = data.try_cast(DType::F64)?;
    data.as_mut_slice::<f64>()?.iter_mut().for_each(|number| *number = *number * step - shift);
    Ok(data)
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
