//! Writing one array in NumPy's format.

use std::io::Write;
use std::path::Path;

use burn_core::tensor::{DType, TensorData};
use npyz::{AutoSerialize, WriterBuilder};

use crate::data::numbers;
use crate::io::IoResult;
use crate::io::convert::as_floats;
use crate::io::file::replace;
use crate::{ComplexData, Error};

/// Writes `complex64` or `complex128`. NumPy has no half-precision complex type, so those parts are
/// widened to `f32`.
pub fn write_npy(path: impl AsRef<Path>, data: &ComplexData) -> Result<(), Error> {
    replace(path.as_ref(), |writer| encode(writer, data))
}

/// Writes one of Burn's real, integer or boolean arrays, such as `z.abs().into_data()`. It keeps its type, except
/// that `bf16` is widened to `f32`.
pub fn write_npy_real(path: impl AsRef<Path>, data: &TensorData) -> Result<(), Error> {
    replace(path.as_ref(), |writer| encode_real(writer, data))
}

pub(super) fn encode(writer: impl Write, data: &ComplexData) -> IoResult<()> {
    let shape = data.shape();
    match data.dtype() {
        DType::F64 => write(writer, &shape, data.values::<f64>()),
        dtype if dtype.is_float() => write(writer, &shape, data.values::<f32>()),
        _ => encode(writer, &ComplexData { interleaved: as_floats(data.interleaved.clone())? }),
    }
}

pub(super) fn encode_real(writer: impl Write, data: &TensorData) -> IoResult<()> {
    macro_rules! by_dtype {
        ($($dtype:pat => $type:ty),*) => {
            match data.dtype() {
                $($dtype => write(writer, data.shape(), numbers::<$type>(data)),)*
                DType::QFloat(_) => Err("NumPy has no quantized type; `dequantize` the tensor".into()),
            }
        };
    }
    by_dtype!(
        DType::F64 => f64, DType::F32 | DType::Flex32 | DType::BF16 => f32, DType::F16 => half::f16,
        DType::I64 => i64, DType::I32 => i32, DType::I16 => i16, DType::I8 => i8,
        DType::U64 => u64, DType::U32 => u32, DType::U16 => u16, DType::U8 => u8, DType::Bool(_) => bool
    )
}

fn write<T: AutoSerialize>(
    writer: impl Write,
    shape: &[usize],
    values: impl Iterator<Item = T>,
) -> IoResult<()> {
    let shape: Vec<u64> = shape.iter().map(|&len| len as u64).collect();
    let options = npyz::WriteOptions::<T>::new().default_dtype().shape(&shape);
    let mut array = options.writer(writer).begin_nd()?;
    array.extend(values)?;
    Ok(array.finish()?)
}
