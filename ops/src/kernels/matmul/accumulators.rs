//! The sums that a unit holds in its registers, which it adds up in runs.

use cubecl::prelude::*;

use super::loader::SharedTile;
use super::shape::MatmulShape;
use crate::kernels::launch::Matrices;
use crate::plan::matmul::{RUN, Tiling, pairs};
use crate::{Complex, Real};

/// A unit's results, row by row, each as two parts.
#[derive(CubeType)]
pub(super) struct Accumulators<F: Real> {
    pub(super) run: Array<F>,
    total: Array<F>,
    #[cube(comptime)]
    tiling: Tiling,
    #[cube(comptime)]
    parts: [usize; 3],
    #[cube(comptime)]
    is_subtracted: bool,
}

#[cube]
impl<F: Real> Accumulators<F> {
    pub(super) fn new(
        #[comptime] tiling: Tiling,
        #[comptime] parts: [usize; 3],
        #[comptime] is_subtracted: bool,
    ) -> Accumulators<F> {
        let len = comptime!(2 * tiling.per_unit[1] * tiling.per_unit[2]);
        let mut run = Array::<F>::new(len);
        let mut total = Array::<F>::new(len);
        #[unroll]
        for at in 0..len {
            run[at] = F::new(0.0);
            total[at] = F::new(0.0);
        }
        Accumulators::<F> { run, total, tiling, parts, is_subtracted }
    }

    /// Starts the totals from the result. The loads stay in flight until a run ends.
    pub(super) fn read(
        &mut self,
        out: &Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        own: &Sequence<usize>,
    ) {
        let per_unit = comptime!(self.tiling.per_unit);
        let matrix = out.matrix(corner[0]);
        #[unroll]
        for at in 0..comptime!(per_unit[1] * per_unit[2]) {
            let row = corner[1] + own[1] + comptime!(self.tiling.offset(1, at / per_unit[2]));
            let column = corner[2] + own[2] + comptime!(self.tiling.offset(2, at % per_unit[2]));
            let value = out.load::<F>(out.at(
                matrix,
                min(row, shape.rows - 1),
                min(column, shape.columns - 1),
            ));
            self.total[comptime!(2 * at)] = value.re;
            self.total[comptime!(2 * at + 1)] = value.im;
        }
    }

    /// Adds this many `terms`, each of which has a value for every line.
    pub(super) fn add(
        &mut self,
        left: &Sequence<Complex<F>>,
        right: &Sequence<Complex<F>>,
        #[comptime] terms: usize,
    ) {
        let rows = comptime!(self.tiling.per_unit[1]);
        let columns = comptime!(self.tiling.per_unit[2]);
        let pairs = comptime!(pairs(self.parts));
        #[unroll]
        for term in 0..terms {
            #[unroll]
            for pair in 0..comptime!(pairs.len()) {
                let pair = comptime!(pairs[pair]);
                #[unroll]
                for row in 0..rows {
                    let a = left[comptime!(term * rows + row)];
                    let a =
                        if comptime!(pair == (1, 1)) { -a.im } else { a.part(comptime!(pair.0)) };
                    #[unroll]
                    for column in 0..columns {
                        let b = right[comptime!(term * columns + column)].part(comptime!(pair.1));
                        let at = comptime!(2 * (row * columns + column) + (pair.0 ^ pair.1));
                        self.run[at] = fma(a, b, self.run[at]);
                    }
                }
            }
        }
    }

    pub(super) fn add_staged(
        &mut self,
        left: &SharedTile<F>,
        right: &SharedTile<F>,
        own: &Sequence<usize>,
    ) {
        #[unroll]
        for term in 0..comptime!(self.tiling.depth) {
            self.add(&left.term(own, term), &right.term(own, term), 1usize);
        }
    }

    pub(super) fn end_step(&mut self, step: usize) {
        if comptime!(self.tiling.is_long) {
            let steps = comptime!(RUN / self.tiling.depth);
            if step % steps == comptime!(steps - 1) {
                #[unroll]
                for at in 0..comptime!(2 * self.tiling.per_unit[1] * self.tiling.per_unit[2]) {
                    self.total[at] = self.part(at);
                    self.run[at] = F::new(0.0);
                }
            }
        }
    }

    fn part(&self, #[comptime] at: usize) -> F {
        if comptime!(self.is_subtracted) {
            self.total[at] - self.run[at]
        } else if comptime!(self.tiling.is_long) {
            self.total[at] + self.run[at]
        } else {
            self.run[at]
        }
    }

    pub(super) fn write(
        &self,
        out: &mut Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        own: &Sequence<usize>,
    ) {
        let per_unit = comptime!(self.tiling.per_unit);
        let item = corner[0] + own[0];
        let matrix = out.matrix(item);
        #[unroll]
        for j in 0..comptime!(per_unit[2]) {
            let column = corner[2] + own[2] + comptime!(self.tiling.offset(2, j));
            let start = matrix + out.along.offset(column);
            #[unroll]
            for i in 0..comptime!(per_unit[1]) {
                let row = corner[1] + own[1] + comptime!(self.tiling.offset(1, i));
                if item < shape.items && row < shape.rows && column < shape.columns {
                    let at = comptime!(2 * (i * per_unit[2] + j));
                    let value = Complex::<F>::new(self.part(at), self.part(comptime!(at + 1)));
                    let place = start + out.lines.offset(row);
                    out.write::<F>(place, value);
                }
            }
        }
    }
}
