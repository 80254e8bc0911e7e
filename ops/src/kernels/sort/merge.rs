//! Ordering lines that fit shared memory in one launch, by a merge sort of their whole keys.
//!
//! A unit sorts a few neighbours in registers. Then each round merges pairs of runs, in which a unit finds where its
//! share starts by a binary search, as in Odeh and others' "Merge Path".

use cubecl::prelude::*;

use super::lines::{self, Lines};
use crate::kernels::launch::{Buffer, Grid, View, index_bound, launch};
use crate::layout::merged_around;
use crate::plan::{CUBE_UNITS, Sort};
use crate::scalar::real::primitives::widen;
use crate::{Order, Real};

/// A major key and a minor one.
type Key<B> = Vector<B, Const<2>>;

/// The elements of a unit. Twice as many take so many registers that the sort is slower.
const ITEMS: usize = 8;

/// The units of a cube, if lines of this length suit this sort. Each line is padded to a power of two.
pub(super) fn units<F: Real>(grid: Grid, len: usize, shared_bytes: usize) -> Option<usize> {
    let units = (len.next_power_of_two() / ITEMS).max(CUBE_UNITS);
    let bytes = units * ITEMS * (2 * size_of::<F>() + size_of::<u32>());
    (len > ITEMS / 2 && units <= grid.units().min(2 * CUBE_UNITS) && bytes <= shared_bytes)
        .then_some(units)
}

/// # Safety
///
/// The views must be as for `argsort`, and `units` what [`units`] gives.
pub(super) unsafe fn argsort<F: Real>(
    grid: Grid,
    values: &View,
    plan: Sort,
    out: &View,
    units: usize,
) {
    let shape @ [outer, len, inner] = merged_around(&values.shape, plan.axis);
    let width = len.next_power_of_two();
    let padded = (outer * inner * width).next_multiple_of(units * ITEMS);
    let dims = grid.cube_dims(padded / ITEMS, units, index_bound([values, out]).max(2 * padded));
    // SAFETY: reads are clamped to the lines, and only the kept positions of each are written.
    unsafe {
        launch!(grid, dims => merge_lines::<F>(
            values.buffer(), out.buffer(), lines::of(shape, plan.kept), width.ilog2() as usize,
            plan.is_descending.into(), plan.order, units,
        ));
    }
}

#[cube]
fn precedes<B: Int>(a: Key<B>, b: Key<B>) -> bool {
    let (major, other) = (a.extract(0usize), b.extract(0usize));
    (major < other) | ((major == other) & (a.extract(1usize) < b.extract(1usize)))
}

/// Where shared memory holds an element. The swizzle spreads the units' shares over the banks.
#[cube]
fn slot(at: usize) -> usize {
    at ^ ((at >> 4) & 15)
}

/// A cube's elements, and this unit's share of them.
#[derive(CubeType)]
struct MergeTile<B: Int> {
    keys: Shared<[Key<B>]>,
    positions: Shared<[u32]>,
    own_keys: Array<Key<B>>,
    own_positions: Array<u32>,
    #[cube(comptime)]
    units: usize,
}

#[cube]
impl<B: Int> MergeTile<B> {
    fn new(#[comptime] units: usize) -> MergeTile<B> {
        MergeTile::<B> {
            keys: Shared::<[Key<B>]>::new_slice(comptime!(units * ITEMS)),
            positions: Shared::<[u32]>::new_slice(comptime!(units * ITEMS)),
            own_keys: Array::<Key<B>>::new(ITEMS),
            own_positions: Array::<u32>::new(ITEMS),
            units,
        }
    }

    /// Takes its share of lines of this `width`, in order. Odd-even transposition is stable.
    fn sort_share(&mut self, width: usize) {
        #[unroll]
        for item in 0..ITEMS {
            let at = UNIT_POS as usize * ITEMS + item;
            self.own_keys[item] = self.keys[slot(at)];
            self.own_positions[item] = (at & (width - 1)) as u32;
        }
        #[unroll]
        for round in 0..ITEMS {
            #[unroll]
            for pair in 0..comptime!((ITEMS - round % 2) / 2) {
                let left = comptime!(2 * pair + round % 2);
                let right = comptime!(left + 1);
                let (a, b) = (self.own_keys[left], self.own_keys[right]);
                let (of_a, of_b) = (self.own_positions[left], self.own_positions[right]);
                let swaps = precedes::<B>(b, a);
                self.own_keys[left] = select(swaps, b, a);
                self.own_keys[right] = select(swaps, a, b);
                self.own_positions[left] = select(swaps, of_b, of_a);
                self.own_positions[right] = select(swaps, of_a, of_b);
            }
        }
    }

