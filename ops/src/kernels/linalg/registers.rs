//! A small matrix in one unit's registers. It travels through the workspace, so that accesses coalesce.

use cubecl::prelude::*;

use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::Corner;
use super::workspace::{CubeArgsLaunch, Workspace};
use crate::kernels::launch::{LaunchDims, Matrices, unwritten};
use crate::{Complex, Real};

/// The most loads of a unit that are in flight together.
const LOADS: usize = 16;

/// How the matrices reach a kernel. Its results are always dense.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Staging {
    count: usize,
    /// Whether the elements of the input follow one another, which spares the arithmetic of addresses.
    #[cube(comptime)]
    is_dense: bool,
}

impl<F: Real> Linalg<'_, F> {
    /// Gives a unit to each matrix, and room for the largest of the input and the results that are
    /// `used`.
    pub(super) fn staged(
        &self,
        used: &[&MatrixView],
    ) -> (LaunchDims, CubeArgsLaunch<F>, StagingLaunch) {
        let is_dense = |matrices: &MatrixView| {
            let view = matrices.view();
            view.is_dense()
                && view.aligned_width(2, &view.strides) == 2
                && !matrices.0.is_conjugated
        };
        assert!(used[1..].iter().all(|results| is_dense(results)));
        let each = used.iter().map(|matrices| matrices.sides().iter().product::<usize>());
        let (layout, count) =
            (self.regimes.staging(each.max().expect("it uses some")), used[0].count());
        let (dims, args) = self.cubes(count.div_ceil(layout.config.units), layout, used);
        (dims, args, StagingLaunch::new(count, is_dense(used[0])))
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

    /// Loads its first `columns` from the unit's matrix. Units past the last matrix get any elements.
    pub(super) fn load(
        &mut self,
        space: &mut Workspace<F>,
        source: &Matrices,
        staging: &Staging,
        #[comptime] columns: usize,
    ) {
        let rows = comptime!(self.rows);
        let size = comptime!(self.rows * columns);
        let together =
            comptime!(if staging.is_dense { size.div_ceil(size.div_ceil(LOADS)) } else { columns });
        for turn in range_stepped(0usize, size, together) {
            let mut places = Sequence::<usize>::new();
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..together {
                let own = if comptime!(size % together == 0) {
                    turn + at
                } else {
                    min(turn + at, size - 1)
                };
                let (cell, element) = share::<F>(&*space, own, size);
                let element = min(element, staging.count * size - 1);
                places.push(cell);
                values.push(if comptime!(staging.is_dense) {
                    source.load::<F>(source.matrix(0usize) + element)
                } else {
                    Corner::of(element / size).get::<F>(
                        source,
                        element / columns % rows,
                        element % columns,
                    )
                });
            }
            #[unroll]
            for at in 0..together {
                space.set(places[at], values[at]);
            }
        }
        space.sync();
        let own = staged_start::<F>(&*space, space.unit);
        #[unroll]
        for at in 0..size {
            self.set(comptime!(at / columns), comptime!(at % columns), space.get(own + at));
        }
    }

    /// Stores its first rows and columns.
    pub(super) fn store(
        &self,
        space: &mut Workspace<F>,
        target: &mut Matrices,
        staging: &Staging,
        #[comptime] sides: (usize, usize),
    ) {
        let (rows, columns) = (comptime!(sides.0), comptime!(sides.1));
        let own = staged_start::<F>(&*space, space.unit);
        let size = comptime!(rows * columns);
        space.sync();
        #[unroll]
        for at in 0..size {
            space.set(own + at, self.get(comptime!(at / columns), comptime!(at % columns)));
        }
        space.sync();
        for turn in 0..rows {
            #[unroll]
            for at in 0..columns {
                let (cell, element) = share::<F>(&*space, turn * columns + at, size);
                let (place, value) = (target.matrix(0usize) + element, space.get(cell));
                if element < staging.count * size {
                    target.write::<F>(place, value);
                }
            }
        }
    }
}

#[cube]
fn staged_start<F: Real>(space: &Workspace<F>, unit: usize) -> usize {
    space.tile(0usize, unit, 0usize, 0usize).column(0usize)
}

/// The cell of the element that this unit moves in a turn, and its position among those of all
/// matrices.
#[cube]
fn share<F: Real>(space: &Workspace<F>, turn: usize, #[comptime] size: usize) -> (usize, usize) {
    let own = turn * space.units() + space.unit;
    let start = staged_start::<F>(space, 0usize);
    (start + own + own / size * (space.stride - size), space.item * space.units() * size + own)
}
