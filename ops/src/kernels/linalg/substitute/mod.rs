//! Triangular solves, by forward and back substitution.

mod registers;
mod tile;

pub(super) use tile::substitute;

use cubecl::prelude::*;

use self::registers::substitute_in_registers;
use self::tile::substitute_tiles;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::RowOrder;
use crate::Real;
use crate::kernels::launch::{LaunchDims, Matrices, launch};
use crate::plan::linalg::{CubeSize, Sweep, TileShape, Triangle};

/// A tile has room for this many right-hand sides, if there are as many.
const MIN_SIDES: usize = 16;

/// With more in a tile, there would be too few cubes.
const MAX_SIDES: usize = 64;

/// The most terms of a product between two tiles.
const BLOCK: usize = 512;

/// How the pivots of an LU factorisation enter a solve.
#[derive(Clone, Copy)]
pub enum Permutation<'a> {
    None,
    /// The right-hand sides are read in their order.
    Before(&'a MatrixView),
    /// The solutions are written in their order.
    After(&'a MatrixView),
}

impl<'a> Permutation<'a> {
    fn orders(self) -> [Option<&'a MatrixView>; 2] {
        match self {
            Self::None => [None, None],
            Self::Before(pivots) => [Some(pivots), None],
            Self::After(pivots) => [None, Some(pivots)],
        }
    }
}

/// The matrices of a [`Sweep`].
#[derive(CubeType, CubeLaunch)]
struct Triangular {
    matrices: Matrices,
    is_unit: u32,
    #[cube(comptime)]
    triangle: Triangle,
}

fn facing(factors: &MatrixView, sweep: Sweep) -> MatrixView {
    if sweep.is_adjoint { factors.adjoint() } else { factors.clone() }
}

fn bind(factors: &MatrixView, sweeps: &[Sweep], dims: &LaunchDims) -> SequenceArg<Triangular> {
    let one = |&sweep: &Sweep| {
        TriangularLaunch::new(
            facing(factors, sweep).bind(dims),
            sweep.is_unit.into(),
            sweep.triangle,
        )
    };
    sweeps.iter().map(one).collect()
}

/// A triangular matrix, and right-hand sides of as many `rows`.
pub(super) fn tile_shape(unknowns: usize, rows: usize, sides: usize) -> TileShape {
    TileShape { updated: sides, ..TileShape::new(rows, unknowns + sides, 2 * unknowns) }
}

impl<F: Real> Linalg<'_, F> {
    /// Takes `rhs` through the `sweeps` with square `factors`, into `out`.
    pub fn solve(
        &self,
        out: &MatrixView,
        (factors, sweeps): (&MatrixView, &[Sweep]),
        rhs: &MatrixView,
        permutation: Permutation,
    ) {
        let [unknowns, sides] = rhs.sides();
        assert!(factors.sides() == [unknowns; 2] && out.sides() == rhs.sides());
        let orders @ [gather, scatter] = permutation.orders();
        if self.regimes.is_small(unknowns, unknowns) {
            let used: Vec<_> = [out, factors, rhs].into_iter().chain(gather.or(scatter)).collect();
            let items = out.count() * sides;
            let dims = self.units(items, &used);
            let [gather, scatter] = orders.map(|order| RowOrder::of(order, unknowns, &dims));
            // SAFETY: a unit reads its matrix and one column, whose sizes were asserted.
            return unsafe {
                launch!(self.grid, dims => substitute_in_registers::<F>(
                    bind(factors, sweeps, &dims), rhs.bind(&dims), out.bind(&dims), gather, scatter,
                    items, sides, unknowns, self.grid.traversal,
                ))
            };
        }
        if unknowns <= self.most_unknowns(sides).1 {
            return self.solve_tiles(out, (factors, sweeps), Some(rhs), orders);
        }
        let work = if scatter.is_some() { self.scratch(out, unknowns, sides) } else { out.clone() };
        self.permute(&work, rhs, [gather, None]);
        sweeps.iter().for_each(|&sweep| self.solve_in_place(&work, factors, sweep));
        if scatter.is_some() {
            self.permute(out, &work, [None, scatter]);
        }
    }

    /// Halves the matrix until it fits a tile, and leaves the rest to products.
    pub(super) fn solve_in_place(&self, x: &MatrixView, factors: &MatrixView, sweep: Sweep) {
        let [unknowns, sides] = x.sides();
        let (_, most) = self.most_unknowns(sides);
        if unknowns <= most {
            return self.solve_tiles(x, (factors, &[sweep]), None, [None, None]);
        }
        // With few right-hand sides, a product has too few tiles for a long sum.
        let longest = if sides <= MIN_SIDES { most } else { BLOCK };
        let size = (unknowns / 2).next_multiple_of(most).min(longest);
        let (matrix, sweep) = (facing(factors, sweep), Sweep { is_adjoint: false, ..sweep });
        let [first, second] = match sweep.triangle {
            Triangle::Lower => [0..size, size..unknowns],
            Triangle::Upper => [unknowns - size..unknowns, 0..unknowns - size],
        };
        let [known, rest] = [&first, &second].map(|rows| x.block(rows.clone(), ..));
        self.solve_in_place(&known, &matrix.block(first.clone(), first.clone()), sweep);
        self.subtract(&rest, &matrix.block(second.clone(), first), &known);
        self.solve_in_place(&rest, &matrix.block(second.clone(), second), sweep);
    }

    /// The largest cube for so many right-hand sides, and the unknowns of its tile.
    fn most_unknowns(&self, sides: usize) -> (CubeSize, usize) {
        let size = if sides <= MIN_SIDES { CubeSize::Large } else { CubeSize::Medium };
        let fits =
            |&n: &usize| self.regimes.fit(size, tile_shape(n, n, sides.min(MIN_SIDES))).is_some();
        (size, [128, 64, 32].into_iter().find(fits).unwrap_or(16))
    }

    /// Without `rhs`, it solves in place.
    fn solve_tiles(
        &self,
        out: &MatrixView,
        (factors, sweeps): (&MatrixView, &[Sweep]),
        rhs: Option<&MatrixView>,
        orders: [Option<&MatrixView>; 2],
    ) {
        let [unknowns, sides] = out.sides();
        let shape = |width| tile_shape(unknowns, unknowns, width);
        let most = self.regimes.longest(self.most_unknowns(sides).0, sides.min(MAX_SIDES), shape);
        let width = if most >= sides { sides } else { 1 << most.max(1).ilog2() };
        let used: Vec<_> =
            [Some(out), Some(factors), rhs].into_iter().chain(orders).flatten().collect();
        let items = out.count() * sides.div_ceil(width);
        let (dims, args) = self.cubes(items, self.regimes.place(shape(width)), &used);
        let [gather, scatter] = orders.map(|order| RowOrder::of(order, unknowns, &dims));
        let (mut triangles, mut out) = (bind(factors, sweeps, &dims), out.bind(&dims));
        if let ([only], None) = (&mut triangles.values[..], rhs) {
            self.grid.bind_once(&mut [&mut only.matrices, &mut out], 1);
        }
        // SAFETY: a cube reads its matrix and its own columns, for which the tile was laid out.
        unsafe {
            launch!(self.grid, dims => substitute_tiles::<F>(
                triangles, rhs.iter().map(|rhs| rhs.bind(&dims)).collect(),
                out, gather, scatter, args, unknowns, sides, width,
            ));
        }
    }
}
