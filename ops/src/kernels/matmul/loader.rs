//! Loading the factors of a tile: straight into registers, or through shared memory.

use cubecl::prelude::*;

use super::shape::MatmulShape;
use crate::kernels::launch::Matrices;
use crate::plan::matmul::{Tiling, UnitLayout};
use crate::{Complex, Real, SharedComplex};

/// The coordinates of this unit.
#[cube]
pub(super) fn place_of_unit(#[comptime] layout: UnitLayout) -> Sequence<usize> {
    let mut place = Sequence::<usize>::new();
    #[unroll]
    for axis in 0..3usize {
        place
            .push(UNIT_POS as usize / comptime!(layout.step(axis)) % comptime!(layout.units[axis]));
    }
    place
}

impl Tiling {
    /// How many of a factor's products, lines and terms a unit reads in a step, and how far apart.
    pub(super) fn reads(&self, side: usize) -> ([usize; 3], [usize; 3]) {
        let own = [self.layout.units[0], self.layout.units[1 + side], 1];
        let apart = self.fetches.map_or(own, |fetches| fetches[side].units);
        let lens = [self.tile()[0], self.tile()[1 + side], self.depth];
        ([0, 1, 2].map(|axis| lens[axis] / apart[axis]), apart)
    }
}

/// The elements of a factor that a unit reads. Lines past the last one repeat it.
#[derive(CubeType)]
pub(super) struct TileLoader<F: Real> {
    /// The parts that were loaded last, by product, term and line.
    loaded: Array<F>,
    /// Where each line starts, product by product.
    starts: Sequence<usize>,
    /// The first term of each product.
    firsts: Sequence<usize>,
    /// The unit's first term in a step.
    iter: usize,
    #[cube(comptime)]
    tiling: Tiling,
    #[cube(comptime)]
    side: usize,
}

#[cube]
impl<F: Real> TileLoader<F> {
    pub(super) fn new(
        factor: &Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        lines: usize,
        #[comptime] tiling: Tiling,
        #[comptime] side: usize,
    ) -> TileLoader<F> {
        let is_staged = comptime!(tiling.fetches.is_some());
        let place = place_of_unit(comptime!(tiling.fetches.map_or(tiling.layout, |all| all[side])));
        let first_line =
            corner[comptime!(1 + side)] + place[comptime!(if is_staged { 1 } else { 1 + side })];
        let counts = comptime!(tiling.reads(side).0);
        let apart = comptime!(tiling.reads(side).1);
        let mut starts = Sequence::<usize>::new();
        let mut firsts = Sequence::<usize>::new();
        #[unroll]
        for item in 0..comptime!(counts[0]) {
            let (product, first) = shape.locate(corner[0] + place[0] + comptime!(item * apart[0]));
            let matrix = factor.matrix(product);
            firsts.push(first);
            #[unroll]
            for line in 0..comptime!(counts[1]) {
                let line = min(first_line + comptime!(line * apart[1]), lines - 1);
                starts.push(matrix + factor.lines.offset(line));
            }
        }
        let iter = place[2] * comptime!(usize::from(is_staged));
        let loaded = Array::<F>::new(comptime!(2 * counts[0] * counts[1] * counts[2]));
        TileLoader::<F> { loaded, starts, firsts, iter, tiling, side }
    }

    /// See [`MatmulShape::term`]. `at` counts the unit's terms of a step, product by product.
    fn term(&self, shape: &MatmulShape, step: usize, #[comptime] at: usize) -> (usize, bool) {
        let terms = comptime!(self.tiling.reads(self.side).0[2]);
        let within = comptime!(at % terms * self.tiling.reads(self.side).1[2]);
        let iter = step * comptime!(self.tiling.depth) + self.iter + within;
        shape.term(self.firsts[comptime!(at / terms)], iter)
    }

    /// Where the unit's `line` and `term` of a step are in its only product, and whether that term exists.
    pub(super) fn locate(
        &self,
        factor: &Matrices,
        shape: &MatmulShape,
        step: usize,
        #[comptime] line: usize,
        #[comptime] term: usize,
    ) -> (usize, bool) {
        let (place, exists) = self.term(shape, step, term);
        (self.starts[line] + factor.along.offset(place), exists)
    }

