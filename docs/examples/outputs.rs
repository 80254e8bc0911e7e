//! Keeping the examples from writing over their inputs.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub fn ensure_apart<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    for target in outputs.into_iter().flat_map(fs::canonicalize) {
        let is_input = inputs.iter().flat_map(fs::canonicalize).any(|input| input == target);
        ensure!(!is_input, "{} is one of the inputs; name another output", target.display());
    }
    Ok(())
}
