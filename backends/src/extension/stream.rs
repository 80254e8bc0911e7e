//! One CubeCL stream for all threads.
//!
//! By default each thread has a stream, which waits for the allocation of another's buffer but not for
//! later reads or writes of it. Whatever is written in place, as every optimizer's result is, can then be
//! read stale, or be written over before it is read. With `max_streams = 1` a device runs its work in the
//! order of submission.
//!
//! A device reads that setting when it opens, which any Burn op may do, so it is made before `main`.
//! `StreamPolicy::Single` could be set later, but it also merges the threads' fusion queues. There, any
//! two threads that share a real tensor would meet the race that [`crate::hold`] guards against.

use std::sync::Arc;

use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

#[ctor::ctor(unsafe)]
fn configure_before_main() {
    // This is sound before `main`: it reads files and the environment, and takes a lock, but starts no
    // thread and relies on no other constructor.
    configure_cubecl(|_config| {
        #[cfg(feature = "kernel-cache")]
        super::kernel_cache::enable_by_default(_config);
    });
}

/// Edits CubeCL's configuration, which starts as its files and environment variables give it. Call it
/// before the first use of a device.
///
/// It stands in for `CubeClRuntimeConfig::set`, which panics in a program that links this crate: the
/// configuration is loaded before `main`, to give all threads one stream. That setting cannot be changed.
pub fn configure_cubecl(edit: impl FnOnce(&mut CubeClRuntimeConfig)) {
    let mut config = CubeClRuntimeConfig::clone(&CubeClRuntimeConfig::get());
    edit(&mut config);
    config.streaming.max_streams = 1;
    let mut current = CubeClRuntimeConfig::storage().lock();
    current.insert(Arc::new(config)).on_loaded();
}
