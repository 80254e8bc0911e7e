//! A stable radix sort on the device, least significant digit first. Burn's sort uses the host.
//!
//! Each chunk's digits are counted, and then it is moved in order, in the same steps for any keys.
//! Here a unit takes a chunk, which any device can do. Where planes work, a cube takes a tile.

mod multisplit;
mod prefix_sum;

use cubecl::prelude::*;
use cubecl::server::Handle;

use self::prefix_sum::prefix_sum;
use super::launch::Grid;
use super::launch::grid::{Launch, bind, item};
use crate::plan::{TEAM_CUBE, Traversal};

/// A key and what travels with it.
pub(super) type Entry = Vector<u32, Const<2>>;

#[cube]
pub(super) fn entry(key: u32, payload: u32) -> Entry {
    let mut entry = Vector::<u32, Const<2>>::new(key);
    entry.insert(1usize, payload);
    entry
}

#[cube]
pub(super) fn key(entry: Entry) -> u32 {
    entry.extract(0usize)
}

#[cube]
pub(super) fn payload(entry: Entry) -> usize {
    entry.extract(1usize) as usize
}

/// How a pass divides the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Plan {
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
    let plan = Plan { radix, chunk, traversal: grid.traversal };
    let chunks = len.div_ceil(chunk);
    let counts = grid.scratch::<u32>(radix * chunks);
    let mut moved = grid.scratch::<[u32; 2]>(len);
    let units = if grid.plane.is_some() { chunks * TEAM_CUBE } else { chunks };
    let Launch { count, dim, address } = grid.plan(units, 2 * (len + chunk));
    for shift in (0..u32::BITS - largest.leading_zeros()).step_by(radix.ilog2() as usize) {
        /// Launches a kernel of this pass, whose last arguments follow its `buffers`.
        macro_rules! launch {
            ($($kernel:ident)::+, [$($buffer:ident),*] $(, $last:expr)?) => {
                $($kernel)::+::launch_unchecked(
                    grid.client, count.clone(), dim, address, $(bind(&$buffer),)*
                    len, chunks, shift $(, $last)?
                )
            };
        }
        // SAFETY: there is a count for each digit and chunk. They add up to `len`, so their prefix
        // sums send the entries to distinct places below it.
        unsafe {
            match grid.plane {
                Some(_) => launch!(multisplit::count_tiles, [entries, counts]),
                None => launch!(count_digits, [entries, counts], plan),
            }
            prefix_sum(grid, &counts, radix * chunks);
            match grid.plane {
                Some(size) => {
                    launch!(multisplit::move_tiles, [entries, counts, moved], size as usize);
                }
                None => launch!(move_entries, [entries, counts, moved], plan),
            }
        }
        core::mem::swap(&mut entries, &mut moved);
    }
    entries
}

#[cube]
fn digit(entry: Entry, shift: u32, #[comptime] plan: Plan) -> usize {
    (key(entry) >> shift) as usize % plan.radix
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn count_digits(
    entries: &[Entry],
    counts: &mut [u32],
    len: usize,
    chunks: usize,
    shift: u32,
    #[comptime] plan: Plan,
) {
    let own = item(plan.traversal);
    if own < chunks {
        let mut seen = Array::<u32>::new(plan.radix);
        for digit in 0..plan.radix {
            seen[digit] = 0;
        }
        for at in own * plan.chunk..min((own + 1) * plan.chunk, len) {
            seen[digit(entries[at], shift, plan)] += 1;
        }
        for digit in 0..plan.radix {
            counts[digit * chunks + own] = seen[digit];
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn move_entries(
    entries: &[Entry],
    starts: &[u32],
    moved: &mut [Entry],
    len: usize,
    chunks: usize,
    shift: u32,
    #[comptime] plan: Plan,
) {
    let own = item(plan.traversal);
    if own < chunks {
        let mut next = Array::<u32>::new(plan.radix);
        for digit in 0..plan.radix {
            next[digit] = starts[digit * chunks + own];
        }
        for at in own * plan.chunk..min((own + 1) * plan.chunk, len) {
            let entry = entries[at];
            let digit = digit(entry, shift, plan);
            let place = next[digit];
            moved[place as usize] = entry;
            next[digit] = place + 1;
        }
    }
}
