//! Scatter in two launches, whose compare-and-swap loops run in shared memory.
//!
//! The first partitions the updates by ranges of slots, as a pass of a radix sort does, but in any order. In the second,
//! a cube holds one range and applies its bucket. An update that finds its bucket full goes straight to its slot.

use cubecl::prelude::*;

use super::lookup::Lookup;
use super::scatter::Scatter;
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Grid, bind, index_bound, launch};
use crate::plan::{CUBE_UNITS, PLANE};
use crate::scalar::atomic::atomic_merge;
use crate::{Combiner, Complex, SharedComplex};

/// A unit of the first launch looks after each.
pub const BUCKETS: usize = CUBE_UNITS;

/// The fewest and the most slots of a bucket.
const SPANS: [usize; 2] = [1 << 9, 1 << 14];

/// With fewer slots than the first, most multiprocessors would have no bucket. More than the second do not fit.
pub const BUCKETED_SLOTS: [usize; 2] = [BUCKETS * SPANS[0], BUCKETS * SPANS[1]];

/// The updates that a unit partitions. A cube then has enough for each bucket to fill a cache line.
const PER_UNIT: usize = 16;
const TILE: usize = CUBE_UNITS * PER_UNIT;

/// The units that apply a bucket, and the loads that each has in flight.
const APPLY_UNITS: usize = 1024;
const LOADS: usize = 4;

/// Applies the updates to slots of `f32`, given a `u32` of zero in `fills` for each bucket.
pub fn scatter_buckets(grid: Grid, scatter: Scatter, fills: &cubecl::server::Handle) {
    let Scatter { target, values, update, .. } = scatter;
    let (updates, slots) = (values.count(), target.count());
    assert!(target.elem == f32::elem_type_native() && target.buffer().width == 2);
    assert!(
        scatter.copies == 1 && slots <= BUCKETED_SLOTS[1] && u32::try_from(2 * updates).is_ok()
    );
    assert!(fills.size_in_used() as usize >= 4 * BUCKETS);
    let span = slots.div_ceil(BUCKETS).next_power_of_two().max(SPANS[0]);
    let (count, share) = (slots.div_ceil(span), updates * span.min(slots) / slots);
    let capacity = (share + share / 8).max(1).next_multiple_of(PLANE);
    let bucketed = grid.array::<f32>(Kind::Complex, vec![count, capacity]);
    let places = grid.scratch::<u16>(count * capacity);
    let buckets = || BucketsLaunch::new(bucketed.buffer(), bind(&places), capacity, span);
    let bound = index_bound([target, scatter.indexing.indices, values, &bucketed]).max(2 * updates);

    let dims = grid.whole_cubes(updates.div_ceil(TILE), CUBE_UNITS, bound);
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. It writes only within the capacity
    // of a bucket that has slots, and a tile has room for all that its units read.
    unsafe {
        launch!(grid, dims => partition_kernel(
            scatter.prepare(grid).1, values.buffer(), bind(&target.handle), buckets(), bind(fills), update,
        ));
    }
    let dims = grid.whole_cubes(count, APPLY_UNITS, bound);
    // SAFETY: a cube reads only what the first launch wrote to its bucket, whose places are within its span, and
    // touches only its own slots. No unit waits for another but at the barriers.
    unsafe {
        launch!(grid, dims => apply_kernel(buckets(), bind(fills), bind(&target.handle), slots, update));
    }
}

