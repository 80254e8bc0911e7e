//! Scanning an expression along one axis.
//!
//! Given enough lines to fill the device, each is read once. Otherwise they are cut into chunks,
//! whose aggregates are scanned first: by decoupled look-back if the strategy allows, and else in
//! other launches.

use cubecl::prelude::*;

use super::cpu_blocks::scan_blocks;
use super::look_back::scan_looking_back;
use super::partition::{ChunkHints, Chunking, FoldConfig, Partitions};
use super::reduce::{fold_bound, fold_chunks, partial_arrays};
use super::scan_chunk::{for_totals, scan_chunk};
use super::sink::Sink;
use crate::expr::Kind;
use crate::kernels::launch::{
    Buffer, Expression, Grid, Source, StridedBuffer, View, launch, sizes,
};
use crate::layout::Lines;
use crate::plan::{CUBE_UNITS, FoldStrategy, PLANE, Scan};
use crate::{Fold, Real, ScanState};

/// Scans an expression that has elements into the dense `out`, computing in `F`.
pub fn scan<F: Real>(
    grid: Grid,
    strategy: FoldStrategy,
    expression: &Expression,
    how: Scan,
    out: &View,
) {
    assert!(out.shape == expression.shape && out.is_dense());
    if how.reverse {
        let inputs = expression.inputs.iter().map(|input| input.flipped(how.axis)).collect();
        let flipped = Expression { inputs, ..expression.clone() };
        forward::<F>(grid, strategy, &flipped, how, &out.flipped(how.axis), false);
    } else {
        forward::<F>(grid, strategy, expression, how, out, false);
    }
}

fn forward<F: Real>(
    grid: Grid,
    strategy: FoldStrategy,
    expression: &Expression,
    how: Scan,
    out: &View,
    reads_partials: bool,
) {
    let grid = grid.for_work(expression.work().saturating_mul(2));
    let lines = Lines::new(&expression.shape, &expression.strides([out]), &[how.axis]);
    let is_wide = lines.is_strided() && lines.kept.row_len() >= 8;
    if strategy == FoldStrategy::Chunks && is_wide && !reads_partials {
        return scan_blocks::<F>(grid, expression, &lines, how, out);
    }
    // More items for each unit amortise a partition's scan, but along a line they uncoalesce the
    // stores.
    let step = match how.fold {
        _ if lines.is_strided() || strategy == FoldStrategy::Chunks => 8,
        Fold::Sum => 2,
        _ => 4,
    };
    let program = &expression.program;
    let mut config = FoldConfig::new(grid, program, &lines, (how.fold, reads_partials), step);
    // The aggregates cost a CPU more than the scan itself, so it cuts lines only if most cores are
    // idle.
    let min_units = grid.per_traversal(1 << 16, grid.units() / 4);
    // A plane scans quickest, but a cube is better if only that keeps each line in one chunk.
    let needs_cube = (min_units / CUBE_UNITS..2 * min_units / PLANE).contains(&lines.kept.count());
    let members = if needs_cube { CUBE_UNITS } else { PLANE };
    let hints = ChunkHints { strategy, min_units, members, iters: 4 };
    let chunking = Chunking::new(grid, program, &lines, &mut config, hints);
    if strategy == FoldStrategy::LookBack
        && chunking.chunks > 1
        && !chunking.strided
        && !reads_partials
    {
        return scan_looking_back::<F>(grid, expression, &lines, how, out);
    }

    let starts = (chunking.chunks > 1).then(|| {
        let totals = partial_arrays::<F>(grid, &chunking, how.fold);
        let (config, chunking) = for_totals(grid, program, &lines, config, chunking);
        fold_chunks::<F>(grid, expression, &lines, config, chunking, Sink::of(&totals, None));
        let starts = grid.array::<F>(Kind::Complex, chunking.shape());
        let how = Scan { axis: 1, exclusive: true, ..how };
        forward::<F>(grid, strategy, &Expression::of(totals), how, &starts, true);
        starts
    });

    let (dims, partitions) =
        chunking.launch(grid, fold_bound(expression, &lines).max(out.buffer_len()));
    let strides = lines.kept.strides_before(&lines.along);
    let lanes = grid.per_traversal(Some(config.lanes), None);
    // SAFETY: the kernel clamps the coordinates that it reads to the expression's shape, and writes
    // only within that shape, which is `out`'s. There is a start for each partition.
    unsafe {
        launch!(grid, dims => scan_kernel::<F>(
            expression.bind::<F>(&strides, lanes, &dims),
            out.strided(&strides[expression.inputs.len()], lanes, &dims),
            starts.iter().map(View::buffer).collect(), partitions, sizes(&lines.kept.shape),
            sizes(&lines.along.spans(config.lanes)), how.exclusive, config,
        ));
    }
}

/// `starts` is empty, or holds one array with the exclusive prefix of each chunk.
#[cube(launch_unchecked, address_type = "dynamic")]
fn scan_kernel<F: Real>(
    source: &Source,
    out: &mut StridedBuffer,
    starts: &Sequence<Buffer>,
    partitions: &Partitions,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    #[comptime] exclusive: bool,
    #[comptime] config: FoldConfig,
) {
    let pos = partitions.pos(config.traversal);
    let mut initial = ScanState::<F>::start(config.fold);
    #[unroll]
    for given in 0..starts.len() {
        initial = ScanState::<F>::at(starts[given].read::<F>(2 * pos.partition), config.fold);
    }
    scan_chunk::<F>(source, out, partitions, &pos, kept, shape, initial, exclusive, config);
}
