//! Scanning an expression along one axis.
//!
//! Given lines enough to fill the device, each is read once. Otherwise they are cut into parts, whose
//! totals are scanned first: in the same launch if a cube may wait for another, and else in others.

use crate::kernels::launch::grid::launch;

use cubecl::prelude::*;

use super::cpu_blocks::scan_blocks;
use super::look_back::scan_looking_back;
use super::partition::{ChunkHints, Chunking, Exchange, FoldConfig, Partitions, UnitPos, lane_of};
use super::reduce::{Items, Sink, fold_bound, fold_chunks, partial_arrays};
use crate::expr::{Kind, Program};
use crate::kernels::launch::buffer::Buffer;
use crate::kernels::launch::source::Source;
use crate::kernels::launch::strided::{StridedBuffer, coordinates, sizes};
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Lines;
use crate::plan::{CUBE_UNITS, FoldStrategy, PLANE};
use crate::{Complex, Fold, Partial, Real, ScanState};

/// How to scan an expression.
#[derive(Clone, Copy, Debug, Hash, serde::Serialize, serde::Deserialize)]
pub struct Scan {
    /// The axis to run along.
    pub axis: usize,
    /// A sum, a product or an affine fold.
    pub fold: Fold,
    /// Whether to run from the last element to the first.
    pub reverse: bool,
    /// Whether each result leaves out its own element.
    pub exclusive: bool,
}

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
    let lines = Lines::new(&expression.shape, &expression.strides([out]), &[how.axis]);
    let is_wide = lines.is_strided() && lines.kept.row_len() >= 8;
    if strategy == FoldStrategy::Chunks && is_wide && !reads_partials {
        return scan_blocks::<F>(grid, expression, &lines, how, out);
    }
    // A long step shares the cost of a team's scan, but along a line it spreads out the stores.
    let step = match how.fold {
        _ if lines.is_strided() || strategy == FoldStrategy::Chunks => 8,
        Fold::Sum => 2,
        _ => 4,
    };
    let program = &expression.program;
    let mut config = FoldConfig::new(grid, program, &lines, (how.fold, reads_partials), step);
    // The totals cost a CPU more than the scan itself, so it cuts lines only if most cores are idle.
    let min_units = grid.per_traversal(1 << 16, grid.units() / 4);
    // A plane scans quickest, but a cube is better if only that spares the lines from being cut.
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
    // only within that shape, which is `out`'s. There is a start for each team.
    unsafe {
        launch!(
            grid,
            dims,
            scan_kernel::<F>(
                expression.bind::<F>(&strides, lanes, &dims),
                out.strided(&strides[expression.inputs.len()], lanes, &dims),
                starts.iter().map(View::buffer).collect(),
                partitions,
                sizes(&lines.kept.shape),
                sizes(&lines.along.spans(config.lanes)),
                how.exclusive,
                config,
            )
        );
    }
}

/// The same parts in longer steps, as a reduction takes them.
pub(super) fn for_totals(
    grid: Grid,
    program: &Program,
    lines: &Lines,
    config: FoldConfig,
    chunking: Chunking,
) -> (FoldConfig, Chunking) {
    let times = FoldConfig::new(grid, program, lines, (config.fold, config.reads_partials), 8)
        .loads
        / config.loads;
    let times = if chunking.iters.is_multiple_of(times) { times } else { 1 };
    (
        FoldConfig { loads: config.loads * times, ..config },
        Chunking { iters: chunking.iters / times, ..chunking },
    )
}

/// `starts` is empty, or holds one array of what the scan holds at the start of each part.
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

/// Scans the part at `pos`, from what is `initial` at its start.
#[cube]
#[expect(clippy::too_many_arguments, reason = "they are a kernel's")]
pub(super) fn scan_chunk<F: Real>(
    source: &Source,
    out: &mut StridedBuffer,
    partitions: &Partitions,
    pos: &UnitPos,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    initial: ScanState<F>,
    #[comptime] exclusive: bool,
    #[comptime] config: FoldConfig,
) {
    let line = coordinates(pos.line, kept);
    let row = out.row(&line);
    let count = shape[0];
    let mut exchange = Exchange::<F>::new(config);
    let mut carried = initial;
    for iter in 0..partitions.active_iters(pos, config) {
        let first = ((pos.chunk * partitions.iters + iter) * partitions.members + pos.member)
            * config.loads;
        let step = Items::<F>::load(source, &line, shape, count, first, 1usize, config);
        let mut state = carried;
        if comptime!(config.is_cooperative) {
            let (before, all) =
                partitions.scan::<F>(&mut exchange, pos.member, step.fold(count, config));
            state = carried.advance(before, config.fold);
            carried = carried.advance(all, config.fold).flushed(config.fold);
        }

        #[unroll]
        for load in 0..config.loads {
            let mut results = Sequence::<Complex<F>>::new();
            #[unroll]
            for lane in 0..config.lanes {
                // Without `mut`, CubeCL would make this another name for a field of `state`.
                let mut result = state.value(config.fold);
                state = take::<F>(state, &lane_of::<F>(&step.outputs[load], lane), config);
                if comptime!(!exclusive) {
                    result = state.value(config.fold);
                }
                results.push(result);
            }
            let span = step.spans[load];
            if !pos.is_padding & (span < count) {
                out.write::<F>(row, span * config.lanes, &results);
            }
        }
        if comptime!(!config.is_cooperative) {
            carried = state.flushed(config.fold);
        }
    }
}

#[cube]
fn take<F: Real>(
    state: ScanState<F>,
    outputs: &Sequence<Complex<F>>,
    #[comptime] config: FoldConfig,
) -> ScanState<F> {
    let count = outputs.len();
    if comptime!(config.reads_partials) {
        state.advance(Partial::<F>::from_fields(outputs), config.fold)
    } else {
        state.step(outputs[0], outputs[comptime!(count - 1)], config.fold)
    }
}
