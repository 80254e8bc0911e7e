//! SigMF's names for the formats of samples.

use argand_ops::expr::Kind;
use burn_core::tensor::DType::{self, F32, F64, I8, I16, I32, U8, U16, U32};

use crate::io::IoResult;
use crate::io::array::Array;

const NUMBERS: [DType; 8] = [F64, F32, I32, I16, I8, U32, U16, U8];

/// One sample of every channel, as `[channels, 1]`.
pub(super) fn frame(datatype: &str, channels: usize) -> IoResult<Array> {
    let (name, order) = datatype.split_once('_').unwrap_or((datatype, "le"));
    let kind = [("c", Kind::Complex), ("r", Kind::Real)]
        .into_iter()
        .find(|(letter, _)| name.starts_with(letter));
    let dtype = NUMBERS.into_iter().find(|dtype| name.get(1..) == Some(dtype.name()));
    let (Some((_, kind)), Some(dtype), "le" | "be") = (kind, dtype, order) else {
        let numbers = NUMBERS.map(|dtype| dtype.name()).join(", ");
        return Err(format!("the datatype `{datatype:.40}` is not `c` or `r`, then one of {numbers}, then `_le` or `_be`").into());
    };
    if channels == 0 {
        return Err("it must have at least one channel".into());
    }
    Ok(Array {
        is_big_endian: order == "be",
        is_fortran: channels > 1,
        is_fixed_point: !dtype.is_float(),
        ..Array::new(&[channels, 1], kind, dtype)?
    })
}
