//! Exclusive prefix sums of counts, with a bounded loop in each unit and no shared memory.

use cubecl::prelude::*;
use cubecl::server::Handle;

use crate::kernels::launch::{Grid, bind, item, launch};
use crate::plan::Traversal;

/// Replaces each `u32` count by the sum of those before it along the middle axis, and gives the totals
/// as `[outer, inner]`.
///
/// # Safety
///
/// `counts` must hold that shape.
pub(super) unsafe fn prefix_sum(
    grid: Grid,
    counts: &Handle,
    [outer, len, inner]: [usize; 3],
) -> Handle {
    let chunk = if grid.plane.is_some() { 64 } else { 8 };
    let (chunks, count) = (len.div_ceil(chunk), outer * len * inner);
    let (grid, items) = (grid.for_work(count), outer * chunks * inner);
    let (sums, dims) = (grid.scratch::<u32>(items), grid.dims(items, count + chunk));
    // SAFETY: the kernels touch the counts, and one sum for each chunk of each column.
    unsafe {
        launch!(grid, dims => sum_chunks(
            bind(counts), bind(&sums), items, len, inner, chunk, grid.traversal,
        ));
        if chunks == 1 {
            return sums;
        }
        let totals = prefix_sum(grid, &sums, [outer, chunks, inner]);
        let dims = grid.dims(count, count + chunk);
        launch!(grid, dims => add_earlier_chunks(
            bind(counts), bind(&sums), count, len, inner, chunk, grid.traversal,
        ));
        totals
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn sum_chunks(
    counts: &mut [u32],
    sums: &mut [u32],
    items: usize,
    len: usize,
    #[comptime] inner: usize,
    #[comptime] chunk: usize,
    #[comptime] traversal: Traversal,
) {
    let (own, chunks) = (item(traversal), len.div_ceil(chunk));
    if own < items {
        let column = own / inner / chunks * len * inner + own % inner;
        let first = own / inner % chunks * chunk;
        // All loads come before any store, so that they overlap.
        let mut loaded = Sequence::<u32>::new();
        #[unroll]
        for step in 0..chunk {
            loaded.push(counts[column + min(first + step, len - 1) * inner]);
        }
        let mut sum = 0u32;
        #[unroll]
        for step in 0..chunk {
            if first + step < len {
                counts[column + (first + step) * inner] = sum;
                sum += loaded[step];
            }
        }
        sums[own] = sum;
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn add_earlier_chunks(
    counts: &mut [u32],
    sums: &[u32],
    count: usize,
    len: usize,
    #[comptime] inner: usize,
    #[comptime] chunk: usize,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < count {
        let row = at / inner;
        counts[at] +=
            sums[(row / len * len.div_ceil(chunk) + row % len / chunk) * inner + at % inner];
    }
}
