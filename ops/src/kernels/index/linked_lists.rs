//! Scatter with no atomic but a 32-bit exchange: link the updates of each slot into a list, and then
//! let one unit fold each list.
//!
//! A list is walked one read after another, so the longest one sets the time.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::lookup::Lookup;
use super::scatter::{Scatter, own_update};
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Grid, bind, index_bound, item, launch};
use crate::plan::Traversal;
use crate::scalar::combiner::combine;
use crate::{Combiner, Complex, Real};

/// The numbers of a link: a value, and the two halves of the next link's position plus one, which is
/// zero at the end of a list. So one read gives both.
pub const LINK: usize = 4;

/// Applies the updates, given a `u32` of zero in `heads` for each slot of each copy.
pub fn scatter_lists<F: Real>(grid: Grid, scatter: Scatter, heads: &Handle) {
    let Scatter { target, values, update, .. } = scatter;
    let (updates, slots) = (values.count(), target.count());
    assert!(u32::try_from(updates).is_ok() && heads.size_in_used() as usize >= 4 * slots);
    let links = grid.array::<F>(Kind::Real, vec![updates, LINK]);
    let (mut dims, lookup, stride) = scatter.prepare(grid);
    dims.address = dims.address.max(grid.address(links.buffer_len()));
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. There is a head
    // for each slot and a link for each update.
    unsafe {
        launch!(grid, dims => link_kernel::<F>(
            lookup, values.buffer(), bind(heads), links.buffer_of(LINK), scatter.copies, stride,
            update, grid.plane, grid.traversal,
        ));
    }
    let dims = grid.dims(slots, index_bound([target, &links]));
    // SAFETY: a head or a link names only a link that the first launch wrote. Each was exchanged into
    // one list once, so no list has a cycle.
    unsafe {
        launch!(grid, dims => walk_kernel::<F>(
            bind(heads), links.buffer_of(LINK), target.buffer(), slots, update, grid.traversal,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn link_kernel<F: Real>(
    lookup: &mut Lookup,
    values: &Buffer,
    heads: &mut [Atomic<u32>],
    links: &mut Buffer,
    copies: usize,
    stride: usize,
    #[comptime] update: Combiner,
    #[comptime] plane: Option<u32>,
    #[comptime] traversal: Traversal,
) {
    let own = own_update::<F>(lookup, values, copies, stride, update, plane, traversal);
    if own.is_active {
        let position = item(traversal);
        let next = heads[own.offset / 2].exchange(position as u32 + 1);
        let mut link = own.value.parts();
        link.push(F::cast_from(next >> 16));
        link.push(F::cast_from(next & 0xffff));
        links.write_vectors::<F>(position, &link);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn walk_kernel<F: Real>(
    heads: &[u32],
    links: &Buffer,
    target: &mut Buffer,
    slots: usize,
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let slot = item(traversal);
    if slot < slots {
        let mut next = heads[slot];
        if next != 0 {
            let mut held = target.read::<F>(2 * slot);
            while next != 0 {
                let link = links.read_vectors::<F>(next as usize - 1, LINK);
                held = combine::<F>(held, Complex::<F>::new(link[0], link[1]), update);
                next = u32::cast_from(link[2]) << 16 | u32::cast_from(link[3]);
            }
            target.write::<F>(2 * slot, held);
        }
    }
}
