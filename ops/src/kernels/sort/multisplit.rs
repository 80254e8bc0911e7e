//! The radix sort in which a cube takes a tile of entries, and its planes rank them by ballots, as in
//! Ashkiani and others' "GPU Multisplit".
//!
//! A tile is put in order in shared memory, so that its writes come in runs. A segment that fits one tile
//! stays there for all passes.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::entries::{Segments, SortEntry, digit, entry};
use super::prefix_sum::{chunk_len, prefix_sum, sum_within_chunks};
use crate::kernels::launch::{Grid, ballot, bind, launch};
use crate::plan::CUBE_UNITS;

/// Each unit looks after the count of one digit.
const RADIX: usize = CUBE_UNITS;
const BITS: u32 = RADIX.ilog2();

/// The most entries of one unit, and of one cube.
const ITEMS: usize = 16;
const TILE: usize = ITEMS * CUBE_UNITS;

/// The units of a plane, and the entries of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TileShape {
    plane: usize,
    items: usize,
}

/// # Safety
///
/// `entries` must hold the segments.
pub(super) unsafe fn sort(
    grid: Grid,
    mut entries: Handle,
    segments: Segments,
    bits: u32,
    plane: usize,
) -> Handle {
    let Segments { count, len } = segments;
    let shape = TileShape { plane, items: len.div_ceil(CUBE_UNITS).next_power_of_two().min(ITEMS) };
    let tiles = len.div_ceil(TILE);
    let all = count * tiles;
    let dims = grid.dims(all * CUBE_UNITS, 2 * (segments.entries() + TILE));
    if tiles == 1 {
        // SAFETY: a cube reads and writes only its own segment.
        unsafe {
            launch!(grid, dims => sort_tiles(bind(&entries), len, all, bits.div_ceil(BITS), shape))
        };
        return entries;
    }
    let (counts, chunk) = (grid.scratch::<u32>(all * RADIX), chunk_len(grid));
    let mut moved = grid.scratch::<[u32; 2]>(segments.entries());
    for shift in (0..bits).step_by(BITS as usize) {
        // SAFETY: there is a count for each tile and digit. Those of a segment add up to `len`, so their
        // prefix sums send its entries to distinct places within it.
        unsafe {
            launch!(grid, dims => count_tiles(bind(&entries), bind(&counts), len, all, shift));
            let sums = sum_within_chunks(grid, &counts, [count, tiles, RADIX]);
            let totals = prefix_sum(grid, &sums, [count, tiles.div_ceil(chunk), RADIX]);
            launch!(grid, dims => move_tiles(
                bind(&entries), bind(&counts), bind(&sums), bind(&totals), bind(&moved), len, all, shift, chunk,
                shape,
            ));
        }
        core::mem::swap(&mut entries, &mut moved);
    }
    entries
}

/// The entries of this cube. One that is past `all` tiles has none.
#[derive(CubeType)]
struct Tile {
    number: usize,
    segment: usize,
    first: usize,
    len: usize,
}

#[cube]
impl Tile {
    fn of_cube(segment_len: usize, all: usize, #[comptime] is_reversed: bool) -> Tile {
        let (cube, tiles) = (min(CUBE_POS, all - 1), segment_len.div_ceil(TILE));
        let number = if comptime!(is_reversed) { all - 1 - cube } else { cube };
        let (segment, skipped) = (number / tiles, number % tiles * TILE);
        let len = select(CUBE_POS < all, min(segment_len - skipped, TILE), 0);
        Tile { number, segment, first: segment * segment_len + skipped, len }
    }

    /// Past the end it gives the greatest key, which therefore stays there.
    fn read(&self, entries: &[SortEntry], at: usize) -> SortEntry {
        let mut found = entry(u32::MAX, 0u32);
        if at < self.len {
            found = entries[self.first + at];
        }
        found
    }
}

/// The place in its tile of one of this unit's entries. Each plane takes a run of them.
#[cube]
fn place(#[comptime] item: usize, #[comptime] shape: TileShape) -> usize {
    let unit = UNIT_POS as usize;
    (unit / shape.plane * shape.items + item) * shape.plane + unit % shape.plane
}

/// A cube's shared memory.
#[derive(CubeType)]
struct Multisplit {
    entries: Shared<[SortEntry]>,
    /// For each plane and digit: first how many entries it has seen, and then where they go.
    offsets: Shared<[u32]>,
    plane_sums: Shared<[u32]>,
    #[cube(comptime)]
    shape: TileShape,
}

#[cube]
impl Multisplit {
    fn new(#[comptime] shape: TileShape) -> Multisplit {
        let planes = comptime!(CUBE_UNITS / shape.plane);
        Multisplit {
            entries: Shared::<[SortEntry]>::new_slice(comptime!(shape.items * CUBE_UNITS)),
            offsets: Shared::<[u32]>::new_slice(comptime!(planes * RADIX)),
            plane_sums: Shared::<[u32]>::new_slice(planes),
            shape,
        }
    }

    /// The sum of the values of the units before this one. A barrier must come before the next call.
    fn exclusive_sum(&mut self, value: u32) -> u32 {
        let size = comptime!(self.shape.plane);
        let (plane, lane) = (UNIT_POS as usize / size, UNIT_POS_PLANE);
        let mut sum = value;
        #[unroll]
        for step in 0..comptime!(size.ilog2()) {
            let distance = comptime!(1u32 << step);
            sum +=
                select(lane >= distance, plane_shuffle(sum, max(lane, distance) - distance), 0u32);
        }
        if lane as usize == size - 1 {
            self.plane_sums[plane] = sum;
        }
        sync_cube();
        #[unroll]
        for other in 0..comptime!(CUBE_UNITS / size) {
            sum += select(other < plane, self.plane_sums[other], 0u32);
        }
        sum - value
    }

