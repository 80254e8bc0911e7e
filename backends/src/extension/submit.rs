//! Handing calls to the threads that launch them.
//!
//! The queues of Burn's fusion and of a CubeCL device each hand their tasks on only when they have 32, or when
//! something waits. That suits small calls, but leaves a GPU idle while several large ones wait.

use core::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use burn_core::backend::TensorMetadata;

/// A call that reads this many numbers keeps a GPU busy for about as long as the host takes to launch it.
pub(crate) const LARGE: usize = 1 << 19;

/// The threads of the queues spin, so on a host with no core to spare each flush costs a time slice. A call that
/// starts later than this has met that, or a compilation, which the upper bound discounts.
const LATE: RangeInclusive<Duration> = Duration::from_micros(500)..=Duration::from_millis(2);

/// Each such delay runs up a debt of so many times its length, which time pays off. Flushes pause above the limit.
const INTEREST: u32 = 10;
const DEBT_LIMIT: Duration = Duration::from_millis(30);

/// How long a thread polls for another before it sleeps. Waking it can take longer than a large kernel.
const POLLING: Duration = Duration::from_millis(1);

/// The numbers of the largest of the `tensors`.
pub(crate) fn numbers(tensors: &[impl TensorMetadata]) -> usize {
    tensors.iter().map(|tensor| tensor.shape().num_elements()).max().unwrap_or(0)
}

/// When a call was sent whose queue is flushed after it.
#[derive(Clone, Copy)]
pub(crate) struct Flushed(Instant);

impl Flushed {
    /// `None` if a call with these `inputs` may wait for others. A browser has no such threads, and no clock.
    pub(crate) fn of(inputs: &[impl TensorMetadata]) -> Option<Self> {
        let is_paused = || paid_off().is_some_and(|when| when > Instant::now() + DEBT_LIMIT);
        (!cfg!(target_family = "wasm") && numbers(inputs) >= LARGE && !is_paused())
            .then(|| Self(Instant::now()))
    }

    /// The queue's thread calls this when it comes to the call.
    pub(crate) fn arrive(self) {
        let (delay, now) = (self.0.elapsed(), Instant::now());
        if delay > *LATE.start() {
            let mut when = paid_off();
            *when =
                Some(when.map_or(now, |when| when.max(now)) + INTEREST * delay.min(*LATE.end()));
        }
    }
}

fn paid_off() -> MutexGuard<'static, Option<Instant>> {
    static WHEN: Mutex<Option<Instant>> = Mutex::new(None);
    WHEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `poll` gives, if it does so soon. A browser must not call it.
pub(crate) fn soon<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match poll() {
            None if start.elapsed() < POLLING => std::thread::yield_now(),
            found => return found,
        }
    }
}