    pub(super) fn load(&mut self, factor: &Matrices, shape: &MatmulShape, step: usize) {
        let counts = comptime!(self.tiling.reads(self.side).0);
        #[unroll]
        for at in 0..comptime!(counts[0] * counts[2]) {
            let (place, _) = self.term(shape, step, at);
            let along = factor.along.offset(place);
            #[unroll]
            for line in 0..comptime!(counts[1]) {
                let value = factor
                    .load::<F>(self.starts[comptime!(at / counts[2] * counts[1] + line)] + along);
                self.loaded[comptime!(2 * (at * counts[1] + line))] = value.re;
                self.loaded[comptime!(2 * (at * counts[1] + line) + 1)] = value.im;
            }
        }
    }

    /// The values of the step that was loaded. Terms past the last one are zero.
    pub(super) fn values(
        &self,
        factor: &Matrices,
        shape: &MatmulShape,
        step: usize,
    ) -> Sequence<Complex<F>> {
        let counts = comptime!(self.tiling.reads(self.side).0);
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for at in 0..comptime!(counts[0] * counts[2]) {
            let (_, exists) = self.term(shape, step, at);
            #[unroll]
            for line in 0..comptime!(counts[1]) {
                let first = comptime!(2 * (at * counts[1] + line));
                let value = factor.signed::<F>(Complex::<F>::new(
                    self.loaded[first],
                    self.loaded[comptime!(first + 1)],
                ));
                values.push(Complex::<F>::choose(
                    exists,
                    value,
                    Complex::<F>::new(F::new(0.0), F::new(0.0)),
                ));
            }
        }
        values
    }
}

/// One step of a factor's tile, in shared memory.
#[derive(CubeType)]
pub(super) struct SharedTile<F: Real> {
    values: SharedComplex<F>,
    #[cube(comptime)]
    tiling: Tiling,
    #[cube(comptime)]
    side: usize,
}

#[cube]
impl<F: Real> SharedTile<F> {
    pub(super) fn new(#[comptime] tiling: Tiling, #[comptime] side: usize) -> SharedTile<F> {
        let values = SharedComplex::<F>::new(comptime!(tiling.depth * tiling.slice(side)));
        SharedTile::<F> { values, tiling, side }
    }

    fn index(&self, item: usize, line: usize, term: usize) -> usize {
        let steps = comptime!(self.tiling.shared_steps(self.side));
        item * comptime!(steps[0])
            + line * comptime!(steps[1])
            + term * comptime!(self.tiling.slice(self.side))
    }

    /// Stores what a [`TileLoader`] read.
    pub(super) fn fill(&mut self, values: &Sequence<Complex<F>>) {
        let fetch = comptime!(self.tiling.fetches.expect("the terms are staged")[self.side]);
        let counts = comptime!(self.tiling.reads(self.side).0);
        let place = place_of_unit(fetch);
        let first = self.index(place[0], place[1], place[2]);
        // A thin factor has fewer elements than there are units.
        if (UNIT_POS as usize) < comptime!(fetch.count()) {
            #[unroll]
            for at in 0..values.len() {
                let offset = self.index(
                    comptime!(at / counts[1] / counts[2] * fetch.units[0]),
                    comptime!(at % counts[1] * fetch.units[1]),
                    comptime!(at / counts[1] % counts[2] * fetch.units[2]),
                );
                self.values.write(first + offset, values[at]);
            }
        }
    }

    /// One term of the lines that the unit at `own` needs.
    pub(super) fn term(
        &self,
        own: &Sequence<usize>,
        #[comptime] term: usize,
    ) -> Sequence<Complex<F>> {
        let axis = comptime!(1 + self.side);
        let first = self.index(own[0], own[axis], term);
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for line in 0..comptime!(self.tiling.per_unit[axis]) {
            let offset =
                self.index(0usize, comptime!(line * self.tiling.layout.units[axis]), 0usize);
            values.push(self.values.read(first + offset));
        }
        values
    }
}
