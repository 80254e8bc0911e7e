//! Exclusive prefix sums of counts, with a bounded loop in each unit and no shared memory.

use cubecl::prelude::*;
use cubecl::server::Handle;

use crate::kernels::launch::{Grid, bind, item, launch};
use crate::plan::Traversal;

/// The counts of a chunk, which one unit sums.
pub(super) fn chunk_len(grid: Grid) -> usize {
    if grid.plane.is_some() { 64 } else { 8 }
}

/// Replaces each `u32` count by the sum of those before it along the middle axis, and gives the totals
/// as `[outer, inner]`.
///
/// # Safety
///
/// `counts` must hold that shape.
pub(super) unsafe fn prefix_sum(
    grid: Grid,
    counts: &Handle,
    shape @ [outer, len, inner]: [usize; 3],
) -> Handle {
    let (chunk, count) = (chunk_len(grid), outer * len * inner);
    let grid = grid.for_work(count);
    // SAFETY: the kernels touch the counts, and one sum for each chunk of each column.
    unsafe {
        let sums = sum_within_chunks(grid, counts, shape);
        if len <= chunk {
            return sums;
        }
        let totals = prefix_sum(grid, &sums, [outer, len.div_ceil(chunk), inner]);
        let dims = grid.dims(count, count + chunk);
        launch!(grid, dims => add_earlier_chunks(
            bind(counts), bind(&sums), count, len, inner, chunk, grid.traversal,
        ));
        totals
    }
}

/// [`prefix_sum`] of each chunk alone. The totals are `[outer, chunks, inner]`.
///
/// # Safety
///
/// `counts` must hold that shape.
pub(super) unsafe fn sum_within_chunks(
    grid: Grid,
    counts: &Handle,
    [outer, len, inner]: [usize; 3],
) -> Handle {
    let chunk = chunk_len(grid);
    let items = outer * len.div_ceil(chunk) * inner;
    let (sums, dims) = (grid.scratch::<u32>(items), grid.dims(items, outer * len * inner + chunk));
    // SAFETY: there is a sum for each item.
    unsafe {
        launch!(grid, dims => sum_chunks(
            bind(counts), bind(&sums), items, len, inner, chunk, grid.traversal,
        ));
    }
    sums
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