    /// Stores the units' `own` entries in the order of one digit. Unit `d` learns where the digit `d` starts.
    fn partition(&mut self, own: &Sequence<SortEntry>, shift: u32) -> u32 {
        let (unit, size) = (UNIT_POS as usize, comptime!(self.shape.plane));
        let (row, planes) = (unit / size * RADIX, comptime!(CUBE_UNITS / size));
        #[unroll]
        for plane in 0..planes {
            self.offsets[plane * RADIX + unit] = 0;
        }
        sync_cube();

        let mut ranks = Sequence::<u32>::new();
        #[unroll]
        for item in 0..own.len() {
            let digit = digit(own[item], shift, RADIX);
            let mut peers = comptime!(u32::MAX >> (32 - size)).runtime();
            #[unroll]
            for bit in 0..comptime!(BITS as usize) {
                let is_set = (digit >> bit) & 1 == 1;
                peers &= ballot(is_set) ^ select(is_set, 0u32, u32::MAX);
            }
            let ahead = (peers & ((1u32 << UNIT_POS_PLANE) - 1)).count_ones();
            let earlier = self.offsets[row + digit];
            sync_plane();
            if ahead == 0 {
                self.offsets[row + digit] = earlier + peers.count_ones();
            }
            sync_plane();
            ranks.push(earlier + ahead);
        }
        sync_cube();

        let mut total = 0u32;
        #[unroll]
        for plane in 0..planes {
            total += self.offsets[plane * RADIX + unit];
        }
        let start = self.exclusive_sum(total);
        let mut next = start;
        #[unroll]
        for plane in 0..planes {
            let count = self.offsets[plane * RADIX + unit];
            self.offsets[plane * RADIX + unit] = next;
            next += count;
        }
        sync_cube();

        #[unroll]
        for item in 0..own.len() {
            let to = self.offsets[row + digit(own[item], shift, RADIX)] + ranks[item];
            self.entries[to as usize] = own[item];
        }
        sync_cube();
        start
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn sort_tiles(
    entries: &mut [SortEntry],
    len: usize,
    all: usize,
    passes: u32,
    #[comptime] shape: TileShape,
) {
    let tile = Tile::of_cube(len, all, false);
    let mut shared = Multisplit::new(shape);
    #[unroll]
    for item in 0..shape.items {
        shared.entries[place(item, shape)] = tile.read(&*entries, place(item, shape));
    }
    for pass in 0..passes {
        let mut own = Sequence::<SortEntry>::new();
        #[unroll]
        for item in 0..shape.items {
            own.push(shared.entries[place(item, shape)]);
        }
        shared.partition(&own, pass * BITS);
    }
    #[unroll]
    for item in 0..shape.items {
        let at = place(item, shape);
        if at < tile.len {
            entries[tile.first + at] = shared.entries[at];
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn count_tiles(entries: &[SortEntry], counts: &mut [u32], len: usize, all: usize, shift: u32) {
    // The first tiles are counted last, so that the cache still has them when they are moved.
    let (tile, unit) = (Tile::of_cube(len, all, true), UNIT_POS as usize);
    let seen = Shared::<[Atomic<u32>]>::new_slice(RADIX);
    seen[unit].store(0);
    let mut own = Sequence::<SortEntry>::new();
    #[unroll]
    for item in 0..ITEMS {
        own.push(tile.read(entries, item * CUBE_UNITS + unit));
    }
    sync_cube();
    #[unroll]
    for item in 0..ITEMS {
        if item * CUBE_UNITS + unit < tile.len {
            seen[digit(own[item], shift, RADIX)].fetch_add(1);
        }
    }
    sync_cube();
    if tile.len > 0 {
        counts[tile.number * RADIX + unit] = seen[unit].load();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn move_tiles(
    entries: &[SortEntry],
    within_chunks: &[u32],
    before_chunks: &[u32],
    totals: &[u32],
    moved: &mut [SortEntry],
    len: usize,
    all: usize,
    shift: u32,
    #[comptime] chunk: usize,
    #[comptime] shape: TileShape,
) {
    let (tile, unit) = (Tile::of_cube(len, all, false), UNIT_POS as usize);
    let mut shared = Multisplit::new(shape);
    let mut own = Sequence::<SortEntry>::new();
    #[unroll]
    for item in 0..shape.items {
        own.push(tile.read(entries, place(item, shape)));
    }
    let tiles = len.div_ceil(TILE);
    let own_chunk =
        tile.segment * tiles.div_ceil(chunk) + (tile.number - tile.segment * tiles) / chunk;
    let in_earlier_tiles =
        before_chunks[own_chunk * RADIX + unit] + within_chunks[tile.number * RADIX + unit];
    let smaller = shared.exclusive_sum(totals[tile.segment * RADIX + unit]);
    let start = shared.partition(&own, shift);

    // How far each digit's run moves. A tile's smaller digits are among the segment's.
    shared.offsets[unit] = smaller + in_earlier_tiles - start;
    sync_cube();
    #[unroll]
    for item in 0..shape.items {
        let at = item * CUBE_UNITS + unit;
        let entry = shared.entries[at];
        if at < tile.len {
            moved[tile.segment * len + shared.offsets[digit(entry, shift, RADIX)] as usize + at] =
                entry;
        }
    }
}
