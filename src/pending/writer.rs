//! Handing a tensor from one thread's stream to another's.
//!
//! CubeCL makes a reader wait only for the allocation of a buffer. A write that comes after another
//! wait for the same stream, or over an older buffer, may still be under way.

use std::sync::{Mutex, MutexGuard, PoisonError};

use burn_core::tensor::{Device, StreamId};

/// The stream that may still be writing a tensor.
#[derive(Debug)]
pub(super) struct Writer(Mutex<Option<StreamId>>);

impl Writer {
    pub(super) fn current() -> Self {
        Self(Mutex::new(Some(StreamId::current())))
    }

    /// The current stream has queued a new write.
    pub(super) fn claim(&self) {
        *self.stream() = Some(StreamId::current());
    }

    /// The first other stream to come waits for the write, on the host, and so for all the rest.
    pub(super) fn wait(&self, device: &Device) {
        let mut stream = self.stream();
        if let Some(other) = stream.take_if(|&mut writer| writer != StreamId::current()) {
            argand_backends::note_sharing();
            // A failure stays with the buffers that it left unwritten, and reading them reports it.
            let _ = other.executes(|| device.sync());
        }
    }

    fn stream(&self) -> MutexGuard<'_, Option<StreamId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
