//! Keeping the FFT plans that were used last, within a bound.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

/// The most plans of a backend, and the most memory that their tables take.
const MAX_PLANS: usize = 256;
const MAX_BYTES: usize = 256 << 20;

/// Values with their sizes. One that is larger than the bound is not kept.
pub(crate) struct Cache<K, V>(Mutex<LruCache<K, (V, usize)>>);

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }

    /// `make` gives a value and, unless it must not be kept, its size in bytes. Other threads do not
    /// wait for it.
    pub(crate) fn get(&self, key: K, make: impl FnOnce() -> (V, Option<usize>)) -> V {
        if let Some((value, _)) = self.entries().get(&key) {
            return value.clone();
        }
        let (value, bytes) = make();
        if let Some(bytes @ ..=MAX_BYTES) = bytes {
            let mut entries = self.entries();
            entries.put(key, (value.clone(), bytes));
            while entries.len() > MAX_PLANS
                || entries.iter().map(|(_, (_, bytes))| bytes).sum::<usize>() > MAX_BYTES
            {
                entries.pop_lru();
            }
        }
        value
    }

    fn entries(&self) -> MutexGuard<'_, LruCache<K, (V, usize)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `key` had to be made.
    fn misses(cache: &Cache<usize, ()>, key: usize, bytes: impl Into<Option<usize>>) -> bool {
        let mut was_made = false;
        cache.get(key, || {
            was_made = true;
            ((), bytes.into())
        });
        was_made
    }

    #[test]
    fn the_plan_unused_for_longest_makes_room() {
        let cache = Cache::new();
        assert!((0..MAX_PLANS).all(|key| misses(&cache, key, 1)));
        assert!(!misses(&cache, 0, 1));
        assert!(misses(&cache, MAX_PLANS, 1));
        assert!(!misses(&cache, 0, 1));
        assert!(misses(&cache, 1, 1));
        assert_eq!(cache.entries().len(), MAX_PLANS);
    }

    #[test]
    fn a_plan_that_failed_is_made_again() {
        let cache = Cache::new();
        assert!(misses(&cache, 0, None) && misses(&cache, 0, 1) && !misses(&cache, 0, 1));
    }

    #[test]
    fn large_tables_stay_within_the_bound() {
        let cache = Cache::new();
        assert!((0..3).all(|key| misses(&cache, key, MAX_BYTES / 2)));
        assert!(misses(&cache, 3, MAX_BYTES + 1));
        assert_eq!(cache.entries().iter().map(|(&key, _)| key).collect::<Vec<_>>(), [2, 1]);
    }
}
