//! Several of NumPy's arrays in a zip file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use burn_core::tensor::TensorCreationOptions;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::Array;
use super::file::{open, replace};
use super::{IoResult, absent, in_array, in_file, listed, npy, under_name, values};
use crate::{ComplexData, ComplexTensor, Error};

/// A file that `numpy.savez` or `numpy.savez_compressed` wrote. An array is read when it is asked for.
#[derive(Debug)]
pub struct NpzFile {
    path: PathBuf,
    names: Vec<String>,
    archive: ZipArchive<BufReader<File>>,
}

impl NpzFile {
    /// Reads the list of arrays.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        in_file(path, || {
            let archive = ZipArchive::new(BufReader::new(open(path)?.0))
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

/// Writes named arrays as `numpy.savez` does. See [`write_npy`](super::write_npy).
pub fn write_npz<'a>(
    path: impl AsRef<Path>,
    arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
) -> Result<(), Error> {
    write(path.as_ref(), arrays, CompressionMethod::Stored)
}

/// Writes named arrays as `numpy.savez_compressed` does.
pub fn write_npz_compressed<'a>(
    path: impl AsRef<Path>,
    arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
) -> Result<(), Error> {
    write(path.as_ref(), arrays, CompressionMethod::Deflated)
}

fn write<'a>(
    path: &Path,
    arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
    method: CompressionMethod,
) -> Result<(), Error> {
    replace(path, |writer| {
        let mut archive = ZipWriter::new(writer);
        let options = SimpleFileOptions::default().compression_method(method).large_file(true);
        for (name, data) in arrays {
            under_name(name.as_ref(), || {
                archive.start_file(format!("{}.npy", name.as_ref()), options)?;
                let mut entry = BufWriter::new(&mut archive);
                npy::encode(&mut entry, data)?;
                Ok(entry.flush()?)
            })?;
        }
        archive.finish()?;
        Ok(())
    })
}
