//! Sharing a tensor with other threads while an op on it is queued.

use burn_core::backend::TensorMetadata;

/// Keeps a shared tensor alive while an op on it is queued. One that is not shared stays free to be
/// written over.
///
/// Burn's fusion and router let go of an input before they queue its op. If another thread drops the
/// last clone in between, the tensor is freed first, and the op finds none.
#[must_use = "the clone must outlive the op"]
pub fn hold<T: TensorMetadata>(tensor: &T) -> Option<T> {
    (!tensor.can_mut()).then(|| tensor.clone())
}
