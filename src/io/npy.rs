//! One array, in NumPy's format.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use burn_core::tensor::{Bytes, DType, Element, TensorCreationOptions, TensorData};
use half::f16;
use npyz::{AutoSerialize, Deserialize, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use num_complex::Complex;

use super::values::{as_floats, from_reals, uploaded, with_an_axis};
use super::{Attempt, in_file, replace};
use crate::{ComplexData, ComplexTensor, Error, check};

/// NumPy's own limit.
const MAX_HEADER: u64 = 10_000;

/// Reads an array that `numpy.save` wrote, in either byte order and either order of the axes.
///
/// Real arrays get imaginary parts of zero. Integers and booleans become `f64`, and a scalar has the
/// shape `[1]`.
pub fn read_npy(path: impl AsRef<Path>) -> Result<ComplexData, Error> {
    in_file(path.as_ref(), || {
        let file = File::open(&path)?;
        let len = file.metadata()?.len();
        decode(BufReader::new(file), len)
    })
}

/// [`read_npy`] into a tensor. With `&device` it has the file's precision, and with
/// `(&device, dtype)` that one.
pub fn load_npy<const D: usize>(
    path: impl AsRef<Path>,
    options: impl Into<TensorCreationOptions>,
) -> Result<ComplexTensor<D>, Error> {
    let data = read_npy(&path)?;
    in_file(path.as_ref(), || uploaded(data, options.into()))
}

/// Writes `complex64` or `complex128`. NumPy has no half-precision complex type, so those parts are
/// widened to `f32`.
pub fn write_npy(path: impl AsRef<Path>, data: &ComplexData) -> Result<(), Error> {
    replace(path.as_ref(), |writer| encode(writer, data))
}

/// Reads a file of `len` bytes. Memory grows only with the values that really arrive.
pub(super) fn decode(mut reader: impl Read, len: u64) -> Attempt<ComplexData> {
    let (header, start) = header(&mut reader, len)?;
    let npyz::DType::Plain(dtype) = header.dtype() else { return Err(RECORDS.into()) };
    let (size, held) = (dtype.size_field(), len - start);
    let read: fn(_) -> _ = match (dtype.type_char(), size) {
        (TypeChar::Complex, 8) => complex::<f32, _>,
        (TypeChar::Complex, 16) => complex::<f64, _>,
        (TypeChar::Float, 2) => real::<f16, _>,
        (TypeChar::Float, 4) => real::<f32, _>,
        (TypeChar::Float, 8) => real::<f64, _>,
        (TypeChar::Int, 1) => real::<i8, _>,
        (TypeChar::Int, 2) => real::<i16, _>,
        (TypeChar::Int, 4) => real::<i32, _>,
        (TypeChar::Int, 8) => real::<i64, _>,
        (TypeChar::Uint, 1) => real::<u8, _>,
        (TypeChar::Uint, 2) => real::<u16, _>,
        (TypeChar::Uint, 4) => real::<u32, _>,
        (TypeChar::Uint, 8) => real::<u64, _>,
        (TypeChar::Bool, 1) => real::<bool, _>,
        _ => {
            return Err(
                format!("the dtype `{dtype}` is no number with parts of up to 64 bits").into()
            );
        }
    };
    if header.len() * size > held {
        let (shape, needed) = (header.shape(), header.len() * size);
        return Err(format!(
            "it is truncated: the shape {shape:?} of `{dtype}` takes {needed} bytes, and there are {held}"
        )
        .into());
    }
    read(NpyFile::with_header(header, reader))
}

const RECORDS: &str = "the dtype is a record, not a number; save its fields one by one";

/// The header, and where it ends.
///
/// `npyz` allocates what a header says its length is, takes exponential time over nested brackets,
/// and multiplies the shape unchecked. So those three are looked at first.
fn header(reader: &mut impl Read, len: u64) -> Attempt<(NpyHeader, u64)> {
    let mut bytes = Vec::new();
    reader.take(12).read_to_end(&mut bytes)?;
    let end = match *bytes.strip_prefix(b"\x93NUMPY").ok_or("it is no .npy file")? {
        [1, _, a, b, _, _] => 10 + u64::from(u16::from_le_bytes([a, b])),
        [_, _, a, b, c, d] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => 12,
    };
    if end > len {
        return Err(
            format!("it is truncated: the header takes {end} bytes, and there are {len}").into()
        );
    }
    if end > MAX_HEADER {
        return Err(format!("the header of {end} bytes is past the limit of {MAX_HEADER}").into());
    }
    reader.take(end.saturating_sub(12)).read_to_end(&mut bytes)?;

    let text = String::from_utf8_lossy(bytes.get(12..).unwrap_or_default());
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(RECORDS.into());
    }
    let shape = text.split(['(', ')', '[', ']']).nth(1).unwrap_or_default();
    let lens = shape.split(',').map(str::trim).filter(|len| !len.is_empty());
    if !check::is_countable(lens.map(|len| len.parse().unwrap_or(u64::MAX))) {
        return Err(format!(
            "the shape ({shape}) is not one of up to {} elements",
            check::MAX_ELEMENTS
        )
        .into());
    }
    Ok((NpyHeader::from_reader(bytes.as_slice())?, end))
}

fn complex<T: Element, R: Read>(file: NpyFile<R>) -> Attempt<ComplexData>
where
    Complex<T>: Deserialize,
{
    let (values, shape) = row_major::<Complex<T>>(file)?;
    Ok(ComplexData::new(values, shape))
}

fn real<T: Element + Deserialize, R: Read>(file: NpyFile<R>) -> Attempt<ComplexData> {
    let (values, shape) = row_major::<T>(file)?;
    from_reals(TensorData::try_from_bytes(Bytes::from_elems(values), shape, T::dtype())?)
}

fn row_major<T: Deserialize + Copy>(file: NpyFile<impl Read>) -> Attempt<(Vec<T>, Vec<usize>)> {
    let lens =
        |all: &[u64]| all.iter().map(|&len| usize::try_from(len)).collect::<Result<Vec<_>, _>>();
    let (shape, strides, order) = (lens(file.shape())?, lens(file.strides())?, file.order());
    let mut values: Vec<T> =
        file.into_vec().map_err(|cause| format!("its values are damaged: {cause}"))?;
    if order == Order::Fortran {
        let stored_at = |position: usize| {
            let step = |(rest, at), (len, stride): (&usize, &usize)| {
                (rest / len, at + rest % len * stride)
            };
            shape.iter().zip(&strides).rfold((position, 0), step).1
        };
        values = (0..values.len()).map(|position| values[stored_at(position)]).collect();
    }
    Ok((values, with_an_axis(&shape)))
}

pub(super) fn encode(writer: impl Write, data: &ComplexData) -> Attempt<()> {
    match data.dtype() {
        DType::F64 => write::<f64>(writer, data),
        dtype if dtype.is_float() => write::<f32>(writer, data),
        _ => {
            write::<f64>(writer, &ComplexData { interleaved: as_floats(data.interleaved.clone())? })
        }
    }
}

fn write<T: Element>(writer: impl Write, data: &ComplexData) -> Attempt<()>
where
    Complex<T>: AutoSerialize,
{
    let shape: Vec<u64> = data.shape().iter().map(|&len| len as u64).collect();
    let options = npyz::WriteOptions::<Complex<T>>::new().default_dtype().shape(&shape);
    let mut array = options.writer(writer).begin_nd()?;
    array.extend(data.values())?;
    Ok(array.finish()?)
}
