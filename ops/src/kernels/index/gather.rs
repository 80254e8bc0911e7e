//! Reading by index.

use cubecl::prelude::*;

use super::check::HIDES_A_READ;
use super::lookup::{Indexing, Lookup};
use crate::kernels::launch::{Buffer, Grid, View, index_bound, item, launch};
use crate::plan::Traversal;
use crate::{Complex, Real};

/// The first launch of a long gather moves one in so many of the elements, and checks every index.
const SHARES: usize = 4;

/// Fills `out` from `source`. An index out of range gives zero.
///
/// It calls `on_checked` once it has launched all that sets the flag, which may be before its last launch.
pub fn gather<F: Real>(
    grid: Grid,
    source: &View,
    indexing: Indexing,
    out: &View,
    on_checked: impl FnOnce(),
) {
    let (grid, count) = (grid.for_work(2 * out.count()), out.count());
    let bound = index_bound([source, indexing.indices, out]);
    let launch = |indexing: Indexing, first: usize, len: usize, shares: usize| {
        let dims = grid.dims(len, bound);
        // SAFETY: the lookup has checked the shapes, and the kernel checks each index and clamps each position.
        unsafe {
            launch!(grid, dims => gather_kernel::<F>(
                indexing.lookup(out, source), source.buffer(), out.buffer(), first, len, shares, grid.traversal,
            ));
        }
    };
    let is_long =
        indexing.flag.is_some() && grid.traversal == Traversal::Vectors && count >= HIDES_A_READ;
    let shares = if is_long { SHARES } else { 1 };
    let share = count.div_ceil(shares);
    launch(indexing, 0, share, shares);
    on_checked();
    if is_long {
        launch(Indexing { flag: None, ..indexing }, share, count - share, 1);
    }
}

/// Moves `len` elements from `first` on, and checks the indices of so many `shares` of that length.
#[cube(launch_unchecked, address_type = "dynamic")]
fn gather_kernel<F: Real>(
    lookup: &mut Lookup,
    source: &Buffer,
    out: &mut Buffer,
    first: usize,
    len: usize,
    #[comptime] shares: usize,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < len {
        let mut largest = 0usize;
        #[unroll]
        for share in 1..shares {
            largest = max(largest, lookup.index(min(first + own + share * len, lookup.count - 1)));
        }
        let pair = lookup.pair(first + own);
        let mut value = Complex::<F>::zero();
        if pair.in_range {
            value = source.read::<F>(pair.indexed);
        }
        out.write::<F>(pair.element, value);
        if comptime!(shares > 1) {
            lookup.check(largest);
        }
    }
}
