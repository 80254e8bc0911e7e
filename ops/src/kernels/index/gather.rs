//! Reading by index.

use cubecl::prelude::*;

use super::lookup::{Indexing, Lookup};
use crate::kernels::launch::{Buffer, Grid, View, index_bound, item, launch};
use crate::plan::Traversal;
use crate::{Complex, Real};

/// Fills `out` from `source`. An index out of range gives zero.
pub fn gather<F: Real>(grid: Grid, source: &View, indexing: Indexing, out: &View) {
    let grid = grid.for_work(2 * out.count());
    let dims = grid.dims(out.count(), index_bound([source, indexing.indices, out]));
    // SAFETY: the lookup has checked the shapes, and the kernel checks each index. It has no loop.
    unsafe {
        launch!(grid, dims => gather_kernel::<F>(
            indexing.lookup(out, source), source.buffer(), out.buffer(), grid.traversal,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn gather_kernel<F: Real>(
    lookup: &mut Lookup,
    source: &Buffer,
    out: &mut Buffer,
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
