//! Scatter straight into the slots, or into copies of them: through atomics, or a core to a copy.

use cubecl::prelude::*;

use super::aggregate::Pending;
use super::lookup::{Indexing, Lookup, LookupLaunch};
use crate::kernels::launch::buffer::Column;
use crate::kernels::launch::grid::{Launch, bind, item};
use crate::kernels::launch::view::reach;
use crate::kernels::launch::{Grid, View};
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
    /// Which slot each value goes to.
    pub indexing: Indexing<'a>,
    /// The values.
    pub values: &'a View,
    /// How they meet their slots.
    pub update: Combiner,
}

impl Scatter<'_> {
    /// Plans an item for each value. Also returns the distance from copy to copy.
    pub(super) fn plan(&self, grid: Grid) -> (Launch, LookupLaunch, usize) {
        let Self { target, copies, indexing, values, .. } = *self;
        assert!(target.is_dense() && target.shape[0].is_multiple_of(copies));
        let mut one = target.clone();
        one.shape[0] /= copies;
        let launch = grid.plan(values.count(), reach([target, indexing.indices, values]));
        (launch, indexing.lookup(values, &one), 2 * one.count())
    }
}

/// Applies the updates with one atomic word to a slot.
pub fn scatter_words<P: Packed>(grid: Grid, scatter: Scatter) {
    let Scatter { target, values, .. } = scatter;
    assert!(target.elem == P::elem_type_native() && target.column().width == 2);
    let (launch, lookup, stride) = scatter.plan(grid);
    // SAFETY: the lookup has checked the shapes, the kernel checks each index, and a slot is one
    // aligned word. No unit waits for another, so all of them end.
    unsafe {
        words_kernel::launch_unchecked::<P>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            lookup,
            values.column(),
            bind(&target.handle),
            scatter.copies,
            stride,
            scatter.update,
            grid.plane,
            grid.traversal,
        );
    }
}

/// Adds the values with a float atomic on each part.
pub fn scatter_add_parts<F: Real>(grid: Grid, scatter: Scatter) {
    let Scatter { target, values, update, .. } = scatter;
    assert!(target.elem == F::elem_type_native() && update == Combiner::Add);
    let (launch, lookup, stride) = scatter.plan(grid);
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index.
    unsafe {
        parts_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            lookup,
            values.column(),
            bind(&target.handle),
            scatter.copies,
            stride,
            grid.plane,
            grid.traversal,
        );
    }
}

/// Gives a copy to each core of a CPU, which applies its share of the updates in order.
pub fn scatter_by_cores<F: Real>(grid: Grid, scatter: Scatter) {
    assert!(grid.traversal == Traversal::Chunks);
    let cores = scatter.copies.min(grid.units());
    let (launch, lookup, stride) = scatter.plan(grid);
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. No two units
    // share a copy.
    unsafe {
        cores_kernel::launch_unchecked::<F>(
            grid.client,
            CubeCount::new_single(),
            CubeDim::new_1d(cores as u32),
            launch.address,
            lookup,
            scatter.values.column(),
            scatter.target.column(),
            scatter.values.count().div_ceil(cores),
            scatter.copies / cores * stride,
            scatter.update,
        );
    }
}

/// This unit's update, once those that collide within its plane have been combined.
#[cube]
pub(super) fn own_update<F: Real>(
    lookup: &Lookup,
    values: &Column,
    copies: usize,
    stride: usize,
    #[comptime] update: Combiner,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) -> Pending<F> {
    let position = item(traversal);
    let pair = lookup.pair(min(position, lookup.count - 1));
    let is_live = pair.in_range & (position < lookup.count);
    let mut own = Pending::<F>::new(pair.indexed, values.read::<F>(pair.element), is_live);
    if comptime!(plane.is_some()) {
        own = own.combined(update, comptime!(plane.unwrap()));
    }
    if copies > 1 {
        // One unit of a plane may be all that is left, and it must not always take the same copies.
        own.offset += (position + position / 32) % copies * stride;
    }
    own
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn words_kernel<P: Packed>(
    lookup: &Lookup,
    values: &Column,
    slots: &mut [Atomic<P::Word>],
    copies: usize,
    stride: usize,
    #[comptime] update: Combiner,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) {
    let own = own_update::<f32>(lookup, values, copies, stride, update, plane, traversal);
    if own.is_live {
        atomic_merge::<P>(&slots[own.offset / 2], own.value, update);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn parts_kernel<F: Real>(
    lookup: &Lookup,
    values: &Column,
    parts: &mut [Atomic<F>],
    copies: usize,
    stride: usize,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) {
    let own = own_update::<F>(lookup, values, copies, stride, Combiner::Add, plane, traversal);
    if comptime!(plane.is_some()) {
        own.add_in_pairs(&*parts);
    } else if own.is_live {
        atomic_add_parts::<F>(&*parts, own.offset / 2, own.value);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn cores_kernel<F: Real>(
    lookup: &Lookup,
    values: &Column,
    target: &mut Column,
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
