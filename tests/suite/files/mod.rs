//! Files from NumPy and PyTorch, which tests/reference/files.py wrote, and files of our own.

mod arrays;
mod bart;
mod damaged;
pub mod foreign;
#[cfg(target_os = "linux")]
mod large;
mod modules;
mod recordings;

use std::fs;
use std::path::{Path, PathBuf};

use burn::tensor::DType;
use burn_argand::Error;
use tempfile::TempDir;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        [arrays::add, bart::add, damaged::add, foreign::add, modules::add, recordings::add]
            .iter()
            .for_each(|add| add(tests));
        #[cfg(target_os = "linux")]
        large::add(tests);
    }
}

/// A folder with the fixtures, which are built in since the suite may run far from the checkout.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        macro_rules! copy {
            ($($name:literal),*) => {
                $(folder.with($name, include_bytes!(concat!("../../reference/files/", $name)));)*
            };
        }
        copy!(
            "compressed.npz",
            "plain.npz",
            "fortran.npy",
            "mixed.safetensors",
            "tensors.safetensors"
        );
        copy!("model-0.1.bpk", "model-0.1.safetensors", "model-0.1.json");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(&self, name: &str, bytes: &[u8]) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// Where a test writes. `ARGAND_WRITTEN` keeps those files, for NumPy and PyTorch to read.
    fn written(&self, name: &str) -> PathBuf {
        std::env::var_os("ARGAND_WRITTEN")
            .map_or(self.path(&format!("new-{name}")), |kept| Path::new(&kept).join(name))
    }
}

fn npy_header(dtype: &str, is_fortran: bool, shape: &str) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

fn safetensors_header(json: &str) -> Vec<u8> {
    [&(json.len() as u64).to_le_bytes(), json.as_bytes()].concat()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, path: &Path, words: &[&str]) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.starts_with(path.to_str().unwrap()), "{message:?} does not name the file");
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
