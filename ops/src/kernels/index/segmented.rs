//! Scatter without atomics: a sort by slot, and then a segmented reduction.
//!
//! The result is the same on every run, and the time does not depend on how the indices collide.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::lookup::{Indexing, Lookup};
use super::scatter::Scatter;
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Grid, bind, index_bound, item, launch};
use crate::kernels::sort::{Segments, SortEntry, entry, key, payload, sort};
use crate::layout::merged_around;
use crate::plan::Traversal;
use crate::scalar::combiner::combine;
use crate::{Combiner, Complex, Real};

/// The most updates, and the most slots, that the sort's 32-bit entries can tell apart.
pub const MAX_SORTED: usize = crate::plan::MAX_U32_SIZE;

/// Lists the updates of `shape` in the order of their slots in the shape `indexed`, and then of
/// their positions, or the `reverse` of that. Each entry is two `u32`: the slot and the position. An
/// index out of range has the number of slots as its slot.
pub(super) fn sort_updates(
    grid: Grid,
    indexing: Indexing,
    (shape, indexed): (&[usize], &[usize]),
    reverse: bool,
) -> Handle {
    let [len, slots] = [shape, indexed].map(|shape| shape.iter().product::<usize>());
    assert!(len.max(slots) <= MAX_SORTED);
    let entries = grid.scratch::<[u32; 2]>(len);
    let dims = grid.dims(len, indexing.indices.buffer_len().max(2 * slots));
    // SAFETY: there is an entry for each update, and the lookup has checked the shapes.
    unsafe {
        launch!(grid, dims => list_updates(
            indexing.dense_lookup(shape, indexed), bind(&entries), slots as u32, u32::from(reverse),
            grid.traversal,
        ));
        sort(grid, entries, Segments { count: 1, len }, usize::BITS - slots.leading_zeros())
    }
}

/// Sorts indices that each choose a whole slice, out of `bound`. See [`scatter_segmented`].
pub fn sort_slices(grid: Grid, indexing: Indexing, bound: usize) -> Handle {
    let shape = &indexing.indices.shape;
    let mut indexed = shape.clone();
    indexed[indexing.dim] = bound;
    sort_updates(grid, indexing, (shape, &indexed), false)
}

/// Applies dense values to one copy of the slots. Indices that choose whole slices may come
/// `sorted` already, by [`sort_slices`].
pub fn scatter_segmented<F: Real>(grid: Grid, scatter: Scatter, sorted: Option<Handle>) {
    let Scatter { target, indexing, values, update, .. } = scatter;
    assert!(target.is_dense() && values.is_dense() && scatter.copies == 1);
    let dim = indexing.dim;
    let (mut entries, [outer, mut len, inner], slots) =
        if indexing.indices.count() == indexing.indices.shape[dim] {
            let entries = sorted.unwrap_or_else(|| sort_slices(grid, indexing, target.shape[dim]));
            let (outer, rest) = values.shape.split_at(dim);
            assert!(outer == &target.shape[..dim] && rest[1..] == target.shape[dim + 1..]);
            (entries, merged_around(&values.shape, dim), target.shape[dim])
        } else {
            let entries = sort_updates(grid, indexing, (&values.shape, &target.shape), false);
            (entries, [1, values.count(), 1], target.count())
        };
    assert!(entries.size_in_used() as usize >= len * size_of::<[u32; 2]>());

    let chunk = grid.per_traversal(4, 256);
    let mut values = values.clone();
    loop {
        let chunks = len.div_ceil(chunk);
        let tail_entries = grid.scratch::<[u32; 2]>(chunks);
        let tails = grid.array::<F>(Kind::Complex, vec![outer, chunks, inner]);
        let dims = grid.dims(tails.count(), index_bound([target, &values, &tails]) + chunk);
        // SAFETY: there are `len` entries, and a tail for each chunk of each column. The kernel
        // clamps each position, and skips each key that is not a slot.
        unsafe {
            launch!(grid, dims => apply_segments::<F>(
                bind(&entries), values.buffer(), target.buffer(), bind(&tail_entries),
                tails.buffer(), outer, len, inner, slots, chunk, update, grid.traversal,
            ));
        }
        // The end of a segment holds the last assignment, and the earlier ones do not matter.
        if chunks == 1 || update == Combiner::Assign {
            return;
        }
        (entries, values, len) = (tail_entries, tails, chunks);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn list_updates(
    lookup: &mut Lookup,
    entries: &mut [SortEntry],
    slots: u32,
    reverse: u32,
    #[comptime] traversal: Traversal,
) {
    let position = item(traversal);
    if position < lookup.count {
        let pair = lookup.pair(position);
        let slot = select(pair.in_range, (pair.indexed / 2) as u32, slots);
        let place = select(reverse != 0, lookup.count - 1 - position, position);
        entries[place] = entry(slot, position as u32);
    }
}

/// Each unit combines a chunk of one column of the `[outer, len, inner]` values. It applies each
/// segment that ends in its chunk, so no two units update one slot. What it has of a segment that
/// goes on is its tail, and the tails are the values of the next launch.
#[cube(launch_unchecked, address_type = "dynamic")]
fn apply_segments<F: Real>(
    entries: &[SortEntry],
    values: &Buffer,
    target: &mut Buffer,
    tail_entries: &mut [SortEntry],
    tails: &mut Buffer,
    outer: usize,
    len: usize,
    inner: usize,
    slots: usize,
    #[comptime] chunk: usize,
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let item = item(traversal);
    let chunks = len.div_ceil(chunk);
    if item < outer * chunks * inner {
        let (layer, own, column) = (item / inner / chunks, item / inner % chunks, item % inner);
        let mut running = Complex::<F>::zero();
        let mut is_open = false;
        let mut current = entries[own * chunk];
        for at in own * chunk..min((own + 1) * chunk, len) {
            let next = entries[min(at + 1, len - 1)];
            let position = layer * len + min(payload(current), len - 1);
            let value = values.read::<F>(2 * (position * inner + column));
            running = Complex::<F>::choose(is_open, combine::<F>(running, value, update), value);
            is_open = (at + 1 < len) & (key(next) == key(current));
            let slot = key(current) as usize;
            if !is_open & (slot < slots) {
                let offset = 2 * ((layer * slots + slot) * inner + column);
                target.write::<F>(offset, combine::<F>(target.read::<F>(offset), running, update));
            }
            current = next;
        }
        tails.write::<F>(2 * item, running);
        if (layer == 0) & (column == 0) {
            tail_entries[own] = entry(select(is_open, key(current), slots as u32), own as u32);
        }
    }
}
