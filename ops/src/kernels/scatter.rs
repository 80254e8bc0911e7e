//! Scatter through atomics.

use cubecl::prelude::*;

use super::column::Column;
use super::grid::{Grid, Traversal, bind, item};
use super::lookup::{Indexing, Lookup};
use super::view::{View, reach};
use crate::atomic::{Packed, atomic_add_parts, atomic_update};
use crate::{Combiner, Real};

/// Applies `values` to the dense `target`, one atomic word to a slot. An index out of range is
/// skipped.
pub fn scatter_words<P: Packed>(
    grid: Grid,
    target: &View,
    indexing: Indexing,
    values: &View,
    update: Combiner,
) {
    assert!(target.elem == P::elem_type_native() && target.column().width == 2);
    let launch = grid.plan(values.count(), reach([target, indexing.indices, values]));
    // SAFETY: the lookup has checked the shapes, the kernel checks each index, and a slot is one
    // aligned word. A unit repeats its CAS only when another has finished, so all of them end.
    unsafe {
        words_kernel::launch_unchecked::<P>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            indexing.lookup(values, target),
            values.column(),
            bind(&target.handle),
            update,
            grid.traversal,
        );
    }
}

/// Adds `values` to the dense `target`, part by part. An index out of range is skipped.
pub fn scatter_add_parts<F: Real>(grid: Grid, target: &View, indexing: Indexing, values: &View) {
    assert!(target.elem == F::elem_type_native() && target.is_dense());
    let launch = grid.plan(values.count(), reach([target, indexing.indices, values]));
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. It has no loop.
    unsafe {
        parts_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            indexing.lookup(values, target),
            values.column(),
            bind(&target.handle),
            grid.traversal,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn words_kernel<P: Packed>(
    lookup: &Lookup,
    values: &Column,
    slots: &mut [Atomic<P::Word>],
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let position = item(traversal);
    if position < lookup.count {
        let pair = lookup.pair(position);
        let value = values.read::<f32>(pair.element);
        if pair.in_range {
            atomic_update::<P>(&slots[pair.indexed / 2], value, update);
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn parts_kernel<F: Real>(
    lookup: &Lookup,
    values: &Column,
    parts: &mut [Atomic<F>],
    #[comptime] traversal: Traversal,
) {
    let position = item(traversal);
    if position < lookup.count {
        let pair = lookup.pair(position);
        let value = values.read::<F>(pair.element);
        if pair.in_range {
            atomic_add_parts::<F>(&*parts, pair.indexed / 2, value);
        }
    }
}
