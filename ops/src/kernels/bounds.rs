//! Checking indices on the device.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::column::Column;
use super::grid::{Grid, Traversal, bind, item};
use super::operand::{coordinates, offset, sizes, strides};
use super::view::View;
use crate::layout::Walk;

/// Sets the `i32` in `flag` to 1 if any index is negative or not below `bound`.
pub fn find_bad_index(grid: Grid, indices: &View, bound: usize, flag: &Handle) {
    assert!(flag.size_in_used() >= 4);
    let walk = Walk::new(&indices.shape, &[&indices.strides]);
    let items = walk.count().div_ceil(PER_UNIT);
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
            grid.traversal,
        );
    }
}

/// One small read a unit would not keep a GPU's memory busy.
const PER_UNIT: usize = 4;

#[cube(launch_unchecked, address_type = "dynamic")]
fn bounds_kernel(
    indices: &Column,
    flag: &mut [Atomic<i32>],
    shape: &Sequence<usize>,
    strides: &Sequence<usize>,
    count: usize,
    items: usize,
    bound: usize,
    #[comptime] traversal: Traversal,
) {
    let first = item(traversal);
    if first < items {
        let mut largest = 0usize;
        #[unroll]
        for step in 0..PER_UNIT {
            let at = coordinates(min(first + step * items, count - 1), shape);
            largest = max(largest, indices.read_index(offset(&at, strides), bound));
        }
        if largest >= bound {
            flag[0].store(1);
        }
    }
}
