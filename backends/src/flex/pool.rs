//! A caching allocator for results.
//!
//! The system's allocator gives large blocks back to the kernel, and faulting their pages in again takes
//! longer than most ops.

use std::cell::RefCell;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::table::host_memory::max_bytes;

/// What allocations are made of. Its alignment is that of `calloc`, whose large blocks take no pages
/// until they are written.
pub(super) type Word = u128;

/// Smaller blocks stay with their thread, which keeps the last few. The system's allocator would reuse
/// them too, but clearing one takes as long as a product of its elements.
const MIN_WORDS: usize = (64 << 10) / size_of::<Word>();

const MAX_SMALL_BLOCKS: usize = 8;

/// The most blocks that are kept while nothing uses them.
const MAX_IDLE_BLOCKS: usize = 256;

/// And their most words: 512 MiB, or a sixteenth of a smaller memory than that needs.
static MAX_IDLE_WORDS: LazyLock<usize> =
    LazyLock::new(|| (max_bytes() / 16).min(512 << 20) / size_of::<Word>());

static POOL: Mutex<Pool> = Mutex::new(Pool::new());

thread_local!(static SMALL: RefCell<Vec<Vec<Word>>> = const { RefCell::new(Vec::new()) });

/// Initialised memory with any contents, which returns to the pool when it is dropped.
pub(super) struct Allocation(Vec<Word>);

impl Allocation {
    /// Of at least this many `words`, or `None` if the system has no room.
    pub(super) fn new(words: usize) -> Option<Self> {
        let fresh = || bytemuck::try_zeroed_vec(words).ok();
        if words < MIN_WORDS {
            let kept = SMALL.try_with(|idle| take_fitting(&mut idle.borrow_mut(), words));
            return kept.ok().flatten().or_else(fresh).map(Self);
        }
        let evicted = {
            let mut pool = pool();
            if let Some(block) = pool.take(words) {
                return Some(Self(block));
            }
            pool.make_room(words)
        };
        drop(evicted);
        let block = fresh().or_else(|| {
            release_idle();
            fresh()
        })?;
        pool().count(words);
        Some(Self(on_huge_pages(block)))
    }

    #[inline]
    pub(super) fn words(&self) -> &[Word] {
        &self.0
    }

    #[inline]
    pub(super) fn words_mut(&mut self) -> &mut [Word] {
        &mut self.0
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let block = core::mem::take(&mut self.0);
        if block.len() >= MIN_WORDS {
            let evicted = pool().put(block, *MAX_IDLE_WORDS);
            return drop(evicted);
        }
        // It fails only while the thread ends, and the block is then freed.
        let _ = SMALL.try_with(|idle| {
            let mut idle = idle.borrow_mut();
            if idle.len() == MAX_SMALL_BLOCKS {
                idle.remove(0);
            }
            idle.push(block);
        });
    }
}

/// Gives the system all that nothing uses.
pub(super) fn release_idle() {
    let evicted = pool().evict_down_to(0);
    drop(evicted);
}

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The latest block that is at most an eighth too large. It is the likeliest to be in a cache.
fn take_fitting(idle: &mut Vec<Vec<Word>>, words: usize) -> Option<Vec<Word>> {
    let fits = |block: &Vec<Word>| (words..=words + words / 8).contains(&block.len());
    Some(idle.remove(idle.iter().rposition(fits)?))
}

/// Sizes count words. Evicted blocks are returned, to be freed outside the lock.
struct Pool {
    /// The block that was used last is at the end.
    idle: Vec<Vec<Word>>,
    in_use: usize,
    peak: usize,
}

impl Pool {
    const fn new() -> Self {
        Self { idle: Vec::new(), in_use: 0, peak: 0 }
    }

    fn take(&mut self, words: usize) -> Option<Vec<Word>> {
        let block = take_fitting(&mut self.idle, words)?;
        self.count(block.len());
        Some(block)
    }

    fn count(&mut self, words: usize) {
        self.in_use += words;
        self.peak = self.peak.max(self.in_use);
    }

    /// Keeps all blocks together, with a new one, within a quarter more than were ever in use at once.
    fn make_room(&mut self, words: usize) -> Vec<Vec<Word>> {
        let in_use = self.in_use.saturating_add(words);
        self.evict_down_to(self.peak.saturating_add(self.peak / 4).saturating_sub(in_use))
    }

    fn put(&mut self, block: Vec<Word>, max_idle: usize) -> Vec<Vec<Word>> {
        self.in_use -= block.len();
        if block.len() > max_idle {
            return vec![block];
        }
        self.idle.push(block);
        self.evict_down_to(max_idle)
    }

    fn evict_down_to(&mut self, words: usize) -> Vec<Vec<Word>> {
        let mut total = 0;
        let fits = |block: &&Vec<Word>| {
            total += block.len();
            total <= words
        };
        let kept = self.idle.iter().rev().take(MAX_IDLE_BLOCKS).take_while(fits).count();
        self.idle.drain(..self.idle.len() - kept).collect()
    }
}

/// Asks Linux to back a large vector with huge pages, as NumPy does, since faulting it in a small page
/// at a time takes longer than an FFT.
pub(super) fn on_huge_pages<E>(vector: Vec<E>) -> Vec<E> {
    #[cfg(target_os = "linux")]
    {
        const HUGE: usize = 2 << 20;
        let (start, bytes) = (vector.as_ptr().cast::<u8>(), vector.capacity() * size_of::<E>());
        if bytes >= 2 * HUGE {
            let skipped = start.align_offset(HUGE);
            let first = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the pages lie within the allocation, and this advice changes no contents.
            unsafe { libc::madvise(first, (bytes - skipped) / HUGE * HUGE, libc::MADV_HUGEPAGE) };
        }
    }
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pool in which blocks of these sizes were in use together, and are idle now.
    fn after(sizes: &[usize], max_idle: usize) -> Pool {
        let mut pool = Pool::new();
        sizes.iter().for_each(|&words| pool.count(words));
        sizes.iter().for_each(|&words| drop(pool.put(vec![0; words], max_idle)));
        pool
    }

    fn idle(pool: &Pool) -> Vec<usize> {
        pool.idle.iter().map(Vec::len).collect()
    }

    #[test]
    fn a_block_serves_only_a_size_near_its_own() {
        let mut pool = after(&[100, 900], 1000);
        assert_eq!(
            [101, 400, 800].map(|words| pool.take(words).map(|block| block.len())),
            [None, None, Some(900)]
        );
        assert_eq!((idle(&pool), pool.in_use), (vec![100], 900));
    }

    #[test]
    fn idle_blocks_stay_within_their_bounds() {
        assert_eq!(idle(&after(&[400, 500, 2000, 300], 1000)), [500, 300]);
        assert_eq!(after(&[1; 2 * MAX_IDLE_BLOCKS], 1000).idle.len(), MAX_IDLE_BLOCKS);
    }

    #[test]
    fn idle_blocks_hardly_raise_the_peak() {
        let mut pool = after(&[400, 400], 1000);
        pool.make_room(500);
        assert_eq!(idle(&pool), [400]);
        pool.make_room(900);
        assert_eq!(idle(&pool), [0; 0]);
    }
}
