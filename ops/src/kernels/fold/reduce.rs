//! Reducing an expression over some of its axes, in as many launches as its length needs.

use cubecl::prelude::*;

use super::cpu_blocks::{block_chunking, fold_blocks};
use super::cpu_sums::{are_plain_rows, sum_rows};
use super::extremes::Extreme;
use super::items::Items;
use super::partition::{ChunkHints, Chunking, Exchange, FoldConfig, Partitions, UnitPos};
use super::sink::{Sink, SinkLaunch};
use crate::expr::Kind;
use crate::kernels::launch::{
    Expression, Grid, Source, View, coordinates, index_bound, launch, sizes,
};
use crate::layout::Lines;
use crate::plan::{CUBE_UNITS, FoldStrategy};
use crate::{Fold, Partial, Real};

#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    pub strategy: FoldStrategy,
    /// In ascending order.
    pub axes: &'a [usize],
    pub fold: Fold,
    pub divisor: f64,
    /// A dense array for the results, and one for their positions if the fold has those.
    pub outputs: &'a [View],
}

/// Reduces an expression that has elements, computing in `F`.
pub fn reduce<F: Real>(grid: Grid, expression: &Expression, reduction: Reduction) {
    let mut partials = pass::<F>(grid, expression, reduction, false);
    while let Some(arrays) = partials {
        let reduction = Reduction { axes: &[1], ..reduction };
        partials = pass::<F>(grid, &Expression::of(arrays), reduction, true);
    }
}

/// Writes the outputs, or else returns partial results to reduce along their middle axis.
fn pass<F: Real>(
    grid: Grid,
    expression: &Expression,
    Reduction { strategy, axes, fold, divisor, outputs }: Reduction,
    reads_partials: bool,
) -> Option<Vec<View>> {
    let grid = grid.for_work(expression.work());
    let lines = Lines::new(&expression.shape, &expression.strides([]), axes);
    assert!(outputs.iter().all(|array| array.is_dense() && array.count() == lines.kept.count()));
    let program = &expression.program;
    let mut config = FoldConfig::new(grid, program, &lines, (fold, reads_partials), 8);
    let chunking = match strategy {
        FoldStrategy::Chunks => block_chunking(program, &lines, &mut config),
        _ => {
            let hints = ChunkHints { strategy, min_units: 1 << 17, members: CUBE_UNITS, iters: 16 };
            Chunking::new(grid, program, &lines, &mut config, hints)
        }
    };
    let partials = (chunking.chunks > 1).then(|| partial_arrays::<F>(grid, &chunking, fold));
    let sink = match &partials {
        Some(arrays) => Sink::of(arrays, None),
        None => Sink::of(outputs, Some(InputScalar::new(divisor, F::elem_type_native()))),
    };
    match strategy {
        FoldStrategy::Chunks if are_plain_rows(program, &lines, fold, &chunking) => {
            sum_rows::<F>(grid, expression, &lines, config, chunking, sink);
        }
        FoldStrategy::Chunks => fold_blocks::<F>(grid, expression, &lines, config, chunking, sink),
        _ => fold_chunks::<F>(grid, expression, &lines, config, chunking, sink),
    }
    partials
}

/// Scratch for the partial result of each chunk.
pub(super) fn partial_arrays<F: Real>(grid: Grid, chunking: &Chunking, fold: Fold) -> Vec<View> {
    (0..fold.width()).map(|_| grid.array::<F>(Kind::Complex, chunking.shape())).collect()
}

/// A bound on the indices of a fold, with the overshoot of its last iteration.
pub(super) fn fold_bound(expression: &Expression, lines: &Lines) -> usize {
    index_bound(&expression.inputs).max(4 * lines.kept.count()).max(4 * lines.along.count())
}

/// Folds each chunk of each line into its own element of `sink`.
pub(super) fn fold_chunks<F: Real>(
    grid: Grid,
    expression: &Expression,
    lines: &Lines,
    config: FoldConfig,
    chunking: Chunking,
    sink: SinkLaunch,
) {
    let (dims, partitions) = chunking.launch(grid, fold_bound(expression, lines));
    let strides = lines.kept.strides_before(&lines.along);
    let lanes = grid.per_traversal(Some(config.lanes), None);
    // SAFETY: the kernel clamps its coordinates to the expression's shape, and each partition that is
    // not padding writes only its own element. Its loops are bounded by the chunking.
    unsafe {
        launch!(grid, dims => reduce_kernel::<F>(
            expression.bind::<F>(&strides, lanes, &dims), sink, partitions,
            sizes(&lines.kept.shape), sizes(&lines.along.spans(config.lanes)),
            lines.along.count() / config.lanes, config,
        ));
    }
}

/// `kept` is the shape of the lines, and `shape` that of one line, in spans, of which it has `count`.
#[cube(launch_unchecked, address_type = "dynamic")]
fn reduce_kernel<F: Real>(
    source: &Source,
    sink: &mut Sink,
    partitions: &Partitions,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    count: usize,
    #[comptime] config: FoldConfig,
) {
    let pos = partitions.pos(config.traversal);
    let total = fold_chunk::<F>(source, partitions, &pos, kept, shape, count, config);
    if !pos.is_padding & (pos.member == 0) {
        sink.write::<F>(pos.partition, total, config.fold);
    }
}

/// The aggregate of the chunk at `pos`, which every member of its partition gets.
#[cube]
pub(super) fn fold_chunk<F: Real>(
    source: &Source,
    partitions: &Partitions,
    pos: &UnitPos,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    count: usize,
    #[comptime] config: FoldConfig,
) -> Partial<F> {
    let line = coordinates(pos.line, kept);
    let share = partitions.iters * config.loads;
    // A fold that does not commute takes a blocked arrangement. The others take a striped one.
    let is_ordered = comptime!(config.fold == Fold::Affine);
    let stride = select(is_ordered, 1usize, partitions.members);
    let first =
        pos.chunk * partitions.members * share + pos.member * select(is_ordered, share, 1usize);

    let mut total = Partial::<F>::identity(config.fold);
    let mut iters = partitions.active_iters(pos, config);
    if comptime!(config.compares_plainly) {
        let mut best = Extreme::<F>::new();
        for iter in 0..iters {
            let next = first + iter * config.loads * stride;
            let step = Items::<F>::load(source, &line, shape, count, next, stride, config);
            best.meet(&step, count, config);
        }
        total = Partial::<F>::choose(best.is_sure(config.fold), best.partial(config.fold), total);
        iters = select(best.is_sure(config.fold), 0usize, iters * config.loads);
    }
    // A rare path takes one load at a time, which keeps its code short.
    let each = comptime!(FoldConfig {
        loads: if config.compares_plainly { 1 } else { config.loads },
        ..config
    });
    for iter in 0..iters {
        let next = first + iter * each.loads * stride;
        let step = Items::<F>::load(source, &line, shape, count, next, stride, each);
        total = total.extend(step.fold(count, each), config.fold);
    }
    if comptime!(config.is_cooperative) {
        let (_, all) = partitions.scan::<F>(&mut Exchange::<F>::new(config), pos.member, total);
        total = all;
    }
    total
}
