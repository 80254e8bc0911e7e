//! A diagonal block, and a band of the rows below it, in the registers of one cube. Only the column of each step goes
//! through shared memory.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::arithmetic::minus_product;
use crate::kernels::linalg::registers::Registers;
use crate::kernels::linalg::transfer::Corner;
use crate::plan::linalg::PANEL;
use crate::scalar::linalg::{pivot_reciprocal, pivot_root};
use crate::{Complex, Real, SharedComplex};

/// The units of a row, whose columns alternate.
pub(super) const ACROSS: usize = 4;
const PER_UNIT: usize = PANEL / ACROSS;

/// Finishes the first `width` columns of `count` matrices of this `side`, and as many rows. Each has so many `bands`
/// of this `height`. Elements past the ends repeat the last ones, and reach no result.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn cholesky_panel<F: Real>(
    matrices: &Matrices,
    lower: &mut Matrices,
    count: usize,
    side: usize,
    width: usize,
    bands: usize,
    #[comptime] height: usize,
) {
    let (item, band) = (CUBE_POS / bands, CUBE_POS % bands);
    let (matrix, first) = (Corner::of(min(item, count - 1)), width + band * height);
    let (in_tile, lane) = (UNIT_POS as usize / ACROSS, UNIT_POS as usize % ACROSS);
    let row = select(in_tile < PANEL, in_tile, first + in_tile - PANEL);
    let mut own = Registers::<F>::new(1usize, PER_UNIT);
    #[unroll]
    for at in 0..PER_UNIT {
        let column = min(comptime!(at * ACROSS) + lane, width - 1);
        own.set(0usize, at, matrix.get::<F>(matrices, min(row, side - 1), column));
    }

    let pivots = eliminate::<F>(&mut own, comptime!(PANEL + height));

    if item < count {
        if select(in_tile < PANEL, (band == 0) & (row < width), row < side) {
            #[unroll]
            for at in 0..PER_UNIT {
                let column = comptime!(at * ACROSS) + lane;
                let (root, reciprocal) = pivot_root::<F>(pivots[at]);
                let rest = Complex::<F>::from_real(select(row == column, root, F::new(0.0)));
                let below = own.get(0usize, at).scaled(reciprocal);
                if column < width {
                    let value = Complex::<F>::choose(row > column, below, rest);
                    matrix.set::<F>(lower, row, column, value);
                }
            }
        }
        if comptime!(height > 0) {
            for at in range_stepped(UNIT_POS as usize, width * height, CUBE_DIM as usize) {
                if first + at % height < side {
                    matrix.set::<F>(lower, at / height, first + at % height, Complex::<F>::zero());
                }
            }
        }
    }
}

/// Leaves each column as its step finds it, and gives the pivots of the unit's columns. What it leaves above the
/// diagonal is never read.
#[cube]
fn eliminate<F: Real>(own: &mut Registers<F>, #[comptime] rows: usize) -> Sequence<F> {
    let (row, lane) = (UNIT_POS as usize / ACROSS, UNIT_POS as usize % ACROSS);
    // It is double-buffered, so that a step needs one barrier.
    let mut columns = SharedComplex::<F>::new(comptime!(2 * rows));
    let mut pivots = Sequence::<F>::new();
    #[unroll]
    for at in 0..PER_UNIT {
        let mut own_pivot = F::new(0.0);
        for turn in 0..ACROSS {
            let (step, column) = (comptime!(at * ACROSS) + turn, turn % 2 * rows);
            if lane == turn {
                columns.write(column + row, own.get(0usize, at));
            }
            sync_cube();
            let pivot = columns.read(column + step).re;
            own_pivot = select(lane == turn, pivot, own_pivot);
            let (scale, reciprocal) = pivot_reciprocal::<F>(pivot);
            let multiplier = columns.read(column + row).scaled(scale).scaled(reciprocal);
            #[unroll]
            for later in at..PER_UNIT {
                let factor = columns.read(column + comptime!(later * ACROSS) + lane);
                let before = own.get(0usize, later);
                let after = minus_product::<F>(
                    before,
                    multiplier,
                    Complex::<F>::new(factor.re, -factor.im),
                );
                let is_later = comptime!(later > at) | (lane > turn);
                own.set(0usize, later, Complex::<F>::choose(is_later, after, before));
            }
        }
        pivots.push(own_pivot);
    }
    pivots
}
