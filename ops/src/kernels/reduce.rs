//! Reducing an expression over some of its axes, in as many launches as its length needs.

use cubecl::prelude::*;

use super::column::Column;
use super::grid::{Grid, Traversal, item, knob};
use super::operand::{coordinates, joined, sizes};
use super::source::{BLOCK, Expression, Lanes, Source, Staged, StagedExpand};
use super::team::{Board, Plan, Split, Teams, join_all, lane_of};
use super::view::{View, reach};
use crate::expr::Kind;
use crate::fold::{Fold, POSITION_BITS, Partial};
use crate::layout::Lines;
use crate::{Complex, Real};

/// A CPU adds this many blocks one after another. More would cost a sum its accuracy.
const BLOCK_TURNS: usize = 16;

/// What to reduce an expression to.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    /// The axes to reduce, in ascending order.
    pub axes: &'a [usize],
    /// How elements combine.
    pub fold: Fold,
    /// See [`Fold`].
    pub divisor: f64,
    /// A dense array for the results, and one for their positions if the fold chooses.
    pub outputs: &'a [View],
}

/// Reduces an expression that has elements, computing in `F`.
pub fn reduce<F: Real>(grid: Grid, expression: &Expression, reduction: Reduction) {
    let mut partials = stage::<F>(grid, expression, reduction, false);
    while let Some(arrays) = partials {
        let reduction = Reduction { axes: &[1], ..reduction };
        partials = stage::<F>(grid, &Expression::of(arrays), reduction, true);
    }
}

/// Writes the outputs, or else returns partial results to reduce along their middle axis.
fn stage<F: Real>(
    grid: Grid,
    expression: &Expression,
    Reduction { axes, fold, divisor, outputs }: Reduction,
    resumes: bool,
) -> Option<Vec<View>> {
    let lines = Lines::new(&expression.shape, &expression.strides([]), axes);
    assert!(outputs.iter().all(|array| array.is_dense() && array.count() == lines.kept.count()));
    let mut plan = Plan::new(grid, expression, &lines, fold, resumes);
    let split = match grid.traversal {
        Traversal::Vectors => {
            Split::of(grid, expression, &lines, &mut plan, knob("RENOUGH", 1 << 18))
        }
        Traversal::Chunks => block_split(&lines),
    };
    let partials = (split.parts > 1).then(|| partial_arrays::<F>(grid, &split, fold));
    let sink = match &partials {
        Some(arrays) => Sink::of(arrays, None),
        None => Sink::of(outputs, Some(InputScalar::new(divisor, F::elem_type_native()))),
    };
    match grid.traversal {
        Traversal::Vectors => fold_parts::<F>(grid, expression, &lines, plan, split, sink),
        Traversal::Chunks => fold_blocks::<F>(grid, expression, &lines, plan, split, sink),
    }
    partials
}

impl Plan {
    pub(super) fn new(
        grid: Grid,
        expression: &Expression,
        lines: &Lines,
        fold: Fold,
        resumes: bool,
    ) -> Self {
        let lanes = if lines.is_across() { 1 } else { lines.along.lanes() };
        // Several loads in flight hide a memory's delay, but each repeats the program's code.
        let is_short = expression.program.cost() <= 8 && !fold.chooses();
        let loads = if is_short { knob("LOADS", 4) } else { 2 / lanes };
        Self { fold, resumes, lanes, loads, has_teams: false, traversal: grid.traversal }
    }
}

impl Split {
    /// Cuts the lines into the steps of `plan`, and tells it whether there are teams.
    pub(super) fn of(
        grid: Grid,
        expression: &Expression,
        lines: &Lines,
        plan: &mut Plan,
        enough: usize,
    ) -> Self {
        let sizes = (lines.kept.count(), lines.along.count().div_ceil(plan.lanes * plan.loads));
        let split = Self::new(grid, &expression.program, sizes, lines.is_across(), enough);
        plan.has_teams = split.members > 1;
        split
    }
}