    /// Takes its share of two merged runs of this length. A tie goes to the left one.
    fn merge_share(&mut self, run: usize) {
        let first = UNIT_POS as usize * ITEMS;
        let before = first & (2 * run - 1);
        let start = first - before;
        let (middle, end) = (start + run, start + 2 * run);

        // How many of the elements before its share are from the left.
        let (mut low, mut high) = (max(before, run) - run, min(before, run));
        while low < high {
            let guess = (low + high) / 2;
            let is_too_many = precedes::<B>(
                self.keys[slot(middle + before - 1 - guess)],
                self.keys[slot(start + guess)],
            );
            low = select(is_too_many, low, guess + 1);
            high = select(is_too_many, guess, high);
        }

        let last = comptime!(self.units * ITEMS - 1);
        let (mut left, mut right) = (start + low, middle + before - low);
        let (mut a, mut b) = (self.keys[slot(left)], self.keys[slot(right & last)]);
        #[unroll]
        for item in 0..ITEMS {
            let takes_right = (right < end) & ((left >= middle) | precedes::<B>(b, a));
            let taken = select(takes_right, right, left);
            self.own_keys[item] = select(takes_right, b, a);
            self.own_positions[item] = self.positions[slot(taken)];
            let next = self.keys[slot((taken + 1) & last)];
            a = select(takes_right, a, next);
            b = select(takes_right, next, b);
            left = select(takes_right, left, taken + 1);
            right = select(takes_right, taken + 1, right);
        }
    }

    fn store_share(&mut self) {
        sync_cube();
        #[unroll]
        for item in 0..ITEMS {
            let to = slot(UNIT_POS as usize * ITEMS + item);
            self.keys[to] = self.own_keys[item];
            self.positions[to] = self.own_positions[item];
        }
        sync_cube();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn merge_lines<F: Real>(
    values: &Buffer,
    out: &mut Buffer,
    lines: &Lines,
    log_width: usize,
    is_descending: u32,
    #[comptime] order: Order,
    #[comptime] units: usize,
) {
    let mut tile = MergeTile::<F::Bits>::new(units);
    let (first, width) = (CUBE_POS * comptime!(units * ITEMS), 1usize << log_width);
    let ones = widen::<F>(0u32) | F::SIGN_MASK | F::MAGNITUDE_MASK;
    let flipped = select(is_descending != 0, ones, widen::<F>(0u32));
    #[unroll]
    for item in 0..ITEMS {
        let at = item * units + UNIT_POS as usize;
        let (line, position) = (min((first + at) >> log_width, lines.count - 1), at & (width - 1));
        let z = values.read::<F>(2 * lines.place(line, min(position, lines.len - 1), lines.len));
        // The padding has the greatest key, and so stays at the end.
        let mut key = Vector::<F::Bits, Const<2>>::new(select(
            position < lines.len,
            z.major_key(order) ^ flipped,
            ones,
        ));
        key.insert(1usize, select(position < lines.len, z.minor_key(order) ^ flipped, ones));
        tile.keys[slot(at)] = key;
    }
    sync_cube();

    tile.sort_share(width);
    tile.store_share();
    for log_run in comptime!(ITEMS.ilog2() as usize)..log_width {
        tile.merge_share(1usize << log_run);
        tile.store_share();
    }

    #[unroll]
    for item in 0..ITEMS {
        let at = item * units + UNIT_POS as usize;
        let (line, rank) = ((first + at) >> log_width, at & (width - 1));
        if (line < lines.count) & (rank < lines.kept) {
            out.write_one::<u32>(lines.place(line, rank, lines.kept), tile.positions[slot(at)]);
        }
    }
}
