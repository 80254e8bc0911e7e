//! A stable radix sort on the device, least significant digit first. Burn's sort uses the host.
//!
//! A pass takes a histogram of each chunk's digits, scans those, and scatters the chunk in order.
//! Here a unit takes a chunk, which any device can do. Where planes work, a cube takes a tile.

mod multisplit;
mod prefix_sum;

use cubecl::prelude::*;
use cubecl::server::Handle;

use self::multisplit::{count_tiles, move_tiles};
use self::prefix_sum::prefix_sum;
use super::launch::{Grid, bind, item};
use crate::kernels::launch::launch;
use crate::plan::{CUBE_UNITS, Traversal};

/// A key and its payload.
pub(super) type SortEntry = Vector<u32, Const<2>>;

#[cube]
pub(super) fn entry(key: u32, payload: u32) -> SortEntry {
    let mut entry = Vector::<u32, Const<2>>::new(key);
    entry.insert(1usize, payload);
    entry
}

#[cube]
pub(super) fn key(entry: SortEntry) -> u32 {
    entry.extract(0usize)
}

#[cube]
pub(super) fn payload(entry: SortEntry) -> usize {
    entry.extract(1usize) as usize
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SortConfig {
    radix: usize,
    chunk: usize,
    traversal: Traversal,
}

/// Sorts `len` entries by their keys, none of which is above `largest`.
///
/// # Safety
///
/// `entries` must hold that many.
pub(super) unsafe fn sort(grid: Grid, mut entries: Handle, len: usize, largest: u32) -> Handle {
    let (radix, chunk) = match grid.plane {
        Some(_) => (1 << multisplit::BITS, multisplit::TILE),
        None => grid.per_traversal((16, 32), (256, 16384)),
    };
    let config = SortConfig { radix, chunk, traversal: grid.traversal };
    let chunks = len.div_ceil(chunk);
    let counts = grid.scratch::<u32>(radix * chunks);
    let mut moved = grid.scratch::<[u32; 2]>(len);
    let units = if grid.plane.is_some() { chunks * CUBE_UNITS } else { chunks };
    let dims = grid.dims(units, 2 * (len + chunk));
    for shift in (0..u32::BITS - largest.leading_zeros()).step_by(radix.ilog2() as usize) {
        let [from, starts] = [&entries, &counts].map(|buffer| || bind(buffer));
        // SAFETY: there is a count for each digit and chunk. They add up to `len`, so their prefix
        // sums send the entries to distinct places below it.
        unsafe {
            match grid.plane {
                Some(_) => launch!(grid, dims => count_tiles(from(), starts(), len, chunks, shift)),
                None => {
                    launch!(grid, dims => count_digits(
                        from(), starts(), len, chunks, shift, config,
                    ))
                }
            }
            prefix_sum(grid, &counts, radix * chunks);
            let to = bind(&moved);
            match grid.plane.map(|size| size as usize) {
                Some(size) => {
                    launch!(grid, dims => move_tiles(
                        from(), starts(), to, len, chunks, shift, size,
                    ))
                }
                None => launch!(grid, dims => move_entries(
                    from(), starts(), to, len, chunks, shift, config,
                )),
            }
        }
        core::mem::swap(&mut entries, &mut moved);
    }
    entries
}

#[cube]
fn digit(entry: SortEntry, shift: u32, #[comptime] config: SortConfig) -> usize {
    (key(entry) >> shift) as usize % config.radix
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn count_digits(
    entries: &[SortEntry],
    counts: &mut [u32],
    len: usize,
    chunks: usize,
    shift: u32,
    #[comptime] config: SortConfig,
) {
    let own = item(config.traversal);
    if own < chunks {
        let mut seen = Array::<u32>::new(config.radix);
        for digit in 0..config.radix {
            seen[digit] = 0;
        }
        for at in own * config.chunk..min((own + 1) * config.chunk, len) {
            seen[digit(entries[at], shift, config)] += 1;
        }
        for digit in 0..config.radix {
            counts[digit * chunks + own] = seen[digit];
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn move_entries(
    entries: &[SortEntry],
    starts: &[u32],
    moved: &mut [SortEntry],
    len: usize,
    chunks: usize,
    shift: u32,
    #[comptime] config: SortConfig,
) {
    let own = item(config.traversal);
    if own < chunks {
        let mut next = Array::<u32>::new(config.radix);
        for digit in 0..config.radix {
            next[digit] = starts[digit * chunks + own];
        }
        for at in own * config.chunk..min((own + 1) * config.chunk, len) {
            let entry = entries[at];
            let digit = digit(entry, shift, config);
            let place = next[digit];
            moved[place as usize] = entry;
            next[digit] = place + 1;
        }
    }
}