/// Room for the partial result of each part.
pub(super) fn partial_arrays<F: Real>(grid: Grid, split: &Split, fold: Fold) -> Vec<View> {
    (0..fold.width()).map(|_| grid.array::<F>(Kind::Complex, split.shape())).collect()
}

/// Where each team's result goes.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Sink {
    columns: Sequence<Column>,
    /// One if the results are final, and none if they are partial.
    divisors: Sequence<InputScalar>,
    #[cube(comptime)]
    kind: Kind,
}

impl Sink {
    pub(super) fn of(arrays: &[View], divisor: Option<InputScalar>) -> SinkLaunch {
        let columns = arrays.iter().map(View::column).collect();
        SinkLaunch::new(columns, divisor.into_iter().collect(), arrays[0].kind)
    }
}

#[cube]
impl Sink {
    fn write<F: Real>(&mut self, index: usize, result: Partial<F>, #[comptime] fold: Fold) {
        let divisors = self.divisors.len();
        if comptime!(divisors == 0) {
            let fields = result.fields();
            #[unroll]
            for field in 0..self.columns.len() {
                let column = &mut self.columns[field];
                column.write::<F>(2 * index, fields[field]);
            }
        } else {
            let value = result.finish(self.divisors[0].get::<F>(), fold);
            let results = &mut self.columns[0];
            if comptime!(self.kind == Kind::Complex) {
                results.write::<F>(2 * index, value);
            } else {
                results.write_one::<F>(index, value.re);
            }
            if comptime!(fold.chooses()) {
                let high = u32::cast_from(result.tag.re) as usize;
                let low = u32::cast_from(result.tag.im) as usize;
                let positions = &mut self.columns[1];
                positions.write_one::<usize>(index, high << POSITION_BITS as usize | low);
            }
        }
    }
}

/// No index of a fold over these lines is larger, whatever its last turn overshoots.
pub(super) fn extent(expression: &Expression, lines: &Lines) -> usize {
    reach(&expression.inputs).max(4 * lines.kept.count()).max(4 * lines.along.count())
}

/// Folds each part of each line into `sink`, which has an element for each.
pub(super) fn fold_parts<F: Real>(
    grid: Grid,
    expression: &Expression,
    lines: &Lines,
    plan: Plan,
    split: Split,
    sink: SinkLaunch,
) {
    let (launch, teams) = split.launch(grid, extent(expression, lines));
    let strides = lines.kept.strides_before(&lines.along);
    let lanes = grid.per_traversal(Some(plan.lanes), None);
    // SAFETY: the kernel clamps its coordinates to the expression's shape, and only the units that
    // are not spare write, each to its team's element. Its loops are bounded by the split.
    unsafe {
        parts_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count.clone(),
            launch.dim,
            launch.address,
            expression.bind::<F>(&strides, lanes, &launch),
            sink,
            teams,
            sizes(&lines.kept.shape),
            sizes(&lines.along.spans(plan.lanes)),
            lines.along.count() / plan.lanes,
            plan,
        );
    }
}

/// The loads of one step along a line: spans `first`, `first + stride`, and so on.
#[derive(CubeType)]
pub(super) struct Step<F: Real> {
    /// The source's outputs for each load.
    pub(super) outputs: Sequence<Lanes<F>>,
    /// The span of each load. One past the end of the line has read the last span again.
    pub(super) spans: Sequence<usize>,
}

#[cube]
impl<F: Real> Step<F> {
    /// All loads come first, since a compiler moves none across a branch to a rare path.
    pub(super) fn load(
        source: &Source,
        line: &Sequence<usize>,
        shape: &Sequence<usize>,
        count: usize,
        first: usize,
        stride: usize,
        #[comptime] plan: Plan,
    ) -> Step<F> {
        let rank = shape.len();
        let mut loaded = Sequence::<Lanes<F>>::new();
        let mut spans = Sequence::<usize>::new();
        #[unroll]
        for load in 0..plan.loads {
            let span = first + load * stride;
            let at = coordinates(min(span, count - 1), shape);
            let element = at[comptime!(rank - 1)] * plan.lanes;
            loaded.push(source.load::<F>(&joined(line, &at), element, plan.lanes));
            spans.push(span);
        }
        let mut outputs = Sequence::<Lanes<F>>::new();
        #[unroll]
        for load in 0..plan.loads {
            outputs.push(source.evaluate::<F>(&loaded[load], plan.lanes));
        }
        Step::<F> { outputs, spans }
    }

