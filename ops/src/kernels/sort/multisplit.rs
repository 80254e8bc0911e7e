//! A pass of the radix sort in which a cube takes a tile of entries, and its planes rank them by
//! ballots, as in Ashkiani and others' "GPU Multisplit". Reads coalesce, and writes come in runs.

use cubecl::prelude::*;

use super::{SortEntry, key};
use crate::kernels::launch::ballot;
use crate::plan::CUBE_UNITS;

/// The bits of a digit.
pub(super) const BITS: u32 = 7;
const RADIX: usize = 1 << BITS;

/// The entries of one unit, and of one cube.
const ITEMS_PER_UNIT: usize = 16;
pub(super) const TILE: usize = ITEMS_PER_UNIT * CUBE_UNITS;

#[cube]
fn digit(entry: SortEntry, shift: u32) -> usize {
    (key(entry) >> shift) as usize % RADIX
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn count_tiles(
    entries: &[SortEntry],
    counts: &mut [u32],
    len: usize,
    tiles: usize,
    shift: u32,
) {
    let seen = Shared::<[Atomic<u32>]>::new_slice(RADIX);
    let unit = UNIT_POS as usize;
    if unit < RADIX {
        seen[unit].store(0);
    }
    sync_cube();
    let mut digits = Sequence::<usize>::new();
    #[unroll]
    for iter in 0..ITEMS_PER_UNIT {
        digits
            .push(digit(entries[min(CUBE_POS * TILE + iter * CUBE_UNITS + unit, len - 1)], shift));
    }
    #[unroll]
    for iter in 0..ITEMS_PER_UNIT {
        if CUBE_POS * TILE + iter * CUBE_UNITS + unit < len {
            seen[digits[iter]].fetch_add(1);
        }
    }
    sync_cube();
    if (unit < RADIX) & (CUBE_POS < tiles) {
        counts[unit * tiles + CUBE_POS] = seen[unit].load();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn move_tiles(
    entries: &[SortEntry],
    starts: &[u32],
    moved: &mut [SortEntry],
    len: usize,
    tiles: usize,
    shift: u32,
    #[comptime] size: usize,
) {
    let planes = comptime!(CUBE_UNITS / size);
    // For each plane and digit: first how many entries it has seen, and then where they go.
    let mut offsets = Shared::<[u32]>::new_slice(comptime!(planes * RADIX));
    let unit = UNIT_POS as usize;
    #[unroll]
    for iter in 0..comptime!(planes * RADIX / CUBE_UNITS) {
        offsets[iter * CUBE_UNITS + unit] = 0;
    }
    let row = unit / size * RADIX;
    let first = CUBE_POS * TILE + unit / size * size * ITEMS_PER_UNIT + unit % size;
    let mut own = Sequence::<SortEntry>::new();
    #[unroll]
    for iter in 0..ITEMS_PER_UNIT {
        own.push(entries[min(first + iter * size, len - 1)]);
    }
    sync_cube();

    // Units past the end come last in the tile, so what they count moves no entry.
    let mut ranks = Sequence::<u32>::new();
    #[unroll]
    for iter in 0..ITEMS_PER_UNIT {
        let digit = digit(own[iter], shift);
        let mut peers = comptime!(u32::MAX >> (32 - size)).runtime();
        #[unroll]
        for bit in 0..comptime!(BITS as usize) {
            let is_set = (digit >> bit) & 1 == 1;
            peers &= ballot(is_set) ^ select(is_set, 0u32, u32::MAX);
        }
        let ahead = (peers & ((1u32 << UNIT_POS_PLANE) - 1)).count_ones();
        let earlier = offsets[row + digit];
        sync_plane();
        if ahead == 0 {
            offsets[row + digit] = earlier + peers.count_ones();
        }
        sync_plane();
        ranks.push(earlier + ahead);
    }
    sync_cube();

    if unit < RADIX {
        let mut next = starts[unit * tiles + min(CUBE_POS, tiles - 1)];
        #[unroll]
        for plane in 0..planes {
            let count = offsets[plane * RADIX + unit];
            offsets[plane * RADIX + unit] = next;
            next += count;
        }
    }
    sync_cube();
    #[unroll]
    for iter in 0..ITEMS_PER_UNIT {
        if first + iter * size < len {
            moved[(offsets[row + digit(own[iter], shift)] + ranks[iter]) as usize] = own[iter];
        }
    }
}
