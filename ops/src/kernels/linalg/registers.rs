//! A small matrix in one unit's registers. It travels through the workspace, so that accesses coalesce.

use cubecl::prelude::*;

use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::Corner;
use super::workspace::{CubeArgsLaunch, Workspace};
use crate::kernels::launch::{LaunchDims, Matrices, unwritten};
use crate::{Complex, Real};

impl<F: Real> Linalg<'_, F> {
    /// Gives a unit to each matrix, and room for the largest of those that the kernel uses.
    pub(super) fn staged(&self, used: &[&MatrixView]) -> (LaunchDims, CubeArgsLaunch<F>) {
        let each = used.iter().map(|matrices| matrices.sides().iter().product::<usize>());
        let layout = self.regimes.staging(each.max().expect("it uses some"));
        self.cubes(used[0].count().div_ceil(layout.config.units), layout, used)
    }
}

/// Every index is a constant, or the array would go to memory.
#[derive(CubeType)]
pub(super) struct Registers<F: Real> {
    parts: Array<F>,
    #[cube(comptime)]
    rows: usize,
    #[cube(comptime)]
    columns: usize,
}

#[cube]
impl<F: Real> Registers<F> {
    pub(super) fn new(#[comptime] rows: usize, #[comptime] columns: usize) -> Registers<F> {
        Registers::<F> { parts: unwritten::<F>(comptime!(2 * rows * columns)), rows, columns }
    }

    pub(super) fn get(&self, #[comptime] row: usize, #[comptime] column: usize) -> Complex<F> {
        let at = comptime!(2 * (row * self.columns + column));
        Complex::<F>::new(self.parts[at], self.parts[comptime!(at + 1)])
    }

    pub(super) fn set(
        &mut self,
        #[comptime] row: usize,
        #[comptime] column: usize,
        value: Complex<F>,
    ) {
        let at = comptime!(2 * (row * self.columns + column));
        self.parts[at] = value.re;
        self.parts[comptime!(at + 1)] = value.im;
    }

    /// Loads the first `columns` from the unit's matrix among `count`. Units past the last repeat it.
    pub(super) fn load(
        &mut self,
        space: &mut Workspace<F>,
        source: &Matrices,
        count: usize,
        #[comptime] columns: usize,
    ) {
        let rows = comptime!(self.rows);
        for turn in 0..rows {
            let mut places = Sequence::<usize>::new();
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..columns {
                let (cell, matrix, row, column) =
                    share::<F>(&*space, turn * columns + at, rows, columns);
                places.push(cell);
                values.push(Corner::of(min(matrix, count - 1)).get::<F>(source, row, column));
            }
            #[unroll]
            for at in 0..columns {
                space.set(places[at], values[at]);
            }
        }
        space.sync();
        let own = staged_start::<F>(&*space, space.unit);
        #[unroll]
        for at in 0..comptime!(rows * columns) {
            self.set(comptime!(at / columns), comptime!(at % columns), space.get(own + at));
        }
    }

    /// Stores its first rows and columns.
    pub(super) fn store(
        &self,
        space: &mut Workspace<F>,
        target: &mut Matrices,
        count: usize,
        #[comptime] sides: (usize, usize),
    ) {
        let (rows, columns) = (comptime!(sides.0), comptime!(sides.1));
        let own = staged_start::<F>(&*space, space.unit);
        space.sync();
        #[unroll]
        for at in 0..comptime!(rows * columns) {
            space.set(own + at, self.get(comptime!(at / columns), comptime!(at % columns)));
        }
        space.sync();
        for turn in 0..rows {
            #[unroll]
            for at in 0..columns {
                let (cell, matrix, row, column) =
                    share::<F>(&*space, turn * columns + at, rows, columns);
                if matrix < count {
                    Corner::of(matrix).set::<F>(target, row, column, space.get(cell));
                }
            }
        }
    }
}

#[cube]
fn staged_start<F: Real>(space: &Workspace<F>, unit: usize) -> usize {
    space.tile(0usize, unit, 0usize, 0usize).column(0usize)
}

/// The cell, the matrix, the row and the column of the element that this unit moves in a turn.
#[cube]
fn share<F: Real>(
    space: &Workspace<F>,
    turn: usize,
    #[comptime] rows: usize,
    #[comptime] columns: usize,
) -> (usize, usize, usize, usize) {
    let element = turn * space.units() + space.unit;
    let (unit, at) = (element / comptime!(rows * columns), element % comptime!(rows * columns));
    (
        staged_start::<F>(space, unit) + at,
        space.item * space.units() + unit,
        at / columns,
        at % columns,
    )
}
