//! Reading one array in NumPy's format.

use std::io::Read;
#[cfg(not(target_family = "wasm"))]
use std::path::Path;

use argand_ops::expr::Kind;
use burn_core::tensor::{BoolStore, DType, TensorCreationOptions};
use npyz::{Endianness, NpyHeader, Order, TypeChar};

use super::array::Array;
use super::source::Source;
use super::values;
use super::{IoResult, in_file};
use crate::{ComplexData, ComplexTensor, Error, check};

/// NumPy's own limit.
const MAX_HEADER: u64 = 10_000;

/// [`read_npy_from_bytes`] for the file at `path`.
#[cfg(not(target_family = "wasm"))]
pub fn read_npy(path: impl AsRef<Path>) -> Result<ComplexData, Error> {
    read(Source::open(path.as_ref())?)
}

/// [`load_npy_from_bytes`] for the file at `path`.
#[cfg(not(target_family = "wasm"))]
pub fn load_npy<const D: usize>(
    path: impl AsRef<Path>,
    options: impl Into<TensorCreationOptions>,
) -> Result<ComplexTensor<D>, Error> {
    load(Source::open(path.as_ref())?, options.into())
}

/// Reads an array that `numpy.save` wrote, in either byte order and either order of the axes.
///
/// Real arrays get imaginary parts of zero. Integers and booleans become `f64`, and a scalar has the
/// shape `[1]`.
pub fn read_npy_from_bytes(bytes: impl AsRef<[u8]>) -> Result<ComplexData, Error> {
    read(Source::from_bytes(bytes)?)
}

/// [`read_npy_from_bytes`] into a tensor. With `&device` it has the file's precision, and with
/// `(&device, dtype)` that one.
pub fn load_npy_from_bytes<const D: usize>(
    bytes: impl AsRef<[u8]>,
    options: impl Into<TensorCreationOptions>,
) -> Result<ComplexTensor<D>, Error> {
    load(Source::from_bytes(bytes)?, options.into())
}

fn read(Source { path, mut reader, len }: Source<impl Read>) -> Result<ComplexData, Error> {
    in_file(path, || values::read(&describe(&mut reader, len)?, reader))
}

fn load<const D: usize>(
    Source { path, mut reader, len }: Source<impl Read>,
    options: TensorCreationOptions,
) -> Result<ComplexTensor<D>, Error> {
    in_file(path, || values::load(&describe(&mut reader, len)?, reader, options))
}

/// Reads the header of a file of `len` bytes. The values come next.
pub(super) fn describe(reader: &mut impl Read, len: u64) -> IoResult<Array> {
    let (header, start) = header(reader, len)?;
    let npyz::DType::Plain(theirs) = header.dtype() else { return Err(RECORDS.into()) };
    let (size, held) = (theirs.size_field(), len - start);
    let dtype = match (theirs.type_char(), size) {
        (TypeChar::Float, 2) => DType::F16,
        (TypeChar::Float, 4) | (TypeChar::Complex, 8) => DType::F32,
        (TypeChar::Float, 8) | (TypeChar::Complex, 16) => DType::F64,
        (TypeChar::Int, 1) => DType::I8,
        (TypeChar::Int, 2) => DType::I16,
        (TypeChar::Int, 4) => DType::I32,
        (TypeChar::Int, 8) => DType::I64,
        (TypeChar::Uint, 1) => DType::U8,
        (TypeChar::Uint, 2) => DType::U16,
        (TypeChar::Uint, 4) => DType::U32,
        (TypeChar::Uint, 8) => DType::U64,
        (TypeChar::Bool, 1) => DType::Bool(BoolStore::U8),
        _ => {
            return Err(
                format!("the dtype `{theirs}` is no number with parts of up to 64 bits").into()
            );
        }
    };
    if header.len() * size > held {
        let (shape, needed) = (header.shape(), header.len() * size);
        return Err(format!(
            "it is truncated: the shape {shape:?} of `{theirs}` takes {needed} bytes, and there are {held}"
        )
        .into());
    }
    let shape: Result<Vec<_>, _> = header.shape().iter().map(|&len| usize::try_from(len)).collect();
    let kind = if theirs.type_char() == TypeChar::Complex { Kind::Complex } else { Kind::Real };
    Ok(Array {
        is_big_endian: theirs.endianness() == Endianness::Big,
        is_fortran: header.order() == Order::Fortran,
        ..Array::new(&shape?, kind, dtype)?
    })
}

const RECORDS: &str = "the dtype is a record, not a number; save its fields one by one";

/// The header, and where it ends.
///
/// `npyz` allocates what a header says its length is, takes exponential time over nested brackets,
/// and multiplies the shape unchecked. So those three are looked at first.
fn header(reader: &mut impl Read, len: u64) -> IoResult<(NpyHeader, u64)> {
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

    // Python 2 wrote long integers as `2L`.
    for at in 13..bytes.len() {
        if bytes[at] == b'L' && bytes[at - 1].is_ascii_digit() {
            bytes[at] = b' ';
        }
    }
    let text = String::from_utf8_lossy(bytes.get(12..).unwrap_or_default());
    if ["M8", "m8"]
        .iter()
        .any(|time| text.contains(&format!("{time}[")) || text.contains(&format!("{time}'")))
    {
        return Err(
            "the dtype is a datetime or a timedelta, not a number; save its `astype(\"int64\")`"
                .into(),
        );
    }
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
