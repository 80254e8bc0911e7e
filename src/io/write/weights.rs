//! Saving the weights of a module, as PyTorch's `state_dict` in a safetensors file.

use std::path::Path;

use argand_ops::expr::Kind;
use burn_core::module::Module;
use burn_core::tensor::{BoolStore, DType};
use burn_store::bridge;

use super::safetensors::{NamedData, write};
use crate::io::weights::{Slot, slots};
use crate::io::{IoResult, in_file};
use crate::{ComplexData, Error};

/// Saves what PyTorch loads with `model.load_state_dict(safetensors.torch.load_file(path))`.
///
/// Complex parameters are written as by [`write_safetensors`](super::write_safetensors).
pub fn save_weights(module: &impl Module, path: impl AsRef<Path>) -> Result<(), Error> {
    let entry = |Slot { name, kind, tensor }| {
        let data = bridge::into_data(tensor)?;
        let entry = match kind {
            Kind::Complex => NamedData::Complex(ComplexData { interleaved: data }),
            Kind::Real if data.dtype().is_bool() => {
                NamedData::Real(data.try_cast(DType::Bool(BoolStore::U8))?)
            }
            Kind::Real => NamedData::Real(data),
        };
        Ok((name, entry))
    };
    let entries = in_file(path.as_ref(), || {
        slots(module).into_iter().map(entry).collect::<IoResult<Vec<_>>>()
    })?;
    write(path.as_ref(), &entries)
}
