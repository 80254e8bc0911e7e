//! Reductions and scans on a CPU, which works on a block of elements at a time, in loops that vectorise.

use cubecl::prelude::*;

use super::partition::{Chunking, FoldConfig, join_all, lane_of};
use super::sink::{Sink, SinkLaunch};
use crate::expr::Program;
use crate::kernels::launch::{
    BLOCK, Expression, Grid, LocalBlocks, LocalBlocksExpand, Source, SourceExpand, StridedBuffer,
    View, coordinates, item, joined, launch, sizes, unit_step,
};
use crate::layout::Lines;
use crate::plan::{Scan, Traversal};
use crate::{Complex, Fold, Partial, Real, ScanState};

/// The additions into one accumulator. More would cost a sum its accuracy.
pub(super) const BLOCK_ITERS: usize = 16;

/// A CPU's blocks run along the lines or, if those are strided, across neighbouring lines.
pub(super) fn block_chunking(
    program: &Program,
    lines: &Lines,
    config: &mut FoldConfig,
) -> Chunking {
    let (row, beside) = (lines.along.row_len(), lines.kept.row_len());
    let strided = if lines.is_strided() { beside >= row.min(8) } else { row < beside.min(16) };
    let steps: usize =
        if strided { lines.along.count() } else { lines.along.spans(BLOCK).iter().product() };
    // Several rows at once keep more loads in flight, and are combined in registers. Within a row
    // that would read a page out of order, which defeats prefetching.
    let is_unrolled = strided && config.lanes * config.loads > 2 && !program.has_rare_path();
    (config.lanes, config.loads) = (1, if is_unrolled { 4 } else { 1 });
    let chunks = steps.div_ceil(BLOCK_ITERS * config.loads);
    Chunking { lines: lines.kept.count(), chunks, members: 1, iters: steps, strided }
}

pub(super) fn fold_blocks<F: Real>(
    grid: Grid,
    expression: &Expression,
    Lines { kept, along }: &Lines,
    config: FoldConfig,
    chunking: Chunking,
    sink: SinkLaunch,
) {
    let (outer, inner) = if chunking.strided { (along, kept) } else { (kept, along) };
    let spans = inner.spans(BLOCK);
    let groups = if chunking.strided { spans.iter().product() } else { chunking.lines };
    let dims = grid.dims(groups * chunking.chunks, 0);
    // SAFETY: the kernel visits only coordinates within the expression's shape, and writes one
    // element of the sink for each chunk of each line.
    unsafe {
        launch!(grid, dims => blocks_kernel::<F>(
            expression.bind::<F>(&outer.strides_before(inner), None, &dims), sink,
            sizes(&outer.shape), sizes(&spans), inner.row_len(), chunking.lines, groups,
            chunking.chunks, chunking.iters, chunking.strided, config,
        ));
    }
}

