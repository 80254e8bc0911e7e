//! Exclusive prefix sums of counts, with a bounded loop in each unit and no shared memory.

use cubecl::prelude::*;
use cubecl::server::Handle;

use crate::kernels::launch::{Grid, bind, item, launch};
use crate::plan::Traversal;

/// Replaces each of `len` `u32` counts by the sum of those before it.
///
/// # Safety
///
/// `counts` must hold that many.
pub(super) unsafe fn prefix_sum(grid: Grid, counts: &Handle, len: usize) {
    let chunk = grid.per_traversal(16, 4096);
    let chunks = len.div_ceil(chunk);
    let totals = grid.scratch::<u32>(chunks);
    let dims = grid.dims(chunks, len + chunk);
    // SAFETY: the kernels touch `len` counts, and one total for each chunk.
    unsafe {
        launch!(grid, dims => sum_chunks(
            bind(counts), bind(&totals), len, chunks, chunk, grid.traversal,
        ));
        if chunks > 1 {
            prefix_sum(grid, &totals, chunks);
            let dims = grid.dims(len, len);
            launch!(grid, dims => add_earlier_chunks(
                bind(counts), bind(&totals), len, chunk, grid.traversal,
            ));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn sum_chunks(
    counts: &mut [u32],
    totals: &mut [u32],
    len: usize,
    chunks: usize,
    #[comptime] chunk: usize,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < chunks {
        let mut sum = 0u32;
        for at in own * chunk..min((own + 1) * chunk, len) {
            let count = counts[at];
            counts[at] = sum;
            sum += count;
        }
        totals[own] = sum;
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn add_earlier_chunks(
    counts: &mut [u32],
    totals: &[u32],
    len: usize,
    #[comptime] chunk: usize,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < len {
        counts[at] += totals[at / chunk];
    }
}
