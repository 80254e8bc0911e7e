//! A cube computes a tile of results, of which each unit holds a few in registers.

use cubecl::prelude::*;

use super::loader::{SharedTile, TileLoader, place_of_unit};
use super::shape::MatmulShape;
use crate::kernels::launch::{Buffer, Matrices, coordinates, item};
use crate::plan::Traversal;
use crate::plan::matmul::{RUN, Tiling, pairs};
use crate::{Complex, Real};

/// `tiles` counts them along each axis, the slowest of the unit layout first. If there is a list of
/// `wanted` ones, the others are left as they are.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn multiply_tiles<F: Real>(
    left: &Matrices,
    right: &Matrices,
    out: &mut Matrices,
    shape: &MatmulShape,
    tiles: &Sequence<usize>,
    wanted: &Sequence<Buffer>,
    #[comptime] tiling: Tiling,
    #[comptime] traversal: Traversal,
) {
    let is_core = comptime!(traversal == Traversal::Chunks);
    let position = if is_core { item(traversal) } else { CUBE_POS };
    let at = coordinates(position, tiles);
    let mut corner = Sequence::<usize>::new();
    let mut index = 0usize;
    #[unroll]
    for axis in 0..3usize {
        let place = comptime!(2 - crate::inverse(&tiling.layout.order)[axis]);
        corner.push(at[place] * comptime!(tiling.tile()[axis]));
        index = index * tiles[place] + at[place];
    }
    let bottom = corner[1] + comptime!(tiling.tile()[1]);
    let mut is_wanted = at[0] < tiles[0] && shape.is_wanted(corner[0], bottom, corner[2]);
    #[unroll]
    for list in 0..wanted.len() {
        let list = &wanted[list];
        is_wanted = is_wanted && list.read_index(select(is_wanted, index, 0), 1usize) == 1;
    }
    if is_wanted {
        let own = place_of_unit(comptime!(tiling.layout));
        let parts = comptime!([left.parts, right.parts, out.parts]);
        let mut sums = Accumulators::<F>::new(tiling, parts, comptime!(shape.is_subtracted));
        if comptime!(shape.is_subtracted) {
            sums.read(&*out, shape, &corner, &own);
        }
        let mut lefts = TileLoader::<F>::new(left, shape, &corner, shape.rows, tiling, 0usize);
        let mut rights = TileLoader::<F>::new(right, shape, &corner, shape.columns, tiling, 1usize);
        let mut steps = 1usize;
        if comptime!(!tiling.is_one_step) {
            steps = shape.span.div_ceil(comptime!(tiling.depth));
        }

        if comptime!(tiling.fetches.is_some()) {
            let mut left_stage = SharedTile::<F>::new(tiling, 0usize);
            let mut right_stage = SharedTile::<F>::new(tiling, 1usize);
            lefts.load(left, shape, 0usize);
            rights.load(right, shape, 0usize);
            for step in 0..steps {
                left_stage.fill(&lefts.values(left, shape, step));
                right_stage.fill(&rights.values(right, shape, step));
                lefts.load(left, shape, step + 1);
                rights.load(right, shape, step + 1);
                sync_cube();
                // The next loads are under way during the arithmetic. Without this branch, NVIDIA's
                // assembler would move them below it.
                if corner[1] + own[1] < shape.rows {
                    sums.add_staged(&left_stage, &right_stage, &own);
                }
                sums.end_step(step);
                if comptime!(!tiling.is_one_step) {
                    sync_cube();
                }
            }
        } else {
            for step in 0..steps {
                lefts.load(left, shape, step);
                rights.load(right, shape, step);
                let (of_left, of_right) =
                    (lefts.values(left, shape, step), rights.values(right, shape, step));
                sums.add(&of_left, &of_right, comptime!(tiling.depth));
                sums.end_step(step);
            }
        }
        sums.write(out, shape, &corner, &own);
    }
}

/// A unit's results, row by row, each as two parts.
#[derive(CubeType)]
struct Accumulators<F: Real> {
    run: Array<F>,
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
    fn new(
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
    fn read(
        &mut self,
        out: &Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        own: &Sequence<usize>,
    ) {
        let per_unit = comptime!(self.tiling.per_unit);
        let apart = comptime!(self.tiling.layout.units);
        let matrix = out.matrix(corner[0]);
        #[unroll]
        for at in 0..comptime!(per_unit[1] * per_unit[2]) {
            let row = corner[1] + own[1] + comptime!(at / per_unit[2] * apart[1]);
            let column = corner[2] + own[2] + comptime!(at % per_unit[2] * apart[2]);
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
    fn add(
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
                    let a = if comptime!(pair == (1, 1)) {
                        -a.im
                    } else if comptime!(pair.0 == 1) {
                        a.im
                    } else {
                        a.re
                    };
                    #[unroll]
                    for column in 0..columns {
                        let b = right[comptime!(term * columns + column)];
                        let b = if comptime!(pair.1 == 1) { b.im } else { b.re };
                        let at = comptime!(2 * (row * columns + column) + (pair.0 ^ pair.1));
                        self.run[at] = fma(a, b, self.run[at]);
                    }
                }
            }
        }
    }

    fn add_staged(&mut self, left: &SharedTile<F>, right: &SharedTile<F>, own: &Sequence<usize>) {
        #[unroll]
        for term in 0..comptime!(self.tiling.depth) {
            self.add(&left.term(own, term), &right.term(own, term), 1usize);
        }
    }

    fn end_step(&mut self, step: usize) {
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

    fn write(
        &self,
        out: &mut Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        own: &Sequence<usize>,
    ) {
        let per_unit = comptime!(self.tiling.per_unit);
        let apart = comptime!(self.tiling.layout.units);
        let item = corner[0] + own[0];
        let matrix = out.matrix(item);
        #[unroll]
        for j in 0..comptime!(per_unit[2]) {
            let column = corner[2] + own[2] + comptime!(j * apart[2]);
            let start = matrix + out.along.offset(column);
            #[unroll]
            for i in 0..comptime!(per_unit[1]) {
                let row = corner[1] + own[1] + comptime!(i * apart[1]);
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
