//! One cube computes one exponential.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::arithmetic::{plus_product, plus_scaled};
use crate::kernels::linalg::registers::Registers;
use crate::kernels::linalg::transfer::Corner;
use crate::kernels::linalg::workspace::{CubeArgs, Tile, Workspace};
use crate::scalar::linalg::{
    Quadratic, abs1, exceeds, exp2i, first_halvings, further_halvings, taylor_blocks,
    taylor_coefficient,
};
use crate::{Complex, Real};

/// The tile holds `A`, its square and its cube, and two matrices that take turns as the result.
pub(super) const MATRICES: usize = 5;

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn expm_tiles<F: Real>(
    matrices: &Matrices,
    out: &mut Matrices,
    args: &CubeArgs<F>,
    side: usize,
) {
    let mut space = Workspace::<F>::new(args);
    // Tiles past the last matrix repeat it, since their units must reach every barrier.
    if space.first_item() < args.items {
        let a = numbered::<F>(&space, side, 0usize);
        let (square, cube) =
            (numbered::<F>(&space, side, 1usize), numbered::<F>(&space, side, 2usize));
        let matrix = Corner::of(min(space.item, args.items - 1));
        space.load(a, matrices, matrix);
        space.sync();
        sum_columns::<F>(&mut space, a, side);
        let first = first_halvings::<F>(largest_sum::<F>(&space, side, 0usize));
        if first > 0 {
            for column in range_stepped(space.unit, side, space.units()) {
                space.scale(a.column(column), exp2i::<F>(-first), 0usize, side);
            }
        }
        space.sync();
        let unused = Quadratic::<F>::new(0usize, 0i32);
        multiply::<F>(&mut space, square, a, a, unused, false);
        space.sync();
        multiply::<F>(&mut space, cube, square, a, unused, false);
        space.sync();
        sum_columns::<F>(&mut space, square, 2 * side);
        let further = further_halvings::<F>(
            largest_sum::<F>(&space, side, 0usize),
            largest_sum::<F>(&space, side, side),
        );

        let blocks = comptime!(taylor_blocks::<F>());
        let last = numbered::<F>(&space, side, 3usize);
        let weights = Quadratic::<F>::new(comptime!(blocks - 1).runtime(), further);
        let highest = taylor_coefficient::<F>(comptime!(3 * blocks).runtime());
        for element in range_stepped(space.unit, side * side, space.units()) {
            let (row, column) = (element % side, element / side);
            let value = space.get(cube.at(row, column)).shrunk(3 * further);
            let lower = quadratic::<F>(&space, weights, side, row, column);
            space.set(cube.at(row, column), value);
            space.set(last.at(row, column), plus_scaled::<F>(lower, value, highest));
        }
        let turns = comptime!(blocks - 1) + (first + further) as usize;
        let count = space.vectors + 2 * side;
        if space.unit == 0 {
            space.set(count, Complex::<F>::from_real(F::cast_from(turns as u32)));
        }
        space.sync();
        for turn in 0..u32::cast_from(space.greatest_of_tiles(count)) as usize {
            let from = numbered::<F>(&space, side, 3 + turn % 2);
            let to = numbered::<F>(&space, side, 4 - turn % 2);
            if turn < comptime!(blocks - 1) {
                let weights = Quadratic::<F>::new(comptime!(blocks - 2) - turn, further);
                multiply::<F>(&mut space, to, cube, from, weights, true);
            } else if turn < turns {
                multiply::<F>(&mut space, to, from, from, unused, false);
            }
            space.sync();
        }
        if space.item < args.items {
            space.store(numbered::<F>(&space, side, 3 + turns % 2), out, matrix);
        }
    }
}

#[cube]
fn numbered<F: Real>(space: &Workspace<F>, side: usize, number: usize) -> Tile {
    space.tile(0usize, number * side, side, side)
}

/// Puts the sums of so many `columns`, from the first of `a` on, into the vectors.
#[cube]
fn sum_columns<F: Real>(space: &mut Workspace<F>, a: Tile, columns: usize) {
    for column in range_stepped(space.unit, columns, space.units()) {
        let mut sum = F::new(0.0);
        for row in 0..a.rows {
            sum += abs1::<F>(space.get(a.at(row, column)));
        }
        let at = space.vectors + column;
        space.set(at, Complex::<F>::from_real(sum));
    }
    space.sync();
}

#[cube]
fn largest_sum<F: Real>(space: &Workspace<F>, side: usize, first: usize) -> F {
    let mut largest = F::new(0.0);
    for column in first..first + side {
        let own = space.get(space.vectors + column).re;
        largest = select(exceeds::<F>(own, largest), own, largest);
    }
    largest
}

/// `to = left * right`, plus the quadratic if it `has_quadratic`. A unit takes two rows and two columns
/// at a time, and two units take the middle ones of an odd matrix.
#[cube]
fn multiply<F: Real>(
    space: &mut Workspace<F>,
    to: Tile,
    left: Tile,
    right: Tile,
    weights: Quadratic<F>,
    #[comptime] has_quadratic: bool,
) {
    let side = to.rows;
    let half = side.div_ceil(2);
    for block in range_stepped(space.unit, half * half, space.units()) {
        let mut rows = Sequence::<usize>::new();
        let mut columns = Sequence::<usize>::new();
        #[unroll]
        for at in 0..2usize {
            rows.push(block % half + at * (side - half));
            columns.push(block / half + at * (side - half));
        }
        let mut sums = Registers::<F>::new(2usize, 2usize);
        #[unroll]
        for at in 0..4usize {
            sums.set(comptime!(at / 2), comptime!(at % 2), Complex::<F>::zero());
        }
        for term in 0..side {
            #[unroll]
            for at in 0..4usize {
                let (i, j) = (comptime!(at / 2), comptime!(at % 2));
                let (a, b) =
                    (space.get(left.at(rows[i], term)), space.get(right.at(term, columns[j])));
                let sum = plus_product::<F>(sums.get(i, j), a, b);
                sums.set(i, j, sum);
            }
        }
        #[unroll]
        for at in 0..4usize {
            let (i, j) = (comptime!(at / 2), comptime!(at % 2));
            let mut value = sums.get(i, j);
            if has_quadratic {
                value = value.plus(quadratic::<F>(&*space, weights, side, rows[i], columns[j]));
            }
            space.set(to.at(rows[i], columns[j]), value);
        }
    }
}

#[cube]
fn quadratic<F: Real>(
    space: &Workspace<F>,
    weights: Quadratic<F>,
    side: usize,
    row: usize,
    column: usize,
) -> Complex<F> {
    let a = space.get(numbered::<F>(space, side, 0usize).at(row, column));
    weights.of(row == column, a, space.get(numbered::<F>(space, side, 1usize).at(row, column)))
}
