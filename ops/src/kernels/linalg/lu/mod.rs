//! LU factorisation with partial pivoting.
//!
//! The pivots of a matrix are a column of complex numbers. Each row of the factors has its row in the
//! matrix, and the exponent by which that was scaled. A last entry counts the exchanges.

mod blocked;
mod registers;
mod tile;

use self::registers::lu_in_registers;
use self::tile::{lu_tiles, tile_shape};
use super::launcher::Linalg;
use super::matrix::MatrixView;
use crate::Real;
use crate::kernels::launch::launch;
use crate::plan::linalg::{CubeSize, TileShape};

impl<F: Real> Linalg<'_, F> {
    /// Packs both factors of `a` into `factors`, without the ones of the lower. If it `is_scaled`, rows
    /// near the ends of the range are first multiplied by powers of two.
    pub fn lu(&self, factors: &MatrixView, pivots: &MatrixView, a: &MatrixView, is_scaled: bool) {
        let [rows, columns] = a.sides();
        assert!(factors.sides() == a.sides() && pivots.sides() == [rows + 1, 1]);
        let (used, is_scaled) = ([a, factors, pivots], u32::from(is_scaled));
        let shape = tile_shape(rows, columns);
        if self.regimes.is_small(rows, columns) {
            let (dims, args, staging) = self.staged(&used);
            let [a, factors, pivots] = used.map(|matrices| matrices.bind(&dims));
            // SAFETY: the sizes were asserted, and a unit has room for each of the matrices.
            unsafe {
                launch!(self.grid, dims => lu_in_registers::<F>(a, factors, pivots, args, staging, is_scaled, rows, columns));
            }
        } else if let Some(layout) =
            self.regimes.fit(CubeSize::Large, TileShape { extra: shape.extra + rows, ..shape })
        {
            let (dims, args) = self.cubes(a.count(), layout, &used);
            let [a, factors, pivots] = used.map(|matrices| matrices.bind(&dims));
            // SAFETY: as above, for a cube. It has a further vector for the exponents of the rows.
            unsafe {
                launch!(self.grid, dims => lu_tiles::<F>(a, factors, pivots, args, rows, columns, is_scaled));
            }
        } else {
            self.blocked_lu(factors, pivots, a, is_scaled);
        }
    }
}
