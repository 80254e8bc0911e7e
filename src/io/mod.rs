//! NumPy's `.npy` and `.npz` files, PyTorch's safetensors, BART's `.cfl`, and raw IQ and SigMF recordings.
//!
//! `read` and `write` take values on the host, and `load` gives a tensor or fills a module. Values keep
//! their precision and every bit. Any failure, a lack of memory too, is an [`Error::File`] that names
//! the file and the cause. A file is replaced only once its successor is whole.
//!
//! ```
//! use burn::tensor::{DType, Device};
//! use burn_argand::{Complex, ComplexData, io};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("z.npy");
//! io::write_npy(&path, &ComplexData::from([Complex::new(0.1f64, -0.0)]))?;
//! assert_eq!(io::load_npy::<1>(&path, &Device::flex())?.dtype(), DType::F64);
//! # Ok::<(), burn_argand::Error>(())
//! ```

mod array;
mod cfl;
mod convert;
mod file;
mod iq;
mod npy;
mod npz;
mod record;
mod safetensors;
mod values;
mod weights;

pub use self::safetensors::{SafetensorsFile, write_safetensors};
pub use cfl::{load_cfl, read_cfl, read_multi_cfl, write_cfl};
pub use iq::{IqFile, SigmfOptions, write_iq, write_sigmf};
pub use npy::{load_npy, read_npy, write_npy, write_npy_real};
pub use npz::{NpzFile, NpzWriter, write_npz, write_npz_compressed};
pub use record::load_record;
pub use weights::{LoadOptions, load_weights, load_weights_with, save_weights};

use std::path::Path;

use argand_backends::raise;

use crate::Error;

/// A result whose error does not yet name the file.
type IoResult<T> = Result<T, Box<dyn std::error::Error>>;

/// Runs `attempt`, and blames its failure on the file.
fn in_file<T>(path: &Path, attempt: impl FnOnce() -> IoResult<T>) -> Result<T, Error> {
    attempt().map_err(|cause| raise::file(path, cause))
}

/// Runs `attempt`, and blames its failure on one array of the file.
fn in_array<T>(path: &Path, name: &str, attempt: impl FnOnce() -> IoResult<T>) -> Result<T, Error> {
    in_file(path, || under_name(name, attempt))
}

/// Puts the name of an array before the failure of `attempt`.
fn under_name<T>(name: &str, attempt: impl FnOnce() -> IoResult<T>) -> IoResult<T> {
    attempt().map_err(|cause| format!("`{name}`: {cause}").into())
}

/// The first few of some names.
fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let first: Vec<_> =
        names.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() {
        0 => "nothing".into(),
        1..=SHOWN => first.join(", "),
        all => format!("{} and {} more", first.join(", "), all - SHOWN),
    }
}

fn absent(names: &[String]) -> String {
    format!("there is no such array; the file has {}", listed(names))
}
