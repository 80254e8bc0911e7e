//! Writing arrays and weights.

pub(super) mod columns;
mod npy;
mod npz;
mod safetensors;
mod weights;

pub use self::safetensors::write_safetensors;
pub use npy::{write_npy, write_npy_real};
pub use npz::{NpzWriter, write_npz, write_npz_compressed};
pub use weights::save_weights;
