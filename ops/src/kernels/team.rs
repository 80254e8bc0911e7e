//! Sharing out lines of elements that are to be folded, and joining the shares within a cube.
//!
//! A line is cut into parts. A team of units takes each part, in turns, and at each turn each member
//! takes a step of a few elements. Nothing here depends on timing, so every run gives the same bits.

use cubecl::prelude::*;

use super::grid::{Grid, Launch, TEAM_CUBE as CUBE, Traversal, item, knob};
use super::source::Lanes;
use crate::expr::Program;
use crate::fold::{Fold, Partial, PartialExpand};
use crate::{Complex, Real, SharedComplex};

/// About four times as many units as a large GPU holds at once.
const PLENTY: usize = 1 << 20;

/// Units that read adjacent memory should come in groups of at least this many.
const PLANE: usize = 32;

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

impl Split {
    /// Cuts `lines` of so many `steps`. Cutting a line costs another launch, so that is left undone
    /// if `enough` units have work without it.
    pub(super) fn new(
        grid: Grid,
        program: &Program,
        (lines, steps): (usize, usize),
        across: bool,
        enough: usize,
    ) -> Self {
        let plenty = grid.per_traversal(knob("PLENTY", PLENTY), grid.units());
        let (fewest, most) = if across {
            (1, CUBE / lines.next_power_of_two().min(knob("WIDTH", PLANE / 2)))
        } else {
            (knob("PLANE", PLANE), knob("MOST", CUBE))
        };
        let wanted = plenty.div_ceil(lines).next_power_of_two().clamp(fewest, most);
        let members = if grid.has_teams { wanted.min(steps.next_power_of_two()) } else { 1 };

        let all_turns = steps.div_ceil(members);
        let mut turns = all_turns;
        if lines * members < enough {
            turns = turns
                .min(all_turns.div_ceil(plenty.div_ceil(lines * members)).max(knob("TURNS", 8)));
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
        let side_by_side = if self.members > 1 { CUBE / self.members } else { 1 };
        let launch = grid.plan(teams.next_multiple_of(side_by_side) * self.members, reach);
        let (spacing, inner) = if self.across { (side_by_side, self.lines) } else { (1, 1) };
        (launch, TeamsLaunch::new(teams, self.parts, inner, self.members, spacing, self.turns))
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Teams {
    count: usize,
    parts: usize,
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
        while distance < self.members {
            board.post(so_far);
            let earlier = board.read(unit - min(distance, member) * self.spacing);
            so_far = Partial::<F>::choose(member >= distance, earlier.join(so_far, fold), so_far);
            distance *= 2;
        }
        board.post(so_far);
        let before = board.read(unit - min(1usize, member) * self.spacing);
        (
            Partial::<F>::choose(member > 0, before, Partial::<F>::identity(fold)),
            board.read(leader + (self.members - 1) * self.spacing),
        )
    }
}

/// A partial result for each unit of the cube, in shared memory.
#[derive(CubeType)]
pub(super) struct Board<F: Real> {
    fields: SharedComplex<F>,
    /// Posts go to two halves in turn, so that one barrier serves each.
    half: RuntimeCell<usize>,
    #[cube(comptime)]
    fold: Fold,
}

#[cube]
impl<F: Real> Board<F> {
    pub(super) fn new(#[comptime] fold: Fold) -> Board<F> {
        let fields = SharedComplex::<F>::new(comptime!(2 * CUBE * fold.width()));
        Board::<F> { fields, half: RuntimeCell::<usize>::new(0), fold }
    }

    /// One board if there are teams, and none if not.
    pub(super) fn for_teams(#[comptime] plan: Plan) -> Sequence<Board<F>> {
        let mut boards = Sequence::<Board<F>>::new();
        if comptime!(plan.has_teams) {
            boards.push(Board::<F>::new(plan.fold));
        }
        boards
    }

    fn post(&mut self, own: Partial<F>) {
        self.half.store(CUBE - self.half.read());
        let fields = own.fields();
        #[unroll]
        for field in 0..comptime!(self.fold.width()) {
            let index = comptime!(2 * CUBE * field) + self.half.read() + UNIT_POS as usize;
            self.fields.write(index, fields[field]);
        }
        sync_cube();
    }

    fn read(&self, unit: usize) -> Partial<F> {
        let mut fields = Sequence::<Complex<F>>::new();
        #[unroll]
        for field in 0..comptime!(self.fold.width()) {
            fields.push(self.fields.read(comptime!(2 * CUBE * field) + self.half.read() + unit));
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
