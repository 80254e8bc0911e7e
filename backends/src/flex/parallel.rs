//! Sharing tasks among rayon's threads. No result may depend on which thread takes which task.

use core::marker::PhantomData;
use core::ops::Range;
use std::collections::VecDeque;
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
/// Each thread starts on its own share of neighbouring tasks, whose memory the last op may have left in its
/// cache, and then steals from the ends of the others. The caller starts at once, where a parallel iterator
/// would put it to sleep until a worker has woken.
pub(super) fn for_each<T: Send, S>(
    mut tasks: impl ExactSizeIterator<Item = T>,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) + Sync,
) {
    let drain = |next: &mut dyn FnMut() -> Option<T>| {
        let mut own = None;
        while let Some(task) = next() {
            work(own.get_or_insert_with(&scratch), task);
        }
    };
    if tasks.len() <= 1 {
        return drain(&mut || tasks.next());
    }
    let threads = tasks.len().min(rayon::current_num_threads());
    let share = |left: usize| {
        let len = tasks.len().div_ceil(left);
        Mutex::new(tasks.by_ref().take(len).collect())
    };
    let shares: Vec<Mutex<VecDeque<T>>> = (1..=threads).rev().map(share).collect();
    let take = |thread: usize, ahead: usize| {
        let share = &shares[(thread + ahead) % threads];
        let mut share = share.lock().unwrap_or_else(PoisonError::into_inner);
        if ahead == 0 { share.pop_front() } else { share.pop_back() }
    };
    on_threads(threads, &|thread| {
        drain(&mut || (0..threads).find_map(|ahead| take(thread, ahead)))
    });
}

fn on_threads(count: usize, work: &(dyn Fn(usize) + Sync)) {
    rayon::in_place_scope(|scope| {
        (1..count).for_each(|thread| scope.spawn(move |_| work(thread)));
        work(0);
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
