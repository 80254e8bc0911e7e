//! What it takes for threads to share complex tensors.

use std::sync::atomic::{AtomicBool, Ordering};

use burn_core::backend::TensorMetadata;

static IS_SHARING: AtomicBool = AtomicBool::new(false);

/// Says that a tensor is about to be read on another stream than its writer's.
pub fn note_sharing() {
    IS_SHARING.store(true, Ordering::SeqCst);
}

/// Keeps a shared tensor alive while an op on it is queued. One that is not shared stays free to be
/// written over.
///
/// Burn's fusion and router let go of an input before they queue its op. If another thread drops the
/// last clone in between, the tensor is freed first, and the op finds none.
#[must_use = "the clone must outlive the op"]
pub fn hold<T: TensorMetadata>(tensor: &T) -> Option<T> {
    (!tensor.can_mut()).then(|| tensor.clone())
}

#[cfg(feature = "cube")]
pub(crate) fn is_sharing() -> bool {
    IS_SHARING.load(Ordering::SeqCst)
}
