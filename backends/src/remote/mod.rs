//! The primitives on Burn's remote backend. A call travels in the scalars of
//! a custom operation, since those are all that one can carry.

mod client;
mod server;

use burn_ir::ScalarIr;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use client::{encode_for, profile_of};
pub use server::{ServerBackend, register_ops};

/// The operation that gives a device's profile, as bytes in a tensor of so many `i32`.
const PROFILE_ID: &str = concat!("burn-argand ", env!("CARGO_PKG_VERSION"), " profile");
const PROFILE_WORDS: usize = 256;

/// The most words of a call, and how deeply they may nest. The library's own stay far below both.
const MAX_WORDS: usize = 1 << 14;
const MAX_DEPTH: usize = 64;

/// MessagePack, which knows where it ends, so padding may follow.
fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("plain data can be written")
}

fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut reader).map_err(|cause| format!("it cannot be decoded: {cause}"))
}

fn encode(value: &impl Serialize) -> Vec<ScalarIr> {
    let mut bytes = to_bytes(value);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes.as_chunks().0.iter().map(|&word| ScalarIr::UInt(u64::from_le_bytes(word))).collect()
}

fn decode<T: DeserializeOwned>(scalars: &[ScalarIr]) -> Result<T, String> {
    argand_ops::require!(scalars.len() <= MAX_WORDS, "it has more than {MAX_WORDS} scalars");
    let word = |scalar: &ScalarIr| match scalar {
        ScalarIr::UInt(word) => Ok(word.to_le_bytes()),
        other => Err(format!("its scalar {other:?} is no unsigned integer")),
    };
    from_bytes(scalars.iter().map(word).collect::<Result<Vec<_>, _>>()?.as_flattened())
}
