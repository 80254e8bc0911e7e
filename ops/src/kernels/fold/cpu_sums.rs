//! Sums and means along long rows on a CPU, of elements that cost nothing to compute.
//!
//! A sum treats both parts alike, so here they stay interleaved and the accumulators stay in
//! registers. The general kernel de-interleaves them, and goes through memory for each block.

use cubecl::prelude::*;

use super::cpu_blocks::BLOCK_ITERS;
use super::partition::{Chunking, FoldConfig, join_all, lane_of};
use super::sink::{Sink, SinkLaunch};
use crate::expr::Program;
use crate::kernels::launch::{
    BLOCK, Expression, Grid, Lanes, Source, coordinates, item, joined, launch, sizes,
};
use crate::layout::Lines;
use crate::scalar::real::rounded::*;
use crate::{Complex, Fold, Partial, Real};

/// The number of accumulators.
const LANES: usize = 16;

/// Whether [`sum_rows`] suits a fold. It unrolls a whole block, which would compile a costly
/// program too slowly.
pub(super) fn are_plain_rows(
    program: &Program,
    lines: &Lines,
    fold: Fold,
    chunking: &Chunking,
) -> bool {
    matches!(fold, Fold::Sum | Fold::Mean)
        && !chunking.strided
        && program.cost() == 0
        && lines.along.row_len() >= BLOCK
}

pub(super) fn sum_rows<F: Real>(
    grid: Grid,
    expression: &Expression,
    Lines { kept, along }: &Lines,
    config: FoldConfig,
    chunking: Chunking,
    sink: SinkLaunch,
) {
    let dims = grid.dims(chunking.lines * chunking.chunks, 0);
    // SAFETY: the kernel reads a whole block only if the row holds it, and writes one element of the
    // sink for each chunk of each line.
    unsafe {
        launch!(grid, dims => sums_kernel::<F>(
            expression.bind::<F>(&kept.strides_before(along), None, &dims), sink,
            sizes(&kept.shape), sizes(&along.spans(BLOCK)), along.row_len(), chunking.lines,
            chunking.chunks, chunking.iters, config,
        ));
    }
}

/// An item is one chunk of a line of `steps` blocks.
#[cube(launch_unchecked, address_type = "dynamic")]
fn sums_kernel<F: Real>(
    source: &Source,
    sink: &mut Sink,
    kept: &Sequence<usize>,
    spans: &Sequence<usize>,
    row_len: usize,
    lines: usize,
    chunks: usize,
    steps: usize,
    #[comptime] config: FoldConfig,
) {
    let item = item(config.traversal);
    if item < lines * chunks {
        let (line, chunk, rank) = (coordinates(item / chunks, kept), item % chunks, spans.len());
        let mut rest = Partial::<F>::identity(config.fold);
        let width = comptime!(config.fold.width());
        let mut totals = Array::<F>::new(comptime!(2 * LANES * width));
        #[unroll]
        for number in 0..comptime!(2 * LANES * width) {
            totals[number] = rest.value.re;
        }

        for step in chunk * BLOCK_ITERS..min((chunk + 1) * BLOCK_ITERS, steps) {
            let block = coordinates(step, spans);
            let (at, first) = (joined(&line, &block), block[comptime!(rank - 1)] * BLOCK);
            if first + BLOCK <= row_len {
                let values = source.evaluate::<F>(&source.load::<F>(&at, first, BLOCK), BLOCK);
                #[unroll]
                for lane in 0..LANES {
                    let own = sum_of_lane::<F>(&values, lane, comptime!(BLOCK / LANES), config);
                    let fields = own.fields();
                    #[unroll]
                    for field in 0..width {
                        let re = comptime!(2 * (field * LANES + lane));
                        let im = comptime!(re + 1);
                        totals[re] = totals[re].plus(fields[field].re);
                        totals[im] = totals[im].plus(fields[field].im);
                    }
                }
            } else {
                for element in first..row_len {
                    let one = source.evaluate::<F>(&source.load::<F>(&at, element, 1usize), 1usize);
                    rest = rest.extend(sum_of_lane::<F>(&one, 0usize, 1usize, config), config.fold);
                }
            }
        }

        let mut all = Sequence::<Partial<F>>::new();
        #[unroll]
        for lane in 0..LANES {
            let mut fields = Sequence::<Complex<F>>::new();
            #[unroll]
            for field in 0..width {
                let re = comptime!(2 * (field * LANES + lane));
                fields.push(Complex::<F>::new(totals[re], totals[comptime!(re + 1)]));
            }
            all.push(Partial::<F>::from_fields(&fields));
        }
        let total = join_all::<F>(&all, 0usize, LANES, config.fold).join(rest, config.fold);
        sink.write::<F>(item, total, config.fold);
    }
}

/// The sum of `count` of the `values`, which are [`LANES`] apart from `lane` on.
#[cube]
fn sum_of_lane<F: Real>(
    values: &Lanes<F>,
    #[comptime] lane: usize,
    #[comptime] count: usize,
    #[comptime] config: FoldConfig,
) -> Partial<F> {
    let mut all = Sequence::<Partial<F>>::new();
    #[unroll]
    for iter in 0..count {
        let outputs = lane_of::<F>(values, comptime!(iter * LANES + lane));
        all.push(Partial::<F>::from_outputs(&outputs, 0usize, config));
    }
    join_all::<F>(&all, 0usize, count, config.fold)
}
