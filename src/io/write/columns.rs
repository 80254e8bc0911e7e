//! Writing the raw parts of BART's arrays and of recordings.

use std::io::Write;

use argand_ops::expr::Kind;
use burn_core::tensor::DType;

use crate::ComplexData;
use crate::io::IoResult;
use crate::io::array::Array;

/// Writes little-endian `f32` parts, with the first axis varying fastest. A part that would overflow is an error.
pub(in crate::io) fn write_columns(mut writer: impl Write, data: &ComplexData) -> IoResult<()> {
    let overflows = |part: &f64| part.is_finite() && (*part as f32).is_infinite();
    if data.dtype() == DType::F64
        && let Some(part) = data.values::<f64>().flat_map(|z| [z.re, z.im]).find(overflows)
    {
        return Err(format!("the format has `f32` parts, which cannot hold {part:e}").into());
    }
    let array = Array { is_fortran: true, ..Array::new(&data.shape(), Kind::Complex, DType::F32)? };
    let values = data.to_vec::<f32>();
    for position in 0..values.len() {
        let z = values[array.row_major(position)];
        writer.write_all([z.re, z.im].map(f32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}
