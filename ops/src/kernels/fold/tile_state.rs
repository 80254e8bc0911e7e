//! Handing the totals of a scan on from cube to cube within one launch.
//!
//! Each cube posts its total in a ledger. The last of each group of [`PLANE`] posts the group's total
//! a level higher, and so on up, so a cube needs less than a group from each level. The grouping is
//! fixed, and timing cannot change the bits.

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::std::tensor::TensorHandle;

use super::partition::{Board, Plan, Seat, Split, Teams};
use crate::kernels::launch::Grid;
use crate::plan::{PLANE, TEAM_CUBE};
use crate::scalar::real::primitives::{from_bits, to_bits, widen};
use crate::{Complex, Fold, Partial, Real};

/// The parts that one cube takes, each with a plane. They are all of one line.
pub(super) const PARTS_OF_A_CUBE: usize = TEAM_CUBE / PLANE;

/// An empty ledger. A line has two entries for each of its cubes, which is room for all the levels.
pub(super) fn ledger<F: Real>(grid: Grid, split: &Split, fold: Fold) -> Handle {
    let entries = 2 * split.lines * split.parts / PARTS_OF_A_CUBE;
    TensorHandle::zeros(grid.client, [entries * 2 * fold.width()], F::elem_type_native()).handle
}

/// The fold of the parts of its line that come before this one, whose own fold is `total`.
///
/// Every unit of the cube must call it. It waits for the cubes at lower positions.
#[cube]
pub(super) fn earlier_parts<F: Real>(
    ledger: &[Atomic<F::Bits>],
    teams: &Teams,
    seat: &Seat,
    total: Partial<F>,
    #[comptime] plan: Plan,
) -> Partial<F> {
    let (fold, plane) = (comptime!(plan.fold), UNIT_POS as usize / PLANE);
    let mut board = Board::<F>::new(comptime!(Plan { in_plane: false, ..plan }));
    board.post(total);
    let mut start = Partial::<F>::identity(fold);
    if plane == 0 {
        let posted = board.read(total, seat.member % PARTS_OF_A_CUBE * PLANE);
        let part = Partial::<F>::choose(seat.member < PARTS_OF_A_CUBE, posted, start);
        let (within, all) = teams.scan::<F>(&mut Board::<F>::new(plan), seat.member, part);
        start = earlier_cubes::<F>(ledger, teams, seat, all, plan).join(within, fold);
    }
    board.post(start);
    board.read(start, plane)
}

/// The same for whole cubes. One plane of each calls it.
#[cube]
fn earlier_cubes<F: Real>(
    ledger: &[Atomic<F::Bits>],
    teams: &Teams,
    seat: &Seat,
    total: Partial<F>,
    #[comptime] plan: Plan,
) -> Partial<F> {
    let fold = comptime!(plan.fold);
    let mut len = teams.parts / PARTS_OF_A_CUBE;
    let mut level = 2 * len * seat.line;
    let mut place = seat.part / PARTS_OF_A_CUBE;
    let mut is_last_of_group = !seat.is_spare;
    let mut before = Partial::<F>::identity(fold);
    while is_last_of_group | (place > 0) {
        if is_last_of_group & (seat.member == 0) {
            post::<F>(ledger, level + place, before.join(total, fold), fold);
        }
        let rank = place % PLANE;
        let mut entry = Partial::<F>::identity(fold);
        if seat.member < rank {
            entry = wait_for::<F>(ledger, level + place - rank + seat.member, fold);
        }
        let (_, all) = teams.scan::<F>(&mut Board::<F>::new(plan), seat.member, entry);
        before = all.join(before, fold);
        is_last_of_group &= rank == PLANE - 1;
        level += len;
        len /= PLANE;
        place /= PLANE;
    }
    before
}

/// No word of a posted entry is zero, so each shows by itself that it has arrived and no fence is
/// needed. The one float that would give zero is a NaN, and becomes another.
#[cube]
fn post<F: Real>(
    ledger: &[Atomic<F::Bits>],
    entry: usize,
    value: Partial<F>,
    #[comptime] fold: Fold,
) {
    let (fields, width) = (value.fields(), comptime!(fold.width()));
    #[unroll]
    for word in 0..comptime!(2 * width) {
        let parts = fields[comptime!(word / 2)].parts();
        let bits = to_bits::<F>(parts[comptime!(word % 2)]) ^ F::MAGNITUDE_MASK;
        ledger[2 * width * entry + word].store(max(bits, widen::<F>(1u32)));
    }
}

#[cube]
fn wait_for<F: Real>(
    ledger: &[Atomic<F::Bits>],
    entry: usize,
    #[comptime] fold: Fold,
) -> Partial<F> {
    let width = comptime!(fold.width());
    let mut value = Partial::<F>::identity(fold);
    let mut is_missing = true;
    while is_missing {
        is_missing = false;
        let mut fields = Sequence::<Complex<F>>::new();
        #[unroll]
        for field in 0..width {
            let first = 2 * (width * entry + field);
            let (re, im) = (ledger[first].load(), ledger[first + 1].load());
            is_missing |= min(re, im) == widen::<F>(0u32);
            fields.push(Complex::<F>::new(
                from_bits::<F>(re ^ F::MAGNITUDE_MASK),
                from_bits::<F>(im ^ F::MAGNITUDE_MASK),
            ));
        }
        value = Partial::<F>::from_fields(&fields);
    }
    value
}
