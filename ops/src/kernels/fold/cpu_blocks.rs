//! Reductions and scans on a CPU, which works on a block of elements at a time, in loops that vectorise.

use cubecl::prelude::*;

use super::partition::{Plan, Split, join_all, lane_of};
use super::reduce::{Sink, SinkLaunch};
use super::scan::Scan;
use crate::expr::Program;
use crate::kernels::launch::grid::item;
use crate::kernels::launch::operand::{Operand, coordinates, joined, sizes};
use crate::kernels::launch::source::{BLOCK, Source, SourceExpand, Staged, StagedExpand};
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Lines;
use crate::plan::Traversal;
use crate::{Complex, Fold, Partial, Real, Running};

/// A CPU adds this many times into one total. More would cost a sum its accuracy.
pub(super) const BLOCK_TURNS: usize = 16;

/// A CPU's blocks lie along the lines or, if the lines are better read side by side, across them.
pub(super) fn block_split(program: &Program, lines: &Lines, plan: &mut Plan) -> Split {
    let (row, beside) = (lines.along.row_len(), lines.kept.row_len());
    let across = if lines.is_across() { beside >= row.min(8) } else { row < beside.min(16) };
    let steps: usize =
        if across { lines.along.count() } else { lines.along.spans(BLOCK).iter().product() };
    // Several rows at once keep more reads in flight, and are joined in registers. Within a row
    // that would read a page out of order, which defeats prefetching.
    let is_bunched = across && plan.lanes * plan.loads > 2 && !program.has_rare_path();
    (plan.lanes, plan.loads) = (1, if is_bunched { 4 } else { 1 });
    let parts = steps.div_ceil(BLOCK_TURNS * plan.loads);
    Split { lines: lines.kept.count(), parts, members: 1, turns: steps, across }
}

pub(super) fn fold_blocks<F: Real>(
    grid: Grid,
    expression: &Expression,
    Lines { kept, along }: &Lines,
    plan: Plan,
    split: Split,
    sink: SinkLaunch,
) {
    let (outer, inner) = if split.across { (along, kept) } else { (kept, along) };
    let spans = inner.spans(BLOCK);
    let groups = if split.across { spans.iter().product() } else { split.lines };
    let launch = grid.plan(groups * split.parts, 0);
    // SAFETY: the kernel visits only coordinates within the expression's shape, and writes one
    // element of the sink for each part of each line.
    unsafe {
        blocks_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count.clone(),
            launch.dim,
            launch.address,
            expression.bind::<F>(&outer.strides_before(inner), None, &launch),
            sink,
            sizes(&outer.shape),
            sizes(&spans),
            inner.row_len(),
            split.lines,
            groups,
            split.parts,
            split.turns,
            split.across,
            plan,
        );
    }
}