/// Keeps a partial result for each element of a block. An item is one chunk of one line, or of a
/// block of lines if they are `strided`. A whole line takes `steps` steps.
#[cube(launch_unchecked, address_type = "dynamic")]
fn blocks_kernel<F: Real>(
    source: &Source,
    sink: &mut Sink,
    outer: &Sequence<usize>,
    spans: &Sequence<usize>,
    row_len: usize,
    lines: usize,
    groups: usize,
    chunks: usize,
    steps: usize,
    #[comptime] strided: bool,
    #[comptime] config: FoldConfig,
) {
    let item = item(config.traversal);
    if item < groups * chunks {
        let group = select(strided, item % groups, item / chunks);
        let chunk = select(strided, item / groups, item % chunks);
        let rank = spans.len();
        let in_row = spans[comptime!(rank - 1)];
        let count = comptime!(source.program.outputs.len());
        let mut local = LocalBlocks::<F>::new(count);
        let mut totals = LocalBlocks::<F>::new(comptime!(config.fold.width()));
        let mut used = min(row_len - select(strided, group % in_row * BLOCK, 0usize), BLOCK);
        for element in range_stepped(0, used, unit_step(comptime!(source.is_tiny))) {
            totals.set(element, Partial::<F>::identity(config.fold), config.fold);
        }

        let blocks = Blocks { outer: outer.clone(), spans: spans.clone(), row_len, group, strided };
        let share = comptime!(BLOCK_ITERS * config.loads);
        let end = min((chunk + 1) * share, steps);
        let mut step = chunk * share;
        if comptime!(config.loads > 1) {
            while step + config.loads <= end {
                blocks.fold::<F>(source, step, &mut local, &mut totals, config.loads, config);
                step += config.loads;
            }
        }
        while step < end {
            blocks.fold::<F>(source, step, &mut local, &mut totals, 1usize, config);
            step += 1;
        }

        if comptime!(strided) {
            let line = group / in_row * row_len + group % in_row * BLOCK;
            for element in range_stepped(0, used, unit_step(comptime!(source.is_tiny))) {
                let total = totals.get(element, config.fold);
                sink.write::<F>(chunk * lines + line + element, total, config.fold);
            }
        } else {
            while used > 1 {
                let kept = used - used / 2;
                for element in range_stepped(0, used / 2, unit_step(comptime!(source.is_tiny))) {
                    let later = totals.get(kept + element, config.fold);
                    let both = totals.get(element, config.fold).join(later, config.fold);
                    totals.set(element, both, config.fold);
                }
                used = kept;
            }
            sink.write::<F>(item, totals.get(0usize, config.fold), config.fold);
        }
    }
}

/// The blocks of one group of lines.
#[derive(CubeType)]
struct Blocks {
    outer: Sequence<usize>,
    spans: Sequence<usize>,
    row_len: usize,
    group: usize,
    #[cube(comptime)]
    strided: bool,
}

#[cube]
impl Blocks {
    /// Folds the block of `step` into the `totals` or, for strided lines, `count` blocks from it on.
    fn fold<F: Real>(
        &self,
        source: &Source,
        step: usize,
        local: &mut LocalBlocks<F>,
        totals: &mut LocalBlocks<F>,
        #[comptime] count: usize,
        #[comptime] config: FoldConfig,
    ) {
        let (strided, rank) = (comptime!(self.strided), self.spans.len());
        let span = select(strided, self.group, step);
        let block = coordinates(span, &self.spans);
        let first = block[comptime!(rank - 1)] * BLOCK;
        let len = min(self.row_len - first, BLOCK);
        let start = span / self.spans[comptime!(rank - 1)] * self.row_len + first;
        let mut rows = Sequence::<Sequence<usize>>::new();
        #[unroll]
        for later in 0..count {
            let row = coordinates(select(strided, step + later, self.group), &self.outer);
            rows.push(joined(&row, &block));
        }

        source.precompute::<F>(&rows[0], first, len, local);
        for element in range_stepped(0, len, unit_step(comptime!(source.is_tiny))) {
            let mut all = Sequence::<Partial<F>>::new();
            #[unroll]
            for later in 0..count {
                let position = select(strided, step + later, start + element);
                let outputs = source.outputs::<F>(&rows[later], first, element, &*local);
                all.push(Partial::<F>::from_outputs(&outputs, position, config));
            }
            let own = join_all::<F>(&all, 0usize, count, config.fold);
            totals.set(
                element,
                totals.get(element, config.fold).join(own, config.fold),
                config.fold,
            );
        }
    }
}

