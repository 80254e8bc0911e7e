//! Reading named real and complex tensors from a safetensors file.
//!
//! The format's one complex type is `C64`. Other precisions are written as real `[.., 2]`, which is
//! PyTorch's `view_as_real`, with an entry in the file's metadata that says so.

use std::io::{BufReader, Read, SeekFrom};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;
use std::path::PathBuf;

use argand_ops::expr::Kind;
use burn_core::tensor::{BoolStore, DType, TensorCreationOptions};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::array::Array;
use super::source::{Reader, Source};
use super::values;
use super::{IoResult, absent, in_array, in_file};
use crate::{ComplexData, ComplexTensor, Error};

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;

/// The metadata of a complex tensor that is kept as a real one: the start of the key, and the value.
pub(super) const PAIRS: (&str, &str) = ("complex.", "view_as_real");

/// Of several rows for a type of the format, reading takes the first.
pub(super) const REALS: [(Dtype, DType); 15] = [
    (Dtype::F64, DType::F64),
    (Dtype::F32, DType::F32),
    (Dtype::F32, DType::Flex32),
    (Dtype::F16, DType::F16),
    (Dtype::BF16, DType::BF16),
    (Dtype::I64, DType::I64),
    (Dtype::I32, DType::I32),
    (Dtype::I16, DType::I16),
    (Dtype::I8, DType::I8),
    (Dtype::U64, DType::U64),
    (Dtype::U32, DType::U32),
    (Dtype::U16, DType::U16),
    (Dtype::U8, DType::U8),
    (Dtype::BOOL, DType::Bool(BoolStore::U8)),
    (Dtype::BOOL, DType::Bool(BoolStore::Native)),
];

/// A safetensors file. A tensor is read when it is asked for.
#[derive(Debug)]
pub struct SafetensorsFile {
    pub(super) path: PathBuf,
    names: Vec<String>,
    reader: Box<dyn Reader>,
    header: Metadata,
    /// Where the header ends.
    start: u64,
}

impl SafetensorsFile {
    /// Reads the header, and checks it against the length of the file.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Source::open(path.as_ref())?)
    }

    /// Takes the `bytes` of a file, such as a download or `include_bytes!`, without copying them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        Self::new(Source::from_bytes(bytes)?)
    }

    fn new(Source { path, mut reader, len }: Source<impl Reader + 'static>) -> Result<Self, Error> {
        in_file(path, || {
            let mut first = [0; 8];
            if len >= 8 {
                reader.read_exact(&mut first)?;
            }
            let start = u64::from_le_bytes(first).saturating_add(8);
            if start > len.min(MAX_HEADER) {
                return Err(format!(
                    "it is truncated, or no safetensors file: the header claims {start} of its {len} bytes"
                )
                .into());
            }
            let header: Metadata =
                serde_json::from_reader(BufReader::new((&mut reader).take(start - 8)))
                    .map_err(|cause| format!("the header is damaged: {cause}"))?;
            let (needed, held) = (header.data_len() as u64, len - start);
            if needed != held {
                let fault = if needed > held { "truncated" } else { "damaged" };
                return Err(format!(
                    "it is {fault}: its tensors take {needed} bytes, and there are {held}"
                )
                .into());
            }
            let mut names = header.offset_keys();
            names.sort_unstable();
            Ok(Self { path: path.to_owned(), names, reader: Box::new(reader), header, start })
        })
    }

    /// The names of the tensors, in ascending order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Reads a tensor. Real ones are made complex as by [`read_npy`](super::read_npy).
    pub fn read(&mut self, name: &str) -> Result<ComplexData, Error> {
        in_array(&self.path.clone(), name, || {
            let (array, reader) = self.array(name)?;
            values::read(&array, reader)
        })
    }

    /// Reads a tensor onto a device, as [`load_npy`](super::load_npy) does.
    pub fn load<const D: usize>(
        &mut self,
        name: &str,
        options: impl Into<TensorCreationOptions>,
    ) -> Result<ComplexTensor<D>, Error> {
        in_array(&self.path.clone(), name, || {
            let (array, reader) = self.array(name)?;
            values::load(&array, reader, options.into())
        })
    }

    /// The further names of tied tensors, each with the name that it is stored under. That is how
    /// `safetensors.torch.save_model` lists them in the metadata.
    pub(super) fn aliases(&self) -> impl Iterator<Item = (&String, &String)> {
        let has = |name: &str| self.header.info(name).is_some();
        self.header
            .metadata()
            .iter()
            .flatten()
            .filter(move |(alias, name)| has(name) && !has(alias))
    }

    /// How a tensor is stored, and the file at the start of its values.
    pub(super) fn array(&mut self, name: &str) -> IoResult<(Array, &mut dyn Reader)> {
        let name = self.aliases().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
        let info = self.header.info(name).ok_or_else(|| absent(&self.names))?;
        let mark =
            self.header.metadata().as_ref().and_then(|all| all.get(&format!("{}{name}", PAIRS.0)));
        let real = REALS.iter().find(|(theirs, _)| *theirs == info.dtype).map(|&(_, dtype)| dtype);
        let array = match (info.shape.as_slice(), real) {
            (shape, None) if info.dtype == Dtype::C64 => {
                Array::new(shape, Kind::Complex, DType::F32)
            }
            (_, None) => Err(format!("Burn has no dtype for {}", info.dtype).into()),
            ([shape @ .., 2], Some(dtype))
                if mark.is_some_and(|mark| mark == PAIRS.1) && dtype.is_float() =>
            {
                Array::new(shape, Kind::Complex, dtype)
            }
            (shape, Some(dtype)) => Array::new(shape, Kind::Real, dtype),
        }?;
        self.reader.seek(SeekFrom::Start(self.start + info.data_offsets.0 as u64))?;
        Ok((array, &mut self.reader))
    }
}
