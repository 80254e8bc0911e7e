//! Recordings of radios: raw IQ samples, and SigMF, which adds their metadata.

mod archive;
mod datatype;
mod file;
mod metadata;
mod pieces;
mod write;

pub use file::IqFile;
pub use write::{SigmfOptions, write_iq, write_sigmf};

/// Those of a SigMF recording's two files, and of an archive that holds both.
const EXTENSIONS: [&str; 2] = ["sigmf-meta", "sigmf-data"];
const ARCHIVE: &str = "sigmf";

/// A digest, as SigMF writes it.
fn hexadecimal(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