/// Keeps a partial result for each element of a block. An item is one part of a group of lines: of
/// one line, or of a block of them if the blocks lie `across`. A whole line takes so many `steps`.
#[cube(launch_unchecked, address_type = "dynamic")]
fn blocks_kernel<F: Real>(
    source: &Source,
    sink: &mut Sink,
    outer: &Sequence<usize>,
    spans: &Sequence<usize>,
    row_len: usize,
    lines: usize,
    groups: usize,
    parts: usize,
    steps: usize,
    #[comptime] across: bool,
    #[comptime] plan: Plan,
) {
    let item = item(plan.traversal);
    if item < groups * parts {
        let group = select(across, item % groups, item / parts);
        let part = select(across, item / groups, item % parts);
        let rank = spans.len();
        let in_row = spans[comptime!(rank - 1)];
        let count = comptime!(source.program.outputs.len());
        let mut staged = Staged::<F>::new(count);
        let mut totals = Staged::<F>::new(comptime!(plan.fold.width()));
        let mut used = min(row_len - select(across, group % in_row * BLOCK, 0usize), BLOCK);
        for element in 0..used {
            totals.set(element, Partial::<F>::identity(plan.fold), plan.fold);
        }

        let blocks = Blocks { outer: outer.clone(), spans: spans.clone(), row_len, group, across };
        let share = comptime!(BLOCK_TURNS * plan.loads);
        let end = min((part + 1) * share, steps);
        let mut step = part * share;
        if comptime!(plan.loads > 1) {
            while step + plan.loads <= end {
                blocks.fold::<F>(source, step, &mut staged, &mut totals, plan.loads, plan);
                step += plan.loads;
            }
        }
        while step < end {
            blocks.fold::<F>(source, step, &mut staged, &mut totals, 1usize, plan);
            step += 1;
        }

        if comptime!(across) {
            let line = group / in_row * row_len + group % in_row * BLOCK;
            for element in 0..used {
                let total = totals.get(element, plan.fold);
                sink.write::<F>(part * lines + line + element, total, plan.fold);
            }
        } else {
            while used > 1 {
                let kept = used - used / 2;
                for element in 0..used / 2 {
                    let later = totals.get(kept + element, plan.fold);
                    let both = totals.get(element, plan.fold).join(later, plan.fold);
                    totals.set(element, both, plan.fold);
                }
                used = kept;
            }
            sink.write::<F>(item, totals.get(0usize, plan.fold), plan.fold);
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
    across: bool,
}

#[cube]
impl Blocks {
    /// Joins to the `totals` the block of `step`, or if they lie across, so many blocks from it on.
    fn fold<F: Real>(
        &self,
        source: &Source,
        step: usize,
        staged: &mut Staged<F>,
        totals: &mut Staged<F>,
        #[comptime] count: usize,
        #[comptime] plan: Plan,
    ) {
        let (across, rank) = (comptime!(self.across), self.spans.len());
        let span = select(across, self.group, step);
        let block = coordinates(span, &self.spans);
        let first = block[comptime!(rank - 1)] * BLOCK;
        let len = min(self.row_len - first, BLOCK);
        let start = span / self.spans[comptime!(rank - 1)] * self.row_len + first;
        let mut rows = Sequence::<Sequence<usize>>::new();
        #[unroll]
        for later in 0..count {
            let row = coordinates(select(across, step + later, self.group), &self.outer);
            rows.push(joined(&row, &block));
        }

        source.stage::<F>(&rows[0], first, len, staged);
        for element in 0..len {
            let mut all = Sequence::<Partial<F>>::new();
            #[unroll]
            for later in 0..count {
                let position = select(across, step + later, start + element);
                let outputs = source.outputs::<F>(&rows[later], first, element, &*staged);
                all.push(Partial::<F>::from_outputs(&outputs, position, plan));
            }
            let own = join_all::<F>(&all, 0usize, count, plan.fold);
            totals.set(element, totals.get(element, plan.fold).join(own, plan.fold), plan.fold);
        }
    }
}

/// Scans lines that lie side by side in memory, a block of them at a time.
pub(super) fn scan_blocks<F: Real>(
    grid: Grid,
    expression: &Expression,
    Lines { kept, along }: &Lines,
    how: Scan,
    out: &View,
) {
    let (spans, strides) = (kept.spans(BLOCK), along.strides_before(kept));
    let groups = spans.iter().product();
    let launch = grid.plan(groups, 0);
    // SAFETY: the kernel visits only coordinates within the expression's shape, which is `out`'s.
    unsafe {
        scan_blocks_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count.clone(),
            launch.dim,
            launch.address,
            expression.bind::<F>(&strides, None, &launch),
            out.operand(&strides[expression.inputs.len()], None, &launch),
            sizes(&spans),
            kept.row_len(),
            groups,
            along.count(),
            how.fold,
            how.exclusive,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn scan_blocks_kernel<F: Real>(
    source: &Source,
    out: &mut Operand,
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
        let mut staged = Staged::<F>::new(count);
        let mut held = Staged::<F>::new(3usize);
        for element in 0..len {
            held.hold(element, Running::<F>::start(fold));
        }

        for step in 0..steps {
            let mut along = Sequence::<usize>::new();
            along.push(step);
            let at = joined(&along, &block);
            let row = out.row(&at);
            source.stage::<F>(&at, first, len, &mut staged);
            for element in 0..len {
                let outputs = source.outputs::<F>(&at, first, element, &staged);
                let before = held.running(element);
                let after = before.step(outputs[0], outputs[comptime!(count - 1)], fold);
                let mut result = Sequence::<Complex<F>>::new();
                result.push(Complex::<F>::choose(exclusive, before.value(fold), after.value(fold)));
                out.write::<F>(row, first + element, &result);
                held.hold(element, after.settled(fold));
            }
        }
    }
}

/// Only a program with a rare path needs a loop of its own. Any other joins the loop that uses it.
#[cube]
impl Source {
    fn stage<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        len: usize,
        staged: &mut Staged<F>,
    ) {
        if comptime!(self.program.has_rare_path()) {
            self.evaluate_block::<F>(at, first, len, staged);
        }
    }

    /// The outputs for one element of the block that was staged last.
    fn outputs<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        element: usize,
        staged: &Staged<F>,
    ) -> Sequence<Complex<F>> {
        if comptime!(self.program.has_rare_path()) {
            staged.all(comptime!(self.program.outputs.len()), element)
        } else {
            lane_of::<F>(
                &self.evaluate::<F>(&self.load::<F>(at, first + element, 1usize), 1usize),
                0usize,
            )
        }
    }
}

#[cube]
impl<F: Real> Staged<F> {
    fn running(&self, element: usize) -> Running<F> {
        let fields = self.all(3usize, element);
        Running::<F> { before: Partial::<F>::new(fields[0], fields[1], fields[1]), own: fields[2] }
    }

    fn hold(&mut self, element: usize, running: Running<F>) {
        self.write(0usize, element, running.before.value);
        self.write(1usize, element, running.before.tag);
        self.write(2usize, element, running.own);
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
