//! Burn's own records.

use std::path::Path;

use burn_core::module::Module;
use burn_core::store::ModuleRecord;

use super::in_file;
use crate::Error;

/// Burn's `Module::try_load_file`, with errors that name the file. `Module::save_file` writes one.
pub fn load_record<M: Module>(module: M, path: impl AsRef<Path>) -> Result<M, Error> {
    in_file(path.as_ref(), || {
        let record = ModuleRecord::load(&path)
            .map_err(|cause| format!("it is absent, truncated, or no record: {cause}"))?;
        Ok(module.try_load_record(record)?)
    })
}
