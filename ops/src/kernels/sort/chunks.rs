//! The radix sort in which a unit takes a chunk of entries, as any device can.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::entries::{Segments, SortEntry, digit};
use super::prefix_sum::prefix_sum;
use crate::kernels::launch::{Grid, bind, item, launch};
use crate::plan::Traversal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Chunking {
    radix: usize,
    chunk: usize,
    traversal: Traversal,
}

/// # Safety
///
/// `entries` must hold the segments.
pub(super) unsafe fn sort(
    grid: Grid,
    mut entries: Handle,
    segments: Segments,
    bits: u32,
) -> Handle {
    let Segments { count, len } = segments;
    // A histogram should be smaller than its chunk.
    let (radix, chunk): (usize, _) =
        grid.per_traversal((16, 32), (if len < 512 { 16 } else { 256 }, 16384));
    let config = Chunking { radix, chunk, traversal: grid.traversal };
    let chunks = len.div_ceil(chunk);
    let all = count * chunks;
    let counts = grid.scratch::<u32>(all * radix);
    let mut moved = grid.scratch::<[u32; 2]>(segments.entries());
    let dims = grid.dims(all, 2 * (segments.entries() + chunk));
    for shift in (0..bits).step_by(radix.ilog2() as usize) {
        // SAFETY: there is a count for each chunk and digit. Those of a segment add up to `len`, so
        // their prefix sums send its entries to distinct places within it.
        unsafe {
            launch!(grid, dims => count_digits(bind(&entries), bind(&counts), len, all, shift, config));
            let totals = prefix_sum(grid, &counts, [count, chunks, radix]);
            launch!(grid, dims => move_entries(
                bind(&entries), bind(&counts), bind(&totals), bind(&moved), len, all, shift, config,
            ));
        }
        core::mem::swap(&mut entries, &mut moved);
    }
    entries
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn count_digits(
    entries: &[SortEntry],
    counts: &mut [u32],
    len: usize,
    all: usize,
    shift: u32,
    #[comptime] config: Chunking,
) {
    let (own, chunks) = (item(config.traversal), len.div_ceil(config.chunk));
    if own < all {
        let (segment, first) = (own / chunks, own % chunks * config.chunk);
        let mut seen = Array::<u32>::new(config.radix);
        for digit in 0..config.radix {
            seen[digit] = 0;
        }
        for at in first..min(first + config.chunk, len) {
            seen[digit(entries[segment * len + at], shift, config.radix)] += 1;
        }
        for digit in 0..config.radix {
            counts[own * config.radix + digit] = seen[digit];
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn move_entries(
    entries: &[SortEntry],
    earlier: &[u32],
    totals: &[u32],
    moved: &mut [SortEntry],
    len: usize,
    all: usize,
    shift: u32,
    #[comptime] config: Chunking,
) {
    let (own, chunks) = (item(config.traversal), len.div_ceil(config.chunk));
    if own < all {
        let (segment, first) = (own / chunks, own % chunks * config.chunk);
        let mut next = Array::<u32>::new(config.radix);
        let mut smaller = 0u32;
        for digit in 0..config.radix {
            next[digit] = smaller + earlier[own * config.radix + digit];
            smaller += totals[segment * config.radix + digit];
        }
        for at in first..min(first + config.chunk, len) {
            let entry = entries[segment * len + at];
            let digit = digit(entry, shift, config.radix);
            let place = next[digit];
            moved[segment * len + place as usize] = entry;
            next[digit] = place + 1;
        }
    }
}
