//! Sharing tasks among rayon's threads. No result may depend on which thread takes which task.

use core::marker::PhantomData;
use core::ops::Range;
use std::sync::{Mutex, PoisonError};

/// How many elements of light work make a task. It takes about as long as waking a thread.
pub(super) const TASK: usize = 1 << 15;

/// `0..len` in pieces of `step`.
pub(super) fn ranges(
    len: usize,
    step: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

/// Runs `work` on each task, with the `scratch` of the thread that takes it.
///
/// The caller starts at once, where a parallel iterator would put it to sleep until a worker has woken.
pub(super) fn for_each<T, S>(
    tasks: impl ExactSizeIterator<Item = T> + Send,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) + Sync,
) {
    let count = tasks.len();
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    on_threads(count, &|| {
        let mut own = None;
        while let Some(task) = next() {
            work(own.get_or_insert_with(&scratch), task);
        }
    });
}

fn on_threads(most: usize, work: &(dyn Fn() + Sync)) {
    if most <= 1 {
        return work();
    }
    rayon::in_place_scope(|scope| {
        (1..most.min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// A slice that several threads write. Their pieces interleave, so it cannot be split among them.
#[derive(Clone, Copy)]
pub(super) struct SharedSlice<'a, E> {
    all: *mut [E],
    borrow: PhantomData<&'a mut [E]>,
}

// SAFETY: elements are reached only through `piece`, whose callers keep out of each other's way.
unsafe impl<E: Send> Sync for SharedSlice<'_, E> {}

impl<'a, E> SharedSlice<'a, E> {
    pub(super) fn new(all: &'a mut [E]) -> Self {
        Self { all, borrow: PhantomData }
    }

    /// The `len` elements from `start` on.
    ///
    /// # Safety
    ///
    /// No other piece may overlap this one while it is used.
    #[inline(always)]
    pub(super) unsafe fn piece(self, start: usize, len: usize) -> &'a mut [E] {
        assert!(start <= self.all.len() && len <= self.all.len() - start);
        // SAFETY: it lies within the borrowed slice, and the caller vouches that it is alone.
        unsafe { core::slice::from_raw_parts_mut(self.all.cast::<E>().add(start), len) }
    }
}
