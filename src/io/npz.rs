//! Several of NumPy's arrays in a zip file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use burn_core::tensor::{TensorCreationOptions, TensorData};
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

/// Writes named arrays as `numpy.savez` does. See [`write_npy`](super::write_npy), and [`NpzWriter`] for real ones.
pub fn write_npz<'a>(
    path: impl AsRef<Path>,
    arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
) -> Result<(), Error> {
    NpzWriter::of(arrays).write(path)
}

/// Writes named arrays as `numpy.savez_compressed` does.
pub fn write_npz_compressed<'a>(
    path: impl AsRef<Path>,
    arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
) -> Result<(), Error> {
    NpzWriter::of(arrays).compressed().write(path)
}

/// Collects complex and real arrays for one `.npz` file.
#[derive(Debug, Default)]
#[must_use]
pub struct NpzWriter<'a> {
    arrays: Vec<(String, Values<'a>)>,
    is_compressed: bool,
}

#[derive(Debug)]
enum Values<'a> {
    Complex(&'a ComplexData),
    Real(&'a TensorData),
}

impl<'a> NpzWriter<'a> {
    /// It has no arrays yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an array as [`write_npy`](super::write_npy) writes it.
    pub fn complex(mut self, name: impl Into<String>, data: &'a ComplexData) -> Self {
        self.arrays.push((name.into(), Values::Complex(data)));
        self
    }

    /// Adds an array as [`write_npy_real`](super::write_npy_real) writes it.
    pub fn real(mut self, name: impl Into<String>, data: &'a TensorData) -> Self {
        self.arrays.push((name.into(), Values::Real(data)));
        self
    }

    /// Compresses the arrays, as `numpy.savez_compressed` does.
    pub fn compressed(self) -> Self {
        Self { is_compressed: true, ..self }
    }

    /// Writes the file.
    pub fn write(self, path: impl AsRef<Path>) -> Result<(), Error> {
        let method = if self.is_compressed {
            CompressionMethod::Deflated
        } else {
            CompressionMethod::Stored
        };
        replace(path.as_ref(), |writer| {
            let mut archive = ZipWriter::new(writer);
            let options = SimpleFileOptions::default().compression_method(method).large_file(true);
            for (name, values) in self.arrays {
                under_name(&name, || {
                    archive.start_file(format!("{name}.npy"), options)?;
                    let mut entry = BufWriter::new(&mut archive);
                    match values {
                        Values::Complex(data) => npy::encode(&mut entry, data),
                        Values::Real(data) => npy::encode_real(&mut entry, data),
                    }?;
                    Ok(entry.flush()?)
                })?;
            }
            archive.finish()?;
            Ok(())
        })
    }

    fn of(arrays: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>) -> Self {
        arrays
            .into_iter()
            .fold(Self::new(), |writer, (name, data)| writer.complex(name.as_ref(), data))
    }
}
