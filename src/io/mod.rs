//! NumPy's `.npy` and `.npz` files, PyTorch's safetensors, BART's `.cfl`, and raw IQ and SigMF recordings.
//!
//! `read` and `write` take values on the host, and `load` gives a tensor or fills a module. Values keep
//! their precision and every bit. Any failure, a lack of memory too, is an [`Error::File`] that names
//! the file and the cause. A file is replaced only once its successor is whole.
//!
//! WebAssembly has no paths, so only the `from_bytes` forms exist there.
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
#[cfg(not(target_family = "wasm"))]
mod cfl;
mod convert;
#[cfg(not(target_family = "wasm"))]
mod file;
#[cfg(not(target_family = "wasm"))]
mod iq;
mod npy;
mod npz;
#[cfg(not(target_family = "wasm"))]
mod record;
mod safetensors;
mod source;
mod values;
mod weights;
#[cfg(not(target_family = "wasm"))]
mod write;

pub use self::safetensors::SafetensorsFile;
pub use npy::{load_npy_from_bytes, read_npy_from_bytes};
pub use npz::NpzFile;
pub use weights::{LoadOptions, load_weights_from_bytes};
#[cfg(not(target_family = "wasm"))]
pub use {
    cfl::{load_cfl, read_cfl, read_multi_cfl, write_cfl},
    iq::{IqFile, SigmfOptions, write_iq, write_sigmf},
    npy::{load_npy, read_npy},
    record::load_record,
    weights::{load_weights, load_weights_with},
    write::*,
};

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
