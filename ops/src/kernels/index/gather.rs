//! Reading by index.

use cubecl::prelude::*;

use super::lookup::{Indexing, Lookup};
use crate::kernels::launch::buffer::Column;
use crate::kernels::launch::grid::item;
use crate::kernels::launch::view::reach;
use crate::kernels::launch::{Grid, View};
use crate::plan::Traversal;
use crate::{Complex, Real};

/// Fills `out` from `source`. An index out of range gives zero.
pub fn gather<F: Real>(grid: Grid, source: &View, indexing: Indexing, out: &View) {
    let launch = grid.plan(out.count(), reach([source, indexing.indices, out]));
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. It has no loop.
    unsafe {
        gather_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            indexing.lookup(out, source),
            source.column(),
            out.column(),
            grid.traversal,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn gather_kernel<F: Real>(
    lookup: &Lookup,
    source: &Column,
    out: &mut Column,
    #[comptime] traversal: Traversal,
) {
    let position = item(traversal);
    if position < lookup.count {
        let pair = lookup.pair(position);
        let mut value = Complex::<F>::zero();
        if pair.in_range {
            value = source.read::<F>(pair.indexed);
        }
        out.write::<F>(pair.element, value);
    }
}
