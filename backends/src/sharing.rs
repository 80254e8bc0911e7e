//! Whether the threads of this program share complex tensors.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_SHARING: AtomicBool = AtomicBool::new(false);

/// Says that a tensor is about to be read on another stream than its writer's.
pub fn note_sharing() {
    IS_SHARING.store(true, Ordering::SeqCst);
}

#[cfg(feature = "cube")]
pub(crate) fn is_sharing() -> bool {
    IS_SHARING.load(Ordering::SeqCst)
}
