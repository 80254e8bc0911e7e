//! Writing several of NumPy's arrays into a zip file.

use std::io::{BufWriter, Write};
use std::path::Path;

use burn_core::tensor::TensorData;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::npy;
use crate::io::file::replace;
use crate::io::under_name;
use crate::{ComplexData, Error};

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
