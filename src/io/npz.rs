//! Several of NumPy's arrays in a zip file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use burn_core::tensor::TensorCreationOptions;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::values::uploaded;
use super::{absent, in_array, in_file, npy, replace, under_name};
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
            let archive = ZipArchive::new(BufReader::new(File::open(path)?))
                .map_err(|cause| format!("it is truncated, or no .npz file: {cause}"))?;
            let mut names = Vec::new();
            for name in archive.file_names() {
                names.extend(name?.strip_suffix(".npy").map(str::to_owned));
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
        let read = || {
            let index = self.archive.index_for_name(&format!("{name}.npy"));
            let entry = self.archive.by_index(index.ok_or_else(|| absent(&self.names))?)?;
            let (len, mut reader) = (entry.size(), BufReader::new(entry));
            let data = npy::decode(&mut reader, len)?;
            // The checksum is compared at the end.
            io::copy(&mut reader, &mut io::sink())?;
            Ok(data)
        };
        in_array(&self.path, name, read)
    }

    /// Reads an array into a tensor, as [`load_npy`](super::load_npy) does.
    pub fn load<const D: usize>(
        &mut self,
        name: &str,
        options: impl Into<TensorCreationOptions>,
    ) -> Result<ComplexTensor<D>, Error> {
        let data = self.read(name)?;
        in_array(&self.path, name, || uploaded(data, options.into()))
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
