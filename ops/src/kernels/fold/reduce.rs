//! Reducing an expression over some of its axes, in as many launches as its length needs.

use cubecl::prelude::*;

use super::cpu_blocks::{block_split, fold_blocks};
use super::cpu_sums::{are_plain_rows, sum_rows};
use super::partition::{Board, Plan, Seat, Split, Teams, Wishes, join_all, lane_of};
use crate::expr::Kind;
use crate::kernels::launch::buffer::Column;
use crate::kernels::launch::operand::{coordinates, joined, sizes};
use crate::kernels::launch::source::{Lanes, Source};
use crate::kernels::launch::view::reach;
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Lines;
use crate::plan::{FoldStrategy, TEAM_CUBE};
use crate::scalar::fold::POSITION_BITS;
use crate::{Fold, Partial, Real};

/// What to reduce an expression to.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    /// How it runs.
    pub strategy: FoldStrategy,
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
    Reduction { strategy, axes, fold, divisor, outputs }: Reduction,
    resumes: bool,
) -> Option<Vec<View>> {
    let lines = Lines::new(&expression.shape, &expression.strides([]), axes);
    assert!(outputs.iter().all(|array| array.is_dense() && array.count() == lines.kept.count()));
    let program = &expression.program;
    let mut plan = Plan::new(grid, program, &lines, (fold, resumes), 8);
    let split = match strategy {
        FoldStrategy::Chunks => block_split(program, &lines, &mut plan),
        _ => {
            let wishes = Wishes { strategy, enough: 1 << 17, members: TEAM_CUBE, turns: 16 };
            Split::new(grid, program, &lines, &mut plan, wishes)
        }
    };
    let partials = (split.parts > 1).then(|| partial_arrays::<F>(grid, &split, fold));
    let sink = match &partials {
        Some(arrays) => Sink::of(arrays, None),
        None => Sink::of(outputs, Some(InputScalar::new(divisor, F::elem_type_native()))),
    };
    match strategy {
        FoldStrategy::Chunks if are_plain_rows(program, &lines, fold, &split) => {
            sum_rows::<F>(grid, expression, &lines, plan, split, sink);
        }
        FoldStrategy::Chunks => fold_blocks::<F>(grid, expression, &lines, plan, split, sink),
        _ => fold_parts::<F>(grid, expression, &lines, plan, split, sink),
    }
    partials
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
    pub(super) fn write<F: Real>(
        &mut self,
        index: usize,
        result: Partial<F>,
        #[comptime] fold: Fold,
    ) {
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
    let total = fold_part::<F>(source, teams, &seat, kept, shape, count, plan);
    if !seat.is_spare & (seat.member == 0) {
        sink.write::<F>(seat.team, total, plan.fold);
    }
}

/// The fold of the part at `seat`, which each member of its team gets.
#[cube]
pub(super) fn fold_part<F: Real>(
    source: &Source,
    teams: &Teams,
    seat: &Seat,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    count: usize,
    #[comptime] plan: Plan,
) -> Partial<F> {
    let line = coordinates(seat.line, kept);
    let share = teams.turns * plan.loads;
    // Where order counts a member takes a range. Otherwise neighbours take neighbouring spans.
    let is_ordered = comptime!(plan.fold == Fold::Affine);
    let stride = select(is_ordered, 1usize, teams.members);
    let first = seat.part * teams.members * share + seat.member * select(is_ordered, share, 1usize);

    let mut total = Partial::<F>::identity(plan.fold);
    for turn in 0..teams.busy_turns(seat, plan) {
        let next = first + turn * plan.loads * stride;
        let step = Step::<F>::load(source, &line, shape, count, next, stride, plan);
        total = total.extend(step.fold(count, plan), plan.fold);
    }
    if comptime!(plan.has_teams) {
        let (_, all) = teams.scan::<F>(&mut Board::<F>::new(plan), seat.member, total);
        total = all;
    }
    total
}
