//! What travels to a server: MessagePack in the scalars of a custom operation, which can carry nothing else.

use core::any::Any;

use burn_core::backend::RemoteDevice;
use burn_ir::{CustomOpIr, ScalarIr};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The operation that gives a device's profile, as bytes in a tensor of this many `i32`.
pub(crate) const PROFILE_ID: &str = concat!("burn-argand ", env!("CARGO_PKG_VERSION"), " profile");
pub(crate) const PROFILE_WORDS: usize = 256;

/// The most words of a call for each output, and how deeply they may nest. The library stays far below both.
const MAX_WORDS: usize = 1 << 14;
const MAX_DEPTH: usize = 64;

/// MessagePack, which knows where it ends, so padding may follow.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("plain data can be written")
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut reader).map_err(|cause| format!("it cannot be decoded: {cause}"))
}

/// The operation with `call` in its scalars.
pub(crate) fn encoded(call: &impl Serialize, ir: CustomOpIr) -> CustomOpIr {
    let mut bytes = to_bytes(call);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    CustomOpIr { scalars: words.map(ScalarIr::UInt).collect(), ..ir }
}

pub(crate) fn is_remote(device: &dyn Any) -> bool {
    device.is::<RemoteDevice>()
}

/// [`encoded`], if `device` is a remote one.
pub(crate) fn encoded_for(device: &dyn Any, call: &impl Serialize, ir: CustomOpIr) -> CustomOpIr {
    if is_remote(device) { encoded(call, ir) } else { ir }
}

pub(crate) fn decode<T: DeserializeOwned>(ir: &CustomOpIr) -> Result<T, String> {
    let (scalars, most) = (&ir.scalars, MAX_WORDS * ir.outputs.len().max(1));
    argand_ops::require!(scalars.len() <= most, "it has more than {most} scalars");
    let word = |scalar: &ScalarIr| match scalar {
        ScalarIr::UInt(word) => Ok(word.to_le_bytes()),
        other => Err(format!("its scalar {other:?} is no unsigned integer")),
    };
    from_bytes(scalars.iter().map(word).collect::<Result<Vec<_>, _>>()?.as_flattened())
}