#[derive(CubeType, CubeLaunch)]
struct Buckets {
    values: Buffer,
    /// The slot of each value, from the first of its bucket.
    places: Box<[u16]>,
    capacity: usize,
    #[cube(comptime)]
    span: usize,
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn partition_kernel(
    lookup: &mut Lookup,
    values: &Buffer,
    target: &mut [Atomic<u64>],
    buckets: &mut Buckets,
    fills: &mut [Atomic<u32>],
    #[comptime] update: Combiner,
) {
    let (unit, span) = (UNIT_POS as usize, comptime!(buckets.span as u32));
    // Updates that are skipped go to one more bucket, at the end of the tile. That spares every branch.
    let counts = Shared::<[Atomic<u32>]>::new_slice(BUCKETS + 1);
    counts[unit].store(0);
    counts[BUCKETS].store(0);
    let mut slots = Sequence::<u32>::new();
    let mut own = Sequence::<Complex<f32>>::new();
    #[unroll]
    for at in 0..PER_UNIT {
        let position = CUBE_POS * TILE + at * CUBE_UNITS + unit;
        let pair = lookup.pair(min(position, lookup.count - 1));
        let is_active = pair.in_range & (position < lookup.count);
        slots.push(select(is_active, (pair.indexed / 2) as u32, BUCKETS as u32 * span));
        own.push(values.read::<f32>(pair.element));
    }
    sync_cube();
    let mut ranks = Sequence::<u32>::new();
    #[unroll]
    for at in 0..PER_UNIT {
        ranks.push(counts[(slots[at] / span) as usize].fetch_add(1));
    }
    sync_cube();

    // Where each bucket's updates start in the tile, and how much further on they go in the bucket.
    let mut starts = Shared::<[u32]>::new_slice(BUCKETS + 1);
    let mut shifts = Shared::<[u32]>::new_slice(BUCKETS);
    let count = counts[unit].load();
    let filled = fills[unit].fetch_add(count);
    let (start, total) = exclusive_sum(count);
    starts[unit] = start;
    if unit == 0 {
        starts[BUCKETS] = total;
    }
    shifts[unit] = filled - start;
    sync_cube();

    let mut tile = SharedComplex::<f32>::new(TILE);
    let mut tile_slots = Shared::<[u32]>::new_slice(TILE);
    #[unroll]
    for at in 0..PER_UNIT {
        let place = (starts[(slots[at] / span) as usize] + ranks[at]) as usize;
        tile.write(place, own[at]);
        tile_slots[place] = slots[at];
    }
    sync_cube();
    for at in range_stepped(unit, total as usize, CUBE_UNITS) {
        let (slot, value) = (tile_slots[at], tile.read(at));
        let bucket = (slot / span) as usize;
        let place = (shifts[bucket] + at as u32) as usize;
        if place < buckets.capacity {
            let place = bucket * buckets.capacity + place;
            buckets.values.write::<f32>(2 * place, value);
            buckets.places[place] = (slot % span) as u16;
        } else {
            atomic_merge::<f32>(&target[slot as usize], value, update);
        }
    }
}

/// The sum of the `count` of the units before this one, and of all in the cube.
#[cube]
fn exclusive_sum(count: u32) -> (u32, u32) {
    let mut sums = Shared::<[u32]>::new_slice(CUBE_UNITS / PLANE);
    let (plane, so_far) = (UNIT_POS as usize / PLANE, plane_inclusive_sum(count));
    if UNIT_POS as usize % PLANE == PLANE - 1 {
        sums[plane] = so_far;
    }
    sync_cube();
    let mut before = so_far - count;
    let mut total = 0u32;
    #[unroll]
    for other in 0..CUBE_UNITS / PLANE {
        before += select(other < plane, sums[other], 0);
        total += sums[other];
    }
    (before, total)
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn apply_kernel(
    buckets: &Buckets,
    fills: &[u32],
    target: &mut [u64],
    slots: usize,
    #[comptime] update: Combiner,
) {
    let (unit, span) = (UNIT_POS as usize, comptime!(buckets.span));
    let held = Shared::<[Atomic<u64>]>::new_slice(span);
    let first = CUBE_POS * span;
    let len = min(span, slots - first);
    for slot in range_stepped(unit, len, APPLY_UNITS) {
        held[slot].store(target[first + slot]);
    }
    sync_cube();
    let count = min(fills[CUBE_POS] as usize, buckets.capacity);
    for next in range_stepped(unit, count, LOADS * APPLY_UNITS) {
        let mut places = Sequence::<usize>::new();
        let mut values = Sequence::<Complex<f32>>::new();
        #[unroll]
        for load in 0..LOADS {
            let at = CUBE_POS * buckets.capacity + min(next + load * APPLY_UNITS, count - 1);
            places.push(buckets.places[at] as usize);
            values.push(buckets.values.read_pair::<f32>(at));
        }
        #[unroll]
        for load in 0..LOADS {
            if next + load * APPLY_UNITS < count {
                atomic_merge::<f32>(&held[places[load]], values[load], update);
            }
        }
    }
    sync_cube();
    for slot in range_stepped(unit, len, APPLY_UNITS) {
        target[first + slot] = held[slot].load();
    }
}
