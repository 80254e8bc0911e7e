//! Looking over indices on the device: whether all are in range, and how often they collide.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::column::Column;
use super::grid::{Grid, Traversal, bind, item};
use super::operand::{coordinates, offset, sizes, strides};
use super::view::View;
use crate::layout::{Lines, Walk};

/// Sets the first `i32` in `flag` to 1 if any index is negative or not below `bound`.
pub fn find_bad_index(grid: Grid, indices: &View, bound: usize, flag: &Handle) {
    assert!(flag.size_in_used() >= 4);
    let walk = Walk::new(&indices.shape, &[&indices.strides]);
    // One small read a unit would not keep a GPU's memory busy.
    let per_item = grid.per_traversal(4, 256);
    let items = walk.count().div_ceil(per_item);
    let launch = grid.plan(items, indices.reach().max(2 * walk.count()).max(bound));
    // SAFETY: the kernel reads only the array's own elements, and writes only the flag.
    unsafe {
        bounds_kernel::launch_unchecked(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            indices.column(),
            bind(flag),
            sizes(&walk.shape),
            strides(&walk.strides[0]),
            walk.count(),
            items,
            bound,
            per_item,
            grid.traversal,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn bounds_kernel(
    indices: &Column,
    flag: &mut [Atomic<i32>],
    shape: &Sequence<usize>,
    strides: &Sequence<usize>,
    count: usize,
    items: usize,
    bound: usize,
    #[comptime] per_item: usize,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < items {
        let mut largest = 0usize;
        if comptime!(traversal == Traversal::Vectors) {
            #[unroll]
            for step in 0..per_item {
                let at = coordinates(min(own + step * items, count - 1), shape);
                largest = max(largest, indices.read_index(offset(&at, strides), bound));
            }
        } else {
            for position in own * per_item..min((own + 1) * per_item, count) {
                let at = coordinates(position, shape);
                largest = max(largest, indices.read_index(offset(&at, strides), bound));
            }
        }
        if largest >= bound {
            flag[0].store(1);
        }
    }
}

/// How many pairs of indices [`count_collisions`] compares.
pub const PAIRS: usize = 1 << 13;

/// Adds to the second `i32` in `tally` how many of some scattered pairs of indices are equal. The two
/// of a pair differ in their place along `dim` alone, and that axis has at least two.
pub fn count_collisions(grid: Grid, indices: &View, dim: usize, bound: usize, tally: &Handle) {
    assert!(tally.size_in_used() >= 8 && indices.shape[dim] > 1 && indices.count() > 0);
    let Lines { kept, along } =
        Lines::new(&indices.shape, core::slice::from_ref(&indices.strides), &[dim]);
    let launch = grid.plan(PAIRS, indices.reach().max(2 * indices.count()).max(bound));
    // SAFETY: the kernel takes each coordinate modulo its length, and writes only the tally.
    unsafe {
        collisions_kernel::launch_unchecked(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            indices.column(),
            bind(tally),
            sizes(&kept.shape),
            strides(&kept.strides[0]),
            kept.count(),
            along.count(),
            along.strides[0][0] as usize,
            bound,
            grid.traversal,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn collisions_kernel(
    indices: &Column,
    tally: &mut [Atomic<i32>],
    shape: &Sequence<usize>,
    strides: &Sequence<usize>,
    lines: usize,
    len: usize,
    step: usize,
    bound: usize,
    #[comptime] traversal: Traversal,
) {
    let pair = item(traversal);
    if pair < PAIRS {
        let line = offset(&coordinates(scrambled(3 * pair) % lines, shape), strides);
        let first = scrambled(3 * pair + 1) % len;
        let second = (first + 1 + scrambled(3 * pair + 2) % (len - 1)) % len;
        let index = indices.read_index(line + first * step, bound);
        if index == indices.read_index(line + second * step, bound) {
            tally[1].fetch_add(1);
        }
    }
}

/// Wellons's `lowbias32` hash.
#[cube]
fn scrambled(seed: usize) -> usize {
    let first = (seed as u32 ^ (seed as u32 >> 16)) * 0x7feb_352du32;
    let second = (first ^ (first >> 15)) * 0x846c_a68bu32;
    (second ^ (second >> 16)) as usize
}
