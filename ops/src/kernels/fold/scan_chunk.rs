//! Scanning one chunk of a line from its exclusive prefix.

use cubecl::prelude::*;

use super::items::Items;
use super::partition::{Chunking, Exchange, FoldConfig, Partitions, UnitPos, lane_of};
use crate::expr::Program;
use crate::kernels::launch::{Grid, Source, StridedBuffer, coordinates};
use crate::layout::Lines;
use crate::{Complex, Partial, Real, ScanState};

/// The same chunks with more items in each iteration, as a reduction takes them.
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

/// Scans the chunk at `pos`, from its `initial` state.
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
