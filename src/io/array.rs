//! Reading an array's values into the one buffer that they end up in.

use std::io::Read;

use argand_backends::stored_shape;
use argand_ops::expr::Kind;
use burn_core::tensor::{Bytes, DType, Element, TensorData};
use bytemuck::Pod;

use super::IoResult;
use super::convert::{as_floats, as_fractions, converted};
use crate::check;

/// This many elements are converted at a time.
const CHUNK: usize = 1 << 16;

/// How a file stores an array.
#[derive(Clone, Debug)]
pub(super) struct Array {
    /// In elements. A scalar has the shape `[1]`, as in Burn.
    pub(super) shape: Vec<usize>,
    pub(super) kind: Kind,
    /// The type of its numbers.
    pub(super) dtype: DType,
    pub(super) is_big_endian: bool,
    /// Whether its first axis varies fastest.
    pub(super) is_fortran: bool,
    /// Whether its integers stand for the range from -1 up to 1.
    pub(super) is_fixed_point: bool,
}

impl Array {
    /// A little-endian array whose last axis varies fastest.
    pub(super) fn new(shape: &[usize], kind: Kind, dtype: DType) -> IoResult<Self> {
        if !check::is_countable(shape.iter().map(|&len| len as u64)) {
            let limit = check::MAX_ELEMENTS;
            return Err(format!("the shape {shape:?} is past the limit of {limit} elements").into());
        }
        let shape = if shape.is_empty() { vec![1] } else { shape.to_vec() };
        Ok(Self {
            shape,
            kind,
            dtype,
            is_big_endian: false,
            is_fortran: false,
            is_fixed_point: false,
        })
    }

    /// How many it takes in the file.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn bytes(&self) -> u64 {
        let number = (self.kind.parts() * self.dtype.size()) as u64;
        self.shape.iter().map(|&len| len as u64).product::<u64>() * number
    }

    /// The type of its parts as complex values.
    pub(super) fn precision(&self) -> DType {
        match self.dtype {
            dtype if dtype.is_float() => dtype,
            dtype if self.is_fixed_point && dtype.size() <= 2 => DType::F32,
            _ => DType::F64,
        }
    }

    /// Its storage as elements of this `kind`, with numbers of `dtype`. Real values get imaginary parts
    /// of zero.
    pub(super) fn read(&self, reader: impl Read, kind: Kind, dtype: DType) -> IoResult<TensorData> {
        // The buffer has the alignment of its numbers, so that Flex takes it as it is.
        let bytes = match dtype.size() {
            1 => self.filled::<u8>(reader, kind, dtype),
            2 => self.filled::<u16>(reader, kind, dtype),
            4 => self.filled::<u32>(reader, kind, dtype),
            _ => self.filled::<u64>(reader, kind, dtype),
        }?;
        Ok(TensorData::try_from_bytes(bytes, stored_shape(&self.shape, kind), dtype)?)
    }

    fn filled<Bits: Element + Pod>(
        &self,
        mut reader: impl Read,
        kind: Kind,
        dtype: DType,
    ) -> IoResult<Bytes> {
        let (count, parts) = (self.shape.iter().product::<usize>(), self.kind.parts());
        // Its pages are not touched until values really arrive.
        let mut all = bytemuck::try_zeroed_vec::<Bits>(count * kind.parts())
            .map_err(|()| out_of_memory(count as u64 * (kind.parts() * dtype.size()) as u64))?;
        for start in (0..count).step_by(CHUNK) {
            let chunk = self.next_numbers(&mut reader, CHUNK.min(count - start) * parts, dtype)?;
            let numbers = bytemuck::pod_collect_to_vec::<u8, Bits>(chunk.as_bytes());
            if kind == self.kind && !self.is_fortran {
                all[start * parts..][..numbers.len()].copy_from_slice(&numbers);
                continue;
            }
            for (position, element) in (start..).zip(numbers.chunks(parts)) {
                all[self.row_major(position) * kind.parts()..][..parts].copy_from_slice(element);
            }
        }
        Ok(Bytes::from_elems(all))
    }

    fn next_numbers(
        &self,
        reader: &mut impl Read,
        len: usize,
        dtype: DType,
    ) -> IoResult<TensorData> {
        let mut bytes = vec![0; len * self.dtype.size()];
        reader
            .read_exact(&mut bytes)
            .map_err(|cause| format!("its values are damaged: {cause}"))?;
        if self.is_big_endian != cfg!(target_endian = "big") {
            bytes.chunks_mut(self.dtype.size()).for_each(<[u8]>::reverse);
        }
        let numbers = TensorData::try_from_bytes(Bytes::from_bytes_vec(bytes), [len], self.dtype)?;
        let numbers = match dtype.is_float() {
            true if self.is_fixed_point => as_fractions(numbers)?,
            true => as_floats(numbers)?,
            false => numbers,
        };
        converted(numbers, dtype)
    }

    /// The place of the element that the file has at `position`.
    pub(super) fn row_major(&self, position: usize) -> usize {
        if !self.is_fortran {
            return position;
        }
        let step = |(rest, place), len: &usize| (rest / len, place * len + rest % len);
        self.shape.iter().fold((position, 0), step).1
    }
}

pub(super) fn out_of_memory(bytes: u64) -> String {
    format!("there is no memory for its {bytes} bytes")
}
