//! Scanning an expression along one axis.
//!
//! Given lines enough to fill the device, each is read once. Otherwise they are cut into parts, whose
//! totals are scanned first: in the same launch if a cube may wait for another, and else in others.

use cubecl::prelude::*;

use super::cpu_blocks::scan_blocks;
use super::look_back::scan_looking_back;
use super::partition::{Board, Plan, Seat, Split, Teams, Wishes, lane_of};
use super::reduce::{Sink, Step, extent, fold_parts, partial_arrays};
use crate::expr::{Kind, Program};
use crate::kernels::launch::buffer::Column;
use crate::kernels::launch::operand::{Operand, coordinates, sizes};
use crate::kernels::launch::source::Source;
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Lines;
use crate::plan::{FoldStrategy, PLANE, TEAM_CUBE};
use crate::{Complex, Fold, Partial, Real, Running};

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
    resumes: bool,
) {
    let lines = Lines::new(&expression.shape, &expression.strides([out]), &[how.axis]);
    let is_wide = lines.is_across() && lines.kept.row_len() >= 8;
    if strategy == FoldStrategy::Chunks && is_wide && !resumes {
        return scan_blocks::<F>(grid, expression, &lines, how, out);
    }
    // A long step shares the cost of a team's scan, but along a line it spreads out the stores.
    let step = match how.fold {
        _ if lines.is_across() || strategy == FoldStrategy::Chunks => 8,
        Fold::Sum => 2,
        _ => 4,
    };
    let program = &expression.program;
    let mut plan = Plan::new(grid, program, &lines, (how.fold, resumes), step);
    // The totals cost a CPU more than the scan itself, so it cuts lines only if most cores are idle.
    let enough = grid.per_traversal(1 << 16, grid.units() / 4);
    // A plane scans quickest, but a cube is better if only that spares the lines from being cut.
    let needs_cube = (enough / TEAM_CUBE..2 * enough / PLANE).contains(&lines.kept.count());
    let members = if needs_cube { TEAM_CUBE } else { PLANE };
    let wishes = Wishes { strategy, enough, members, turns: 4 };
    let split = Split::new(grid, program, &lines, &mut plan, wishes);
    if strategy == FoldStrategy::LookBack && split.parts > 1 && !split.across && !resumes {
        return scan_looking_back::<F>(grid, expression, &lines, how, out);
    }

    let starts = (split.parts > 1).then(|| {
        let totals = partial_arrays::<F>(grid, &split, how.fold);
        let (plan, split) = for_totals(grid, program, &lines, plan, split);
        fold_parts::<F>(grid, expression, &lines, plan, split, Sink::of(&totals, None));
        let starts = grid.array::<F>(Kind::Complex, split.shape());
        let how = Scan { axis: 1, exclusive: true, ..how };
        forward::<F>(grid, strategy, &Expression::of(totals), how, &starts, true);
        starts
    });

    let (launch, teams) = split.launch(grid, extent(expression, &lines).max(out.reach()));
    let strides = lines.kept.strides_before(&lines.along);
    let lanes = grid.per_traversal(Some(plan.lanes), None);
    // SAFETY: the kernel clamps the coordinates that it reads to the expression's shape, and writes
    // only within that shape, which is `out`'s. There is a start for each team.
    unsafe {
        scan_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count.clone(),
            launch.dim,
            launch.address,
            expression.bind::<F>(&strides, lanes, &launch),
            out.operand(&strides[expression.inputs.len()], lanes, &launch),
            starts.iter().map(View::column).collect(),
            teams,
            sizes(&lines.kept.shape),
            sizes(&lines.along.spans(plan.lanes)),
            how.exclusive,
            plan,
        );
    }
}

/// The same parts in longer steps, as a reduction takes them.
pub(super) fn for_totals(
    grid: Grid,
    program: &Program,
    lines: &Lines,
    plan: Plan,
    split: Split,
) -> (Plan, Split) {
    let times = Plan::new(grid, program, lines, (plan.fold, plan.resumes), 8).loads / plan.loads;
    let times = if split.turns.is_multiple_of(times) { times } else { 1 };
    (Plan { loads: plan.loads * times, ..plan }, Split { turns: split.turns / times, ..split })
}

/// `starts` is empty, or holds one array of what the scan holds at the start of each part.
#[cube(launch_unchecked, address_type = "dynamic")]
fn scan_kernel<F: Real>(
    source: &Source,
    out: &mut Operand,
    starts: &Sequence<Column>,
    teams: &Teams,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    #[comptime] exclusive: bool,
    #[comptime] plan: Plan,
) {
    let seat = teams.seat(plan.traversal);
    let mut held = Running::<F>::start(plan.fold);
    #[unroll]
    for given in 0..starts.len() {
        held = Running::<F>::at(starts[given].read::<F>(2 * seat.team), plan.fold);
    }
    scan_part::<F>(source, out, teams, &seat, kept, shape, held, exclusive, plan);
}

/// Scans the part at `seat`, from what is `held` at its start.
#[cube]
#[expect(clippy::too_many_arguments, reason = "they are a kernel's")]
pub(super) fn scan_part<F: Real>(
    source: &Source,
    out: &mut Operand,
    teams: &Teams,
    seat: &Seat,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    held: Running<F>,
    #[comptime] exclusive: bool,
    #[comptime] plan: Plan,
) {
    let line = coordinates(seat.line, kept);
    let row = out.row(&line);
    let count = shape[0];
    let mut board = Board::<F>::new(plan);
    let mut carried = held;
    for turn in 0..teams.busy_turns(seat, plan) {
        let first = ((seat.part * teams.turns + turn) * teams.members + seat.member) * plan.loads;
        let step = Step::<F>::load(source, &line, shape, count, first, 1usize, plan);
        let mut running = carried;
        if comptime!(plan.has_teams) {
            let (before, all) = teams.scan::<F>(&mut board, seat.member, step.fold(count, plan));
            running = carried.leap(before, plan.fold);
            carried = carried.leap(all, plan.fold).settled(plan.fold);
        }

        #[unroll]
        for load in 0..plan.loads {
            let mut results = Sequence::<Complex<F>>::new();
            #[unroll]
            for lane in 0..plan.lanes {
                // Without `mut`, CubeCL would make this another name for a field of `running`.
                let mut result = running.value(plan.fold);
                running = take::<F>(running, &lane_of::<F>(&step.outputs[load], lane), plan);
                if comptime!(!exclusive) {
                    result = running.value(plan.fold);
                }
                results.push(result);
            }
            let span = step.spans[load];
            if !seat.is_spare & (span < count) {
                out.write::<F>(row, span * plan.lanes, &results);
            }
        }
        if comptime!(!plan.has_teams) {
            carried = running.settled(plan.fold);
        }
    }
}

#[cube]
fn take<F: Real>(
    running: Running<F>,
    outputs: &Sequence<Complex<F>>,
    #[comptime] plan: Plan,
) -> Running<F> {
    let count = outputs.len();
    if comptime!(plan.resumes) {
        running.leap(Partial::<F>::from_fields(outputs), plan.fold)
    } else {
        running.step(outputs[0], outputs[comptime!(count - 1)], plan.fold)
    }
}