    /// The fold of its elements, on a line of `count` spans.
    pub(super) fn fold(&self, count: usize, #[comptime] plan: Plan) -> Partial<F> {
        let mut all = Sequence::<Partial<F>>::new();
        #[unroll]
        for load in 0..plan.loads {
            let span = self.spans[load];
            let mut lanes = Sequence::<Partial<F>>::new();
            #[unroll]
            for lane in 0..plan.lanes {
                let outputs = lane_of::<F>(&self.outputs[load], lane);
                lanes.push(Partial::<F>::from_outputs(&outputs, span * plan.lanes + lane, plan));
            }
            let own = join_all::<F>(&lanes, 0usize, plan.lanes, plan.fold);
            all.push(Partial::<F>::choose(span < count, own, Partial::<F>::identity(plan.fold)));
        }
        join_all::<F>(&all, 0usize, plan.loads, plan.fold)
    }
}

/// `kept` is the shape of the lines, and `shape` that of one line, in spans, of which it has `count`.
#[cube(launch_unchecked, address_type = "dynamic")]
fn parts_kernel<F: Real>(
    source: &Source,
    sink: &mut Sink,
    teams: &Teams,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    count: usize,
    #[comptime] plan: Plan,
) {
    let seat = teams.seat(plan.traversal);
    let line = coordinates(seat.line, kept);
    let share = teams.turns * plan.loads;
    // Where order counts a member takes a range. Otherwise neighbours take neighbouring spans.
    let is_ordered = comptime!(plan.fold == Fold::Affine);
    let stride = select(is_ordered, 1usize, teams.members);
    let first = seat.part * teams.members * share + seat.member * select(is_ordered, share, 1usize);

    let mut total = Partial::<F>::identity(plan.fold);
    for turn in 0..teams.busy_turns(&seat, plan) {
        let next = first + turn * plan.loads * stride;
        let step = Step::<F>::load(source, &line, shape, count, next, stride, plan);
        total = total.extend(step.fold(count, plan), plan.fold);
    }
    if comptime!(plan.has_teams) {
        let (_, all) = teams.scan::<F>(&mut Board::<F>::new(plan.fold), seat.member, total);
        total = all;
    }
    if !seat.is_spare & (seat.member == 0) {
        sink.write::<F>(seat.team, total, plan.fold);
    }
}

/// A CPU's blocks lie along the lines or, if the lines are better read side by side, across them.
fn block_split(lines: &Lines) -> Split {
    let (row, beside) = (lines.along.row_len(), lines.kept.row_len());
    let across = if lines.is_across() { beside >= row.min(8) } else { row < beside.min(16) };
    let steps: usize =
        if across { lines.along.count() } else { lines.along.spans(BLOCK).iter().product() };
    let parts = steps.div_ceil(BLOCK_TURNS);
    Split { lines: lines.kept.count(), parts, members: 1, turns: steps, across }
}

fn fold_blocks<F: Real>(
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
            Plan { lanes: 1, loads: 1, ..plan },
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

        for step in part * BLOCK_TURNS..min((part + 1) * BLOCK_TURNS, steps) {
            let span = select(across, group, step);
            let at = coordinates(span, spans);
            let first = at[comptime!(rank - 1)] * BLOCK;
            let len = min(row_len - first, BLOCK);
            let row = coordinates(select(across, step, group), outer);
            source.evaluate_block::<F>(&joined(&row, &at), first, len, &mut staged);
            let start = span / in_row * row_len + first;
            for element in 0..len {
                let position = select(across, step, start + element);
                let own = Partial::<F>::from_outputs(&staged.all(count, element), position, plan);
                totals.set(element, totals.get(element, plan.fold).join(own, plan.fold), plan.fold);
            }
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

#[cube]
impl<F: Real> Staged<F> {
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
