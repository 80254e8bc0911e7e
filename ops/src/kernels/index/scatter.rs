//! Scatter through atomics, or with a private copy of the slots for each core of a CPU.

use cubecl::prelude::*;

use super::aggregate::SlotUpdate;
use super::lookup::{Indexing, Lookup, LookupLaunch};
use crate::kernels::launch::ptx::atomic_add_vector;
use crate::kernels::launch::{Buffer, Grid, LaunchDims, View, bind, index_bound, item, launch};
use crate::plan::Traversal;
use crate::scalar::atomic::{Packed, atomic_add_parts, atomic_merge};
use crate::scalar::combiner::combine;
use crate::{Combiner, Real};

/// Updates, and the slots that they go to. An index out of range is skipped.
#[derive(Clone, Copy)]
pub struct Scatter<'a> {
    /// Dense copies of the slots, one after another along the first axis.
    pub target: &'a View,
    /// How many copies there are. Each update goes to one of them.
    pub copies: usize,
    pub indexing: Indexing<'a>,
    pub values: &'a View,
    pub update: Combiner,
    /// The counts of a [`super::CollisionSample`], and its `most`. If the indices are crowded, atomics skip them all.
    pub guard: Option<(&'a View, i32)>,
}

impl Scatter<'_> {
    /// An item for each value. Also returns the distance from copy to copy.
    pub(super) fn prepare(&self, grid: Grid) -> (LaunchDims, LookupLaunch, usize) {
        let Self { target, copies, indexing, values, guard, .. } = *self;
        assert!(target.is_dense() && target.shape[0].is_multiple_of(copies));
        let mut one = target.clone();
        one.shape[0] /= copies;
        let dims = grid.dims(values.count(), index_bound([target, indexing.indices, values]));
        (dims, indexing.guarded_lookup(values, &one, guard), 2 * one.count())
    }
}

/// Applies the updates with one atomic word to a slot.
pub fn scatter_words<P: Packed>(grid: Grid, scatter: Scatter) {
    let Scatter { target, values, .. } = scatter;
    assert!(target.elem == P::elem_type_native() && target.buffer().width == 2);
    let (dims, lookup, stride) = scatter.prepare(grid);
    // SAFETY: the lookup has checked the shapes, the kernel checks each index, and a slot is one
    // aligned word. No unit waits for another, so all of them end.
    unsafe {
        launch!(grid, dims => words_kernel::<P>(
            lookup, values.buffer(), bind(&target.handle), scatter.copies, stride, scatter.update,
            grid.plane, grid.traversal,
        ));
    }
}

/// Adds the values with a float atomic on each part, or if it `is_vector` with one on both parts of an `f32` slot.
pub fn scatter_add_parts<F: Real>(grid: Grid, scatter: Scatter, is_vector: bool) {
    let Scatter { target, values, update, .. } = scatter;
    assert!(target.elem == F::elem_type_native() && update == Combiner::Add);
    assert!(!is_vector || (size_of::<F>(), target.buffer().width) == (4, 2));
    let (dims, lookup, stride) = scatter.prepare(grid);
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index.
    unsafe {
        launch!(grid, dims => parts_kernel::<F>(
            lookup, values.buffer(), bind(&target.handle), scatter.copies, stride, is_vector,
            grid.plane, grid.traversal,
        ));
    }
}

/// Gives a copy to each core of a CPU, which applies its share of the updates in order.
pub fn scatter_privatized<F: Real>(grid: Grid, scatter: Scatter) {
    assert!(grid.traversal == Traversal::Chunks);
    let grid = grid.for_work(if scatter.copies == 1 { 0 } else { 2 * scatter.values.count() });
    let cores = scatter.copies.min(grid.units());
    let (dims, lookup, stride) = scatter.prepare(grid);
    let dims =
        LaunchDims { count: CubeCount::new_single(), dim: CubeDim::new_1d(cores as u32), ..dims };
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. No two units
    // share a copy.
    unsafe {
        launch!(grid, dims => privatized_kernel::<F>(
            lookup, scatter.values.buffer(), scatter.target.buffer(),
            scatter.values.count().div_ceil(cores), scatter.copies / cores * stride, scatter.update,
        ));
    }
}

/// This unit's update, after aggregation within its plane.
#[cube]
pub(super) fn own_update<F: Real>(
    lookup: &mut Lookup,
    values: &Buffer,
    copies: usize,
    stride: usize,
    #[comptime] update: Combiner,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) -> SlotUpdate<F> {
    let position = item(traversal);
    let pair = lookup.pair(min(position, lookup.count - 1));
    let is_active = pair.in_range & (position < lookup.count);
    let mut own = SlotUpdate::<F>::new(pair.indexed, values.read::<F>(pair.element), is_active);
    if comptime!(plane.is_some()) {
        own = own.aggregated(update, comptime!(plane.unwrap()));
    }
    if copies > 1 {
        // One unit of a plane may be all that is left, and it must not always take the same copies.
        own.offset += (position + position / 32) % copies * stride;
    }
    own
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn words_kernel<P: Packed>(
    lookup: &mut Lookup,
    values: &Buffer,
    slots: &mut [Atomic<P::Word>],
    copies: usize,
    stride: usize,
    #[comptime] update: Combiner,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) {
    let own = own_update::<f32>(lookup, values, copies, stride, update, plane, traversal);
    if own.is_active {
        atomic_merge::<P>(&slots[own.offset / 2], own.value, update);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn parts_kernel<F: Real>(
    lookup: &mut Lookup,
    values: &Buffer,
    parts: &mut [Atomic<F>],
    copies: usize,
    stride: usize,
    #[comptime] is_vector: bool,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) {
    let own = own_update::<F>(lookup, values, copies, stride, Combiner::Add, plane, traversal);
    if comptime!(plane.is_some() && !is_vector) {
        own.add_in_pairs(&*parts);
    } else if own.is_active {
        if is_vector {
            atomic_add_vector::<F>(&parts[own.offset], own.value);
        } else {
            atomic_add_parts::<F>(&*parts, own.offset / 2, own.value);
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn privatized_kernel<F: Real>(
    lookup: &mut Lookup,
    values: &Buffer,
    target: &mut Buffer,
    share: usize,
    stride: usize,
    #[comptime] update: Combiner,
) {
    let core = UNIT_POS as usize;
    for position in core * share..min((core + 1) * share, lookup.count) {
        let pair = lookup.pair(position);
        if pair.in_range {
            let offset = core * stride + pair.indexed;
            let value = values.read::<F>(pair.element);
            target.write::<F>(offset, combine::<F>(target.read::<F>(offset), value, update));
        }
    }
}
