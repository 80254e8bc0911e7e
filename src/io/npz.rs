//! Reading several of NumPy's arrays from a zip file.

use std::io::{self, BufReader, Read};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;
use std::path::PathBuf;

use burn_core::tensor::TensorCreationOptions;
use zip::ZipArchive;

use super::array::Array;
use super::source::{Reader, Source};
use super::{IoResult, absent, in_array, in_file, listed, npy, values};
use crate::{ComplexData, ComplexTensor, Error};

/// A file that `numpy.savez` or `numpy.savez_compressed` wrote. An array is read when it is asked for.
#[derive(Debug)]
pub struct NpzFile {
    path: PathBuf,
    names: Vec<String>,
    archive: ZipArchive<BufReader<Box<dyn Reader>>>,
}

impl NpzFile {
    /// Reads the list of arrays.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Source::open(path.as_ref())?)
    }

    /// Takes the `bytes` of a file, such as a download or `include_bytes!`, without copying them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        Self::new(Source::from_bytes(bytes)?)
    }

    fn new(Source { path, reader, .. }: Source<impl Reader + 'static>) -> Result<Self, Error> {
        in_file(path, || {
            let archive = ZipArchive::new(BufReader::new(Box::new(reader) as Box<dyn Reader>))
                .map_err(|cause| format!("it is truncated, or no .npz file: {cause}"))?;
            let entries = archive.file_names().collect::<Result<Vec<_>, _>>()?;
            let arrays = entries.iter().filter_map(|name| name.strip_suffix(".npy"));
            let names: Vec<_> = arrays.map(str::to_owned).collect();
            if names.is_empty() && !entries.is_empty() {
                return Err(
                    format!("it is no .npz file, but a zip file of {}", listed(&entries)).into()
                );
            }
            Ok(Self { path: path.to_owned(), names, archive })
        })
    }

    /// The names of the arrays, in the file's order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Reads an array, as [`read_npy`](super::read_npy) does.
    pub fn read(&mut self, name: &str) -> Result<ComplexData, Error> {
        self.with_array(name, |array, reader| values::read(array, reader))
    }

    /// Reads an array into a tensor, as [`load_npy`](super::load_npy) does.
    pub fn load<const D: usize>(
        &mut self,
        name: &str,
        options: impl Into<TensorCreationOptions>,
    ) -> Result<ComplexTensor<D>, Error> {
        self.with_array(name, |array, reader| values::load(array, reader, options.into()))
    }

    fn with_array<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&Array, &mut dyn Read) -> IoResult<T>,
    ) -> Result<T, Error> {
        in_array(&self.path, name, || {
            let index = self.archive.index_for_name(&format!("{name}.npy"));
            let mut entry = self.archive.by_index(index.ok_or_else(|| absent(&self.names))?)?;
            let len = entry.size();
            let result = read(&npy::describe(&mut entry, len)?, &mut entry)?;
            // The checksum is compared at the end.
            io::copy(&mut entry, &mut io::sink())?;
            Ok(result)
        })
    }
}
