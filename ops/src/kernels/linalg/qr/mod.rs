//! QR factorisation by Householder reflectors. `R` has a real diagonal that is not negative.

mod blocked;
mod householder;
mod registers;
mod tile;

use self::householder::tile_shape;
use self::registers::qr_in_registers;
use self::tile::qr_tiles;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use crate::Real;
use crate::kernels::launch::launch;
use crate::plan::linalg::CubeSize;

/// A tall matrix is cut into chunks that are at least this many times as tall as they are wide.
const MIN_ASPECT: usize = 4;

/// The rows of a chunk, if a cube can hold them. Otherwise it is taller, and is itself blocked.
const CHUNK: usize = 512;

impl<F: Real> Linalg<'_, F> {
    /// `q` is square, or has as many columns as `a`, if that has fewer.
    pub fn qr(&self, q: &MatrixView, r: &MatrixView, a: &MatrixView) {
        let ([rows, columns], [_, inner], used) = (a.sides(), q.sides(), [a, q, r]);
        assert!(q.sides()[0] == rows && r.sides() == [inner, columns]);
        assert!(inner == rows || inner == columns.min(rows));
        if self.regimes.is_small(rows, columns) {
            let (dims, args, staging) = self.staged(&used);
            let [a, q, r] = used.map(|matrices| matrices.bind(&dims));
            // SAFETY: the sizes were asserted, and a unit has room for each of the matrices.
            unsafe {
                launch!(self.grid, dims => qr_in_registers::<F>(a, q, r, args, staging, rows, columns, inner));
            }
        } else if let Some(layout) =
            self.regimes.fit(CubeSize::Large, tile_shape(rows, columns.max(inner)))
        {
            let (dims, args) = self.cubes(a.count(), layout, &used);
            let [a, q, r] = used.map(|matrices| matrices.bind(&dims));
            // SAFETY: as above, for a cube.
            unsafe {
                launch!(self.grid, dims => qr_tiles::<F>(a, q, r, args, rows, columns, inner));
            }
        } else if inner == columns
            && let Some(height) = self.chunk_height(a)
        {
            self.tall_qr(q, r, a, rows.div_ceil(height));
        } else {
            self.blocked_qr(q, r, a);
        }
    }

    /// The most rows of a chunk, if there would be several. Cubes that can share a whole panel are
    /// faster.
    fn chunk_height(&self, a: &MatrixView) -> Option<usize> {
        let [rows, columns] = a.sides();
        if self.regimes.panel(a.count(), a.sides(), tile_shape).bands > 1 {
            return None;
        }
        let (least, shape) = (MIN_ASPECT * columns, |rows| tile_shape(rows, columns));
        let height = match self.regimes.longest(CubeSize::Large, least.max(CHUNK), shape) {
            height if height >= least => height,
            _ => (2 * least).max(4 * CHUNK),
        };
        (rows > height).then_some(height)
    }

    /// TSQR (Demmel, Grigori, Hoemmen and Langou, 2012): factorises `count` chunks as a batch, and then
    /// their stacked triangles, with the rows that were left over.
    fn tall_qr(&self, q: &MatrixView, r: &MatrixView, a: &MatrixView, count: usize) {
        let [rows, columns] = a.sides();
        let height = rows / count;
        let (covered, stacked) = (count * height, count * columns);
        let chunks = a.chunks(count, height);
        let lower_q = self.scratch(&chunks, height, columns);
        let stack = self.scratch(a, stacked + rows - covered, columns);
        self.qr(&lower_q, &stack.chunks(count, columns), &chunks);
        self.copy(&stack.block(stacked.., ..), &a.block(covered.., ..));

        let upper_q = self.scratch(a, stack.sides()[0], columns);
        self.qr(&upper_q, r, &stack);
        self.multiply(&q.chunks(count, height), &lower_q, &upper_q.chunks(count, columns));
        self.copy(&q.block(covered.., ..), &upper_q.block(stacked.., ..));
    }
}
