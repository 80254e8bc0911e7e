//! Sharing out lines of elements that are to be folded, and joining the shares within a cube.
//!
//! A line is cut into parts. A team of units takes each part, in turns, and at each turn each member
//! takes a step of a few elements. Nothing here depends on timing, so every run gives the same bits.

use cubecl::prelude::*;

use crate::expr::Program;
use crate::kernels::launch::Grid;
use crate::kernels::launch::grid::{Launch, item};
use crate::kernels::launch::source::Lanes;
use crate::layout::Lines;
use crate::plan::{FoldStrategy, PLANE, TEAM_CUBE, Traversal};
use crate::scalar::fold::PartialExpand;
use crate::{Complex, Fold, Partial, Real, SharedComplex};

/// About four times as many units as a large GPU holds at once.
const PLENTY: usize = 1 << 20;

/// What a kernel knows of its fold when it is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    pub(super) fold: Fold,
    /// The source holds the partial results of an earlier launch, and not elements.
    pub(super) resumes: bool,
    /// The elements of one load.
    pub(super) lanes: usize,
    /// The loads of one step.
    pub(super) loads: usize,
    pub(super) has_teams: bool,
    /// Each team lies within a plane, and needs no shared memory.
    pub(super) in_plane: bool,
    /// Each team is a whole plane, so its scan unrolls.
    pub(super) fills_plane: bool,
    pub(super) traversal: Traversal,
}

/// How the work is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub(super) lines: usize,
    pub(super) parts: usize,
    pub(super) members: usize,
    pub(super) turns: usize,
    /// Memory is adjacent from line to line, and not along a line.
    pub(super) across: bool,
}

/// How an op likes its lines to be cut.
#[derive(Clone, Copy)]
pub(super) struct Wishes {
    pub(super) strategy: FoldStrategy,
    /// Cutting a line costs another launch, so that is left undone if so many units have work.
    pub(super) enough: usize,
    /// The most members of a team that lies along a line.
    pub(super) members: usize,
    /// The turns of a part are a multiple of this.
    pub(super) turns: usize,
}

impl Plan {
    /// A step takes up to so many `elements`.
    pub(super) fn new(
        grid: Grid,
        program: &Program,
        lines: &Lines,
        (fold, resumes): (Fold, bool),
        elements: usize,
    ) -> Self {
        let lanes = if lines.is_across() { 1 } else { lines.along.lanes() };
        // Several loads in flight hide a memory's delay, but each repeats the program's code.
        let is_short = program.cost() <= 8 && !fold.chooses();
        let elements =
            if is_short { elements.min(lines.along.count().next_power_of_two()) } else { 2 };
        let (loads, traversal) = (elements.div_ceil(lanes), grid.traversal);
        Self {
            fold,
            resumes,
            lanes,
            loads,
            has_teams: false,
            in_plane: false,
            fills_plane: false,
            traversal,
        }
    }
}

impl Split {
    /// Cuts the lines into the steps of `plan`, and tells it what teams there are.
    pub(super) fn new(
        grid: Grid,
        program: &Program,
        all: &Lines,
        plan: &mut Plan,
        wishes: Wishes,
    ) -> Self {
        let (lines, across) = (all.kept.count(), all.is_across());
        let steps = all.along.count().div_ceil(plan.lanes * plan.loads);
        let plenty = grid.per_traversal(PLENTY, grid.units());
        let (fewest, most) = if across {
            (1, TEAM_CUBE / lines.next_power_of_two().min(PLANE))
        } else {
            (PLANE, wishes.members)
        };
        let wanted = plenty.div_ceil(lines).next_power_of_two().clamp(fewest, most);
        let cooperates =
            matches!(wishes.strategy, FoldStrategy::LookBack | FoldStrategy::SharedMemory);
        let members = if cooperates { wanted.min(steps.next_power_of_two()) } else { 1 };
        plan.has_teams = members > 1;
        plan.in_plane = !across && grid.plane.is_some_and(|size| members <= size as usize);
        plan.fills_plane = plan.in_plane && members == PLANE;

        let all_turns = steps.div_ceil(members);
        let mut turns = all_turns;
        if lines * members < wishes.enough {
            let parts = plenty.div_ceil(lines * members);
            turns = turns.min(all_turns.div_ceil(parts).next_multiple_of(wishes.turns));
        }
        // Mesa's software driver ends a unit's loops after 65,535 turns in all.
        let allowed = if program.has_loops() { 1 } else { 128 };
        turns = turns.min(grid.per_traversal(allowed, usize::MAX));
        Self { lines, parts: all_turns.div_ceil(turns), members, turns, across }
    }

