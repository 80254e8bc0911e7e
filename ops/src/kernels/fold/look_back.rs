//! Scanning a few long lines in one launch, by Merrill and Garland's decoupled look-back.
//!
//! A plane reduces its chunk, looks back for its exclusive prefix, and scans the chunk from the
//! cache.

use cubecl::prelude::*;

use super::partition::{Chunking, FoldConfig, Partitions};
use super::reduce::{fold_bound, fold_chunk};
use super::scan_chunk::{for_totals, scan_chunk};
use super::tile_state::{CHUNKS_PER_CUBE, look_back, tile_states};
use crate::kernels::launch::{Expression, Grid, Source, StridedBuffer, View, bind, launch, sizes};
use crate::layout::Lines;
use crate::plan::{PLANE, Scan};
use crate::{Fold, Real, ScanState};

/// The items of a unit in one step and in all, for parts of this many `bytes`. Longer chunks fall out
/// of the cache, and shorter ones wait more often.
fn step_and_share(fold: Fold, bytes: usize) -> (usize, usize) {
    match (fold, bytes) {
        (Fold::Sum, 2) => (2, 16),
        (Fold::Sum, _) => (2, 8),
        _ => ((32 / bytes).min(8), 64 / bytes),
    }
}

/// The lines must not be strided.
pub(super) fn scan_looking_back<F: Real>(
    grid: Grid,
    expression: &Expression,
    lines: &Lines,
    how: Scan,
    out: &View,
) {
    let (step, share) = step_and_share(how.fold, out.elem.size());
    let config = FoldConfig::new(grid, &expression.program, lines, (how.fold, false), step);
    let config = FoldConfig { is_cooperative: true, in_plane: true, fills_plane: true, ..config };
    let chunking = Chunking {
        lines: lines.kept.count(),
        chunks: lines.along.count().div_ceil(PLANE * share).next_multiple_of(CHUNKS_PER_CUBE),
        members: PLANE,
        iters: share / (config.lanes * config.loads),
        strided: false,
    };
    let (totals_config, totals) = for_totals(grid, &expression.program, lines, config, chunking);
    let index_bound = fold_bound(expression, lines).max(out.buffer_len());
    let (dims, partitions) = chunking.launch(grid, index_bound);
    let strides = lines.kept.strides_before(&lines.along);
    // SAFETY: it reads and writes elements as `scan_kernel` does, and the tile states were made for
    // this chunking. A cube waits only for earlier ones, which the strategy vouches have started.
    unsafe {
        launch!(grid, dims => look_back_kernel::<F>(
            expression.bind::<F>(&strides, Some(config.lanes), &dims),
            out.strided(&strides[expression.inputs.len()], Some(config.lanes), &dims),
            bind(&tile_states::<F>(grid, &chunking, how.fold)), totals.launch(grid, index_bound).1,
            partitions, sizes(&lines.kept.shape), sizes(&lines.along.spans(config.lanes)),
            how.exclusive, totals_config, config,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn look_back_kernel<F: Real>(
    source: &Source,
    out: &mut StridedBuffer,
    tile_states: &mut [Atomic<F::Bits>],
    totals: &Partitions,
    partitions: &Partitions,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    #[comptime] exclusive: bool,
    #[comptime] totals_config: FoldConfig,
    #[comptime] config: FoldConfig,
) {
    let pos = partitions.pos(config.traversal);
    let total = fold_chunk::<F>(source, totals, &pos, kept, shape, shape[0], totals_config);
    let before = look_back::<F>(&*tile_states, partitions, &pos, total, config);
    let initial =
        ScanState::<F>::start(config.fold).advance(before, config.fold).flushed(config.fold);
    scan_chunk::<F>(source, out, partitions, &pos, kept, shape, initial, exclusive, config);
}
