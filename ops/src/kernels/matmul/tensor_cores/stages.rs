//! A factor's tile in shared memory, a few steps deep, which asynchronous copies fill.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::launch::ptx::{commit_copies, wait_for_copies};
use crate::kernels::matmul::loader::{TileLoader, place_of_unit};
use crate::kernels::matmul::shape::MatmulShape;
use crate::plan::matmul::Tiling;
use crate::scalar::real::primitives::hidden_zero;
use crate::{Complex, Real};

/// The steps that it holds. One is read while the others are on their way.
pub(super) const STAGES: usize = 3;

/// Its cells lie in the order of the factor's memory, since copies that scatter run at a third of the speed.
#[derive(CubeType)]
pub(super) struct Stages<F: Real> {
    /// A real factor fills only the first number of each.
    cells: Shared<[Vector<F, Const<2>>]>,
    loader: TileLoader<F>,
    #[cube(comptime)]
    tiling: Tiling,
    #[cube(comptime)]
    side: usize,
}

#[cube]
impl<F: Real> Stages<F> {
    pub(super) fn new(
        factor: &Matrices,
        shape: &MatmulShape,
        corner: &Sequence<usize>,
        #[comptime] tiling: Tiling,
        #[comptime] side: usize,
    ) -> Stages<F> {
        let lines = if comptime!(side == 0) { shape.rows } else { shape.columns };
        let len = comptime!(STAGES * tiling.depth * tiling.tile()[1 + side]);
        Stages::<F> {
            cells: Shared::new_slice(len),
            loader: TileLoader::<F>::new(factor, shape, corner, lines, tiling, side),
            tiling,
            side,
        }
    }

    /// The cell of a line and a term, each of which is given as a sum. The swizzle keeps the four terms of two lines,
    /// which eight adjacent units read, in different banks.
    fn cell(
        &self,
        stage: usize,
        line: usize,
        term: usize,
        #[comptime] further: (usize, usize),
    ) -> usize {
        let (lines, depth) =
            (comptime!(self.tiling.tile()[1 + self.side]), comptime!(self.tiling.depth));
        let (line, term) = (line + comptime!(further.0 % 8), term + comptime!(further.1 % 8));
        let (far_line, far_term) = (comptime!(further.0 / 8 * 8), comptime!(further.1 / 8 * 8));
        let fetch = comptime!(self.tiling.fetches.expect("the terms are staged")[self.side]);
        let (near, far) = if comptime!(fetch.step(2) < fetch.step(1)) {
            (line * depth + (term ^ (line % 2 * 4)), comptime!(far_line * depth + far_term))
        } else {
            (term * lines + (line ^ (term % 4 * 2)), comptime!(far_term * lines + far_line))
        };
        // The remainders show the compiler that no sum wraps, so that it folds the constant into the instruction.
        stage % comptime!(STAGES.next_power_of_two()) * comptime!(lines * depth)
            + near % (1usize << 16)
            + far
    }

    /// Starts this unit's copies of a `step`, or one in so many `shares` of them. Terms past the last become zeros.
    pub(super) fn fetch(
        &mut self,
        factor: &Matrices,
        shape: &MatmulShape,
        step: usize,
        stage: usize,
        #[comptime] share: usize,
        #[comptime] shares: usize,
    ) {
        let place =
            place_of_unit(comptime!(self.tiling.fetches.expect("the terms are staged")[self.side]));
        let counts = comptime!(self.tiling.reads(self.side).0);
        let apart = comptime!(self.tiling.reads(self.side).1);
        #[unroll]
        for at in 0..comptime!(counts[1] * counts[2]) {
            if comptime!((at + self.side) % shares == share) {
                let (line, term) = (comptime!(at % counts[1]), comptime!(at / counts[1]));
                let (from, exists) = self.loader.locate(factor, shape, step, line, term);
                let to = self.cell(
                    stage,
                    place[1],
                    place[2],
                    comptime!((line * apart[1], term * apart[2])),
                );
                factor.copy_async::<F>(from, &mut self.cells[0usize], to, exists);
            }
        }
    }

    /// Ends the unit's copies of a step, those of the other factor too.
    pub(super) fn commit(&mut self) {
        commit_copies::<F>(&mut self.cells[0usize]);
    }

    /// Waits until no more than so many of the unit's steps are `pending`.
    pub(super) fn wait(&mut self, #[comptime] pending: usize) {
        wait_for_copies::<F>(&mut self.cells[0usize], pending);
    }

    /// An element as it is stored. See [`Self::cell`].
    ///
    /// The instruction takes one part of two rows in adjacent registers. One load of both parts would need moves,
    /// each of which takes time from the tensor cores.
    pub(super) fn read(
        &self,
        stage: usize,
        line: usize,
        term: usize,
        #[comptime] further: (usize, usize),
    ) -> Complex<f64> {
        let pair = self.cells[self.cell(stage, line, term, further)];
        let mut again = pair;
        if comptime!(self.side == 0 && size_of::<F>() == 8) {
            again = self.cells[self.cell(stage, line, term + hidden_zero() as usize, further)];
        }
        Complex::<f64>::new(
            f64::cast_from(pair.extract(0usize)),
            f64::cast_from(again.extract(1usize)),
        )
    }
}
