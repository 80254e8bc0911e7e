//! A pass of the radix sort in which a cube takes a tile of entries, and its planes rank them by
//! ballots, as in Ashkiani and others' "GPU Multisplit". Reads are adjacent, and writes come in runs.

use cubecl::prelude::*;

use super::{Entry, key};
use crate::kernels::launch::grid::ballot;
use crate::plan::TEAM_CUBE;

/// The bits of a digit.
pub(super) const BITS: u32 = 7;
const RADIX: usize = 1 << BITS;

/// The entries of one unit, and of one cube.
const TURNS: usize = 16;
pub(super) const TILE: usize = TURNS * TEAM_CUBE;

#[cube]
fn digit(entry: Entry, shift: u32) -> usize {
    (key(entry) >> shift) as usize % RADIX
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn count_tiles(
    entries: &[Entry],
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
    for turn in 0..TURNS {
        digits.push(digit(entries[min(CUBE_POS * TILE + turn * TEAM_CUBE + unit, len - 1)], shift));
    }
    #[unroll]
    for turn in 0..TURNS {
        if CUBE_POS * TILE + turn * TEAM_CUBE + unit < len {
            seen[digits[turn]].fetch_add(1);
        }
    }
    sync_cube();
    if (unit < RADIX) & (CUBE_POS < tiles) {
        counts[unit * tiles + CUBE_POS] = seen[unit].load();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn move_tiles(
    entries: &[Entry],
    starts: &[u32],
    moved: &mut [Entry],
    len: usize,
    tiles: usize,
    shift: u32,
    #[comptime] size: usize,
) {
    let planes = comptime!(TEAM_CUBE / size);
    // For each plane and digit: first how many entries it has seen, and then where they go.
    let mut tally = Shared::<[u32]>::new_slice(comptime!(planes * RADIX));
    let unit = UNIT_POS as usize;
    #[unroll]
    for turn in 0..comptime!(planes * RADIX / TEAM_CUBE) {
        tally[turn * TEAM_CUBE + unit] = 0;
    }
    let row = unit / size * RADIX;
    let first = CUBE_POS * TILE + unit / size * size * TURNS + unit % size;
    let mut own = Sequence::<Entry>::new();
    #[unroll]
    for turn in 0..TURNS {
        own.push(entries[min(first + turn * size, len - 1)]);
    }
    sync_cube();

    // Units past the end come last in the tile, so what they count moves no entry.
    let mut ranks = Sequence::<u32>::new();
    #[unroll]
    for turn in 0..TURNS {
        let digit = digit(own[turn], shift);
        let mut peers = comptime!(u32::MAX >> (32 - size)).runtime();
        #[unroll]
        for bit in 0..comptime!(BITS as usize) {
            let is_set = (digit >> bit) & 1 == 1;
            peers &= ballot(is_set) ^ select(is_set, 0u32, u32::MAX);
        }
        let ahead = (peers & ((1u32 << UNIT_POS_PLANE) - 1)).count_ones();
        let earlier = tally[row + digit];
        sync_plane();
        if ahead == 0 {
            tally[row + digit] = earlier + peers.count_ones();
        }
        sync_plane();
        ranks.push(earlier + ahead);
    }
    sync_cube();

    if unit < RADIX {
        let mut next = starts[unit * tiles + min(CUBE_POS, tiles - 1)];
        #[unroll]
        for plane in 0..planes {
            let count = tally[plane * RADIX + unit];
            tally[plane * RADIX + unit] = next;
            next += count;
        }
    }
    sync_cube();
    #[unroll]
    for turn in 0..TURNS {
        if first + turn * size < len {
            moved[(tally[row + digit(own[turn], shift)] + ranks[turn]) as usize] = own[turn];
        }
    }
}
