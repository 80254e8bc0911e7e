//! Scanning a few long lines in one launch, by Merrill and Garland's decoupled look-back.
//!
//! A plane folds its part, learns what came before it, and scans the part while a cache holds it.

use cubecl::prelude::*;

use super::partition::{Plan, Split, Teams};
use super::reduce::{extent, fold_part};
use super::scan::{Scan, for_totals, scan_part};
use super::tile_state::{PARTS_OF_A_CUBE, earlier_parts, ledger};
use crate::kernels::launch::grid::bind;
use crate::kernels::launch::operand::{Operand, sizes};
use crate::kernels::launch::source::Source;
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Lines;
use crate::plan::PLANE;
use crate::{Fold, Real, Running};

/// The elements of a unit's step, and of all its steps, for parts of so many `bytes`. Longer shares
/// fall out of the cache, and shorter ones wait more often.
fn step_and_share(fold: Fold, bytes: usize) -> (usize, usize) {
    match (fold, bytes) {
        (Fold::Sum, 2) => (2, 16),
        (Fold::Sum, _) => (2, 8),
        _ => ((32 / bytes).min(8), 64 / bytes),
    }
}

/// The lines must not lie across the memory.
pub(super) fn scan_looking_back<F: Real>(
    grid: Grid,
    expression: &Expression,
    lines: &Lines,
    how: Scan,
    out: &View,
) {
    let (step, share) = step_and_share(how.fold, out.elem.size());
    let plan = Plan::new(grid, &expression.program, lines, (how.fold, false), step);
    let plan = Plan { has_teams: true, in_plane: true, fills_plane: true, ..plan };
    let split = Split {
        lines: lines.kept.count(),
        parts: lines.along.count().div_ceil(PLANE * share).next_multiple_of(PARTS_OF_A_CUBE),
        members: PLANE,
        turns: share / (plan.lanes * plan.loads),
        across: false,
    };
    let (totals_plan, totals) = for_totals(grid, &expression.program, lines, plan, split);
    let reach = extent(expression, lines).max(out.reach());
    let (launch, teams) = split.launch(grid, reach);
    let strides = lines.kept.strides_before(&lines.along);
    // SAFETY: it reads and writes elements as `scan_kernel` does, and the ledger was made for this
    // split. A cube waits only for earlier ones, which the strategy vouches have started.
    unsafe {
        look_back_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count.clone(),
            launch.dim,
            launch.address,
            expression.bind::<F>(&strides, Some(plan.lanes), &launch),
            out.operand(&strides[expression.inputs.len()], Some(plan.lanes), &launch),
            bind(&ledger::<F>(grid, &split, how.fold)),
            totals.launch(grid, reach).1,
            teams,
            sizes(&lines.kept.shape),
            sizes(&lines.along.spans(plan.lanes)),
            how.exclusive,
            totals_plan,
            plan,
        );
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn look_back_kernel<F: Real>(
    source: &Source,
    out: &mut Operand,
    ledger: &mut [Atomic<F::Bits>],
    totals: &Teams,
    teams: &Teams,
    kept: &Sequence<usize>,
    shape: &Sequence<usize>,
    #[comptime] exclusive: bool,
    #[comptime] totals_plan: Plan,
    #[comptime] plan: Plan,
) {
    let seat = teams.seat(plan.traversal);
    let total = fold_part::<F>(source, totals, &seat, kept, shape, shape[0], totals_plan);
    let before = earlier_parts::<F>(&*ledger, teams, &seat, total, plan);
    let held = Running::<F>::start(plan.fold).leap(before, plan.fold).settled(plan.fold);
    scan_part::<F>(source, out, teams, &seat, kept, shape, held, exclusive, plan);
}
