//! What the sort moves.

use cubecl::prelude::*;

/// A key and its payload.
pub(crate) type SortEntry = Vector<u32, Const<2>>;

#[cube]
pub(crate) fn entry(key: u32, payload: u32) -> SortEntry {
    let mut entry = Vector::<u32, Const<2>>::new(key);
    entry.insert(1usize, payload);
    entry
}

#[cube]
pub(crate) fn key(entry: SortEntry) -> u32 {
    entry.extract(0usize)
}

#[cube]
pub(crate) fn payload(entry: SortEntry) -> usize {
    entry.extract(1usize) as usize
}

#[cube]
pub(super) fn digit(entry: SortEntry, shift: u32, #[comptime] radix: usize) -> usize {
    (key(entry) >> shift) as usize % radix
}

/// Runs of entries that lie one after another, and are each sorted alone. They have from 1 to `u32::MAX`
/// entries in all.
#[derive(Clone, Copy)]
pub(crate) struct Segments {
    pub(crate) count: usize,
    pub(crate) len: usize,
}

impl Segments {
    pub(super) fn entries(self) -> usize {
        self.count * self.len
    }
}
