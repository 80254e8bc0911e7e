//! Burn's own records.

use std::hint::black_box;
use std::path::Path;

use burn_core::module::Module;
use burn_core::store::ModuleRecord;
use burn_store::burn_pack::EXTENSION;

use super::array::out_of_memory;
use super::file::open;
use super::in_file;
use crate::Error;

/// Burn's `Module::try_load_file`, with errors that name the file. `Module::save_file` writes one.
pub fn load_record<M: Module>(module: M, path: impl AsRef<Path>) -> Result<M, Error> {
    let path = path.as_ref();
    in_file(path, || {
        // Burn adds its extension to a name that has none.
        let is_bare = path.extension().is_none() && !path.exists();
        let path = if is_bare { path.with_extension(EXTENSION) } else { path.to_owned() };
        // Burn aborts if it cannot allocate the values, so the memory is asked for here first.
        let (_, len) = open(&path)?;
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(len.try_into()?).map_err(|_| out_of_memory(len))?;
        drop(black_box(room));
        let record = ModuleRecord::load(path)
            .map_err(|cause| format!("it is truncated, or no record: {cause}"))?;
        Ok(module.try_load_record(record)?)
    })
}