    /// The shape of an array with an element for each part, whose middle axis runs along a line.
    pub(super) fn shape(&self) -> Vec<usize> {
        if self.across { vec![1, self.parts, self.lines] } else { vec![self.lines, self.parts, 1] }
    }

    /// Plans a launch whose indices stay below `reach`.
    pub(super) fn launch(&self, grid: Grid, reach: usize) -> (Launch, TeamsLaunch) {
        let teams = self.lines * self.parts;
        let side_by_side = if self.members > 1 { TEAM_CUBE / self.members } else { 1 };
        let launch = grid.plan(teams.next_multiple_of(side_by_side) * self.members, reach);
        let (spacing, inner) = if self.across { (side_by_side, self.lines) } else { (1, 1) };
        (launch, TeamsLaunch::new(teams, self.parts, inner, self.members, spacing, self.turns))
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Teams {
    count: usize,
    pub(super) parts: usize,
    /// The distance between the teams of a line.
    inner: usize,
    pub(super) members: usize,
    /// The distance between the members of a team.
    spacing: usize,
    pub(super) turns: usize,
}

/// A unit's place in the work.
#[derive(CubeType)]
pub(super) struct Seat {
    /// The place of its part in [`Split::shape`].
    pub(super) team: usize,
    pub(super) line: usize,
    pub(super) part: usize,
    pub(super) member: usize,
    /// A spare unit repeats the last team's work, to take part in barriers, and must write nothing.
    pub(super) is_spare: bool,
}

#[cube]
impl Teams {
    pub(super) fn seat(&self, #[comptime] traversal: Traversal) -> Seat {
        let mut unit = item(traversal);
        if comptime!(traversal == Traversal::Vectors) {
            unit = CUBE_POS * CUBE_DIM as usize + UNIT_POS as usize;
        }
        let rank = unit / self.spacing;
        let own = unit % self.spacing + rank / self.members * self.spacing;
        let team = min(own, self.count - 1);
        let layer = team / self.inner;
        Seat {
            team,
            line: team % self.inner + layer / self.parts * self.inner,
            part: layer % self.parts,
            member: rank % self.members,
            is_spare: own >= self.count,
        }
    }

    /// A spare unit's turns are of use only for their barriers.
    pub(super) fn busy_turns(&self, seat: &Seat, #[comptime] plan: Plan) -> usize {
        let mut turns = self.turns;
        if comptime!(!plan.has_teams) {
            turns = select(seat.is_spare, 0usize, turns);
        }
        turns
    }

    /// Joins what each member `own`s, in their order, by Hillis and Steele's scan. Returns the fold
    /// of the members before this one, and that of all. Every unit of the cube must call it.
    pub(super) fn scan<F: Real>(
        &self,
        board: &mut Board<F>,
        member: usize,
        own: Partial<F>,
    ) -> (Partial<F>, Partial<F>) {
        let fold = comptime!(board.fold);
        let unit = UNIT_POS as usize;
        let leader = unit - member * self.spacing;
        let mut so_far = own;
        let mut distance = 1usize;
        let members = select(comptime!(board.fills_plane), PLANE, self.members);
        let spacing = select(comptime!(board.fills_plane), 1usize, self.spacing);
        let boards = board.shared.len();
        if comptime!(boards == 0) {
            // CubeCL's shuffles leave out the units that are still elsewhere, as on a rare path.
            sync_plane();
        }
        while distance < members {
            board.post(so_far);
            let earlier = board.read(so_far, unit - min(distance, member) * spacing);
            so_far = Partial::<F>::choose(member >= distance, earlier.join(so_far, fold), so_far);
            distance *= 2;
        }
        board.post(so_far);
        let before = board.read(so_far, unit - min(1usize, member) * self.spacing);
        (
            Partial::<F>::choose(member > 0, before, Partial::<F>::identity(fold)),
            board.read(so_far, leader + (self.members - 1) * self.spacing),
        )
    }
}

/// A partial result for each unit of the cube: in shared memory, or else in the unit itself.
#[derive(CubeType)]
pub(super) struct Board<F: Real> {
    /// Empty if each team lies within a plane.
    shared: Sequence<SharedComplex<F>>,
    /// Posts go to two halves in turn, so that one barrier serves each.
    half: RuntimeCell<usize>,
    #[cube(comptime)]
    fold: Fold,
    #[cube(comptime)]
    fills_plane: bool,
}

#[cube]
impl<F: Real> Board<F> {
    pub(super) fn new(#[comptime] plan: Plan) -> Board<F> {
        let mut shared = Sequence::<SharedComplex<F>>::new();
        if comptime!(plan.has_teams && !plan.in_plane) {
            shared.push(SharedComplex::<F>::new(comptime!(2 * TEAM_CUBE * plan.fold.width())));
        }
        Board::<F> {
            shared,
            half: RuntimeCell::<usize>::new(0),
            fold: plan.fold,
            fills_plane: plan.fills_plane,
        }
    }

    /// Every unit of the cube must call it.
    pub(super) fn post(&mut self, own: Partial<F>) {
        let boards = self.shared.len();
        if comptime!(boards > 0) {
            self.half.store(TEAM_CUBE - self.half.read());
            let (fields, place) = (own.fields(), self.half.read() + UNIT_POS as usize);
            let shared = &mut self.shared[0];
            #[unroll]
            for field in 0..comptime!(self.fold.width()) {
                shared.write(comptime!(2 * TEAM_CUBE * field) + place, fields[field]);
            }
            sync_cube();
        }
    }

    /// What `unit` posted last, when this one posted its `own`.
    pub(super) fn read(&self, own: Partial<F>, unit: usize) -> Partial<F> {
        let (boards, own) = (self.shared.len(), own.fields());
        let mut fields = Sequence::<Complex<F>>::new();
        #[unroll]
        for field in 0..comptime!(self.fold.width()) {
            if comptime!(boards > 0) {
                let place = comptime!(2 * TEAM_CUBE * field) + self.half.read() + unit;
                fields.push(self.shared[0].read(place));
            } else {
                let lane = UNIT_POS_PLANE + unit as u32 - UNIT_POS;
                let (re, im) = (own[field].re, own[field].im);
                fields.push(Complex::<F>::new(plane_shuffle(re, lane), plane_shuffle(im, lane)));
            }
        }
        Partial::<F>::from_fields(&fields)
    }
}

#[cube]
impl<F: Real> Partial<F> {
    /// Only the first [`Fold::width`] of them count.
    pub(super) fn fields(self) -> Sequence<Complex<F>> {
        let mut fields = Sequence::<Complex<F>>::new();
        fields.push(self.value);
        fields.push(self.tag);
        fields.push(self.factor);
        fields
    }

    pub(super) fn from_fields(fields: &Sequence<Complex<F>>) -> Partial<F> {
        let mut all = fields.clone();
        all.push(Complex::<F>::zero());
        all.push(Complex::<F>::zero());
        Partial::<F>::new(all[0], all[1], all[2])
    }

    /// The fold of what a source gave at `position`: an element, or an earlier launch's result.
    pub(super) fn from_outputs(
        outputs: &Sequence<Complex<F>>,
        position: usize,
        #[comptime] plan: Plan,
    ) -> Partial<F> {
        let count = outputs.len();
        if comptime!(plan.resumes) {
            Partial::<F>::from_fields(outputs)
        } else {
            Partial::<F>::of(plan.fold, outputs[0], outputs[comptime!(count - 1)], position)
        }
    }
}

/// One lane of each output.
#[cube]
pub(super) fn lane_of<F: Real>(
    outputs: &Lanes<F>,
    #[comptime] lane: usize,
) -> Sequence<Complex<F>> {
    let mut values = Sequence::<Complex<F>>::new();
    #[unroll]
    for position in 0..outputs.len() {
        values.push(outputs[position][lane]);
    }
    values
}

/// Joins `len` partial results from `first` on, pairwise and in order.
#[cube]
pub(super) fn join_all<F: Real>(
    all: &Sequence<Partial<F>>,
    #[comptime] first: usize,
    #[comptime] len: usize,
    #[comptime] fold: Fold,
) -> Partial<F> {
    if comptime!(len == 1) {
        let only = &all[first];
        Partial::<F>::new(only.value, only.tag, only.factor)
    } else {
        let half = comptime!(len / 2);
        let later = join_all::<F>(all, comptime!(first + half), comptime!(len - half), fold);
        join_all::<F>(all, first, half, fold).join(later, fold)
    }
}