/// Scans strided lines, a block of neighbours at a time.
pub(super) fn scan_blocks<F: Real>(
    grid: Grid,
    expression: &Expression,
    Lines { kept, along }: &Lines,
    how: Scan,
    out: &View,
) {
    let (spans, strides) = (kept.spans(BLOCK), along.strides_before(kept));
    let groups = spans.iter().product();
    let dims = grid.dims(groups, 0);
    // SAFETY: the kernel visits only coordinates within the expression's shape, which is `out`'s.
    unsafe {
        launch!(grid, dims => scan_blocks_kernel::<F>(
            expression.bind::<F>(&strides, None, &dims),
            out.strided(&strides[expression.inputs.len()], None, &dims), sizes(&spans),
            kept.row_len(), groups, along.count(), how.fold, how.exclusive,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn scan_blocks_kernel<F: Real>(
    source: &Source,
    out: &mut StridedBuffer,
    spans: &Sequence<usize>,
    row_len: usize,
    groups: usize,
    steps: usize,
    #[comptime] fold: Fold,
    #[comptime] exclusive: bool,
) {
    let group = item(Traversal::Chunks);
    if group < groups {
        let (block, rank) = (coordinates(group, spans), spans.len());
        let first = block[comptime!(rank - 1)] * BLOCK;
        let len = min(row_len - first, BLOCK);
        let count = comptime!(source.program.outputs.len());
        let mut local = LocalBlocks::<F>::new(count);
        let mut states = LocalBlocks::<F>::new(3usize);
        for element in range_stepped(0, len, unit_step(comptime!(source.is_tiny))) {
            states.set_state(element, ScanState::<F>::start(fold));
        }

        for step in 0..steps {
            let mut along = Sequence::<usize>::new();
            along.push(step);
            let at = joined(&along, &block);
            let row = out.row(&at);
            source.precompute::<F>(&at, first, len, &mut local);
            for element in range_stepped(0, len, unit_step(comptime!(source.is_tiny))) {
                let outputs = source.outputs::<F>(&at, first, element, &local);
                let before = states.get_state(element);
                let after = before.step(outputs[0], outputs[comptime!(count - 1)], fold);
                let mut result = Sequence::<Complex<F>>::new();
                result.push(Complex::<F>::choose(exclusive, before.value(fold), after.value(fold)));
                out.write::<F>(row, first + element, &result);
                states.set_state(element, after.flushed(fold));
            }
        }
    }
}

/// Only a program with a rare path needs a loop of its own. Any other joins the loop that uses it.
#[cube]
impl Source {
    fn precompute<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        len: usize,
        local: &mut LocalBlocks<F>,
    ) {
        if comptime!(self.program.has_rare_path()) {
            self.evaluate_block::<F>(at, first, len, local);
        }
    }

    /// The outputs for one element of the block that was precomputed last.
    fn outputs<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        element: usize,
        local: &LocalBlocks<F>,
    ) -> Sequence<Complex<F>> {
        if comptime!(self.program.has_rare_path()) {
            local.all(comptime!(self.program.outputs.len()), element)
        } else {
            lane_of::<F>(
                &self.evaluate::<F>(&self.load::<F>(at, first + element, 1usize), 1usize),
                0usize,
            )
        }
    }
}

#[cube]
impl<F: Real> LocalBlocks<F> {
    fn get_state(&self, element: usize) -> ScanState<F> {
        let fields = self.all(3usize, element);
        ScanState::<F> {
            before: Partial::<F>::new(fields[0], fields[1], fields[1]),
            own: fields[2],
        }
    }

    fn set_state(&mut self, element: usize, state: ScanState<F>) {
        self.write(0usize, element, state.before.value);
        self.write(1usize, element, state.before.tag);
        self.write(2usize, element, state.own);
    }

    fn all(&self, #[comptime] blocks: usize, element: usize) -> Sequence<Complex<F>> {
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for block in 0..blocks {
            values.push(self.read(block, element));
        }
        values
    }

    fn get(&self, element: usize, #[comptime] fold: Fold) -> Partial<F> {
        Partial::<F>::from_fields(&self.all(comptime!(fold.width()), element))
    }

    fn set(&mut self, element: usize, value: Partial<F>, #[comptime] fold: Fold) {
        let fields = value.fields();
        #[unroll]
        for block in 0..comptime!(fold.width()) {
            self.write(block, element, fields[block]);
        }
    }
}
