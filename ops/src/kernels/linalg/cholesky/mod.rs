//! Cholesky factorisation, from the lower triangle. A pivot that is not positive gives NaN.

mod registers;
mod tile;

use self::registers::cholesky_in_registers;
use self::tile::cholesky_tiles;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::panel::PanelArgs;
use crate::Real;
use crate::kernels::launch::launch;
use crate::kernels::matmul::BlockUpdate;
use crate::plan::linalg::{CubeSize, PANEL, Panel, TileShape};

/// The columns that panels update, before they update the rest of the matrix together.
const BLOCK: usize = 512;

/// The rows of a panel that one cube takes, below the diagonal block.
const BAND: usize = 32;

impl<F: Real> Linalg<'_, F> {
    /// Writes the lower factor of `a`, and zeros above it.
    pub fn cholesky(&self, lower: &MatrixView, a: &MatrixView) {
        let [side, _] = a.sides();
        assert!(a.sides() == [side; 2] && lower.sides() == a.sides());
        if self.regimes.is_small(side, side) {
            let (dims, args, staging) = self.staged(&[a, lower]);
            // SAFETY: the sizes were asserted, and a unit has room for a matrix.
            unsafe {
                launch!(self.grid, dims => cholesky_in_registers::<F>(a.bind(&dims), lower.bind(&dims), args, staging, side));
            }
        } else if let Some(layout) =
            self.regimes.fit(CubeSize::Large, TileShape::new(side, side, 0))
        {
            self.cholesky_panel(
                lower,
                a,
                Panel { rows: side, width: side, bands: 1, height: 0, layout },
            );
        } else {
            self.blocked_cholesky(lower, a);
        }
    }

    /// Right-looking. It updates a copy, since every cube of a panel reads the diagonal block.
    fn blocked_cholesky(&self, lower: &MatrixView, a: &MatrixView) {
        let [side, _] = a.sides();
        let work = self.scratch(a, side, side);
        self.copy(&work, a);
        let update = |panel: MatrixView, columns: usize| {
            let first = side - panel.sides()[0];
            let (out, upper) =
                (work.block(first.., first..first + columns), panel.block(..columns, ..).adjoint());
            let update = BlockUpdate { is_subtracted: true, is_lower: true, turn: None };
            self.product([&panel, &upper, &out], update, true);
        };

        let shape = |width| TileShape::new(width + BAND, width, 0);
        let most = 1 << self.regimes.longest(CubeSize::Large, PANEL, shape).ilog2();
        let layout = self.regimes.place(shape(most));
        for first in (0..side).step_by(BLOCK) {
            let end = side.min(first + BLOCK);
            for step in (first..end).step_by(most) {
                let next = end.min(step + most);
                let [to, from] = [lower, &work].map(|matrices| matrices.block(step.., step..));
                let (rows, bands) = (side - step, (side - next).div_ceil(BAND).max(1));
                self.cholesky_panel(
                    &to,
                    &from,
                    Panel { rows, width: next - step, bands, height: BAND, layout },
                );
                update(lower.block(next.., step..next), end - next);
            }
            update(lower.block(end.., first..end), side - end);
        }
    }

    /// Finishes the panel's columns, and as many rows. Its cubes need nothing of each other.
    fn cholesky_panel(&self, lower: &MatrixView, a: &MatrixView, panel: Panel) {
        let (dims, args) = self.cubes(a.count() * panel.bands, panel.layout, &[a, lower]);
        // SAFETY: both are square, and a cube stays within its band, its mirror image and the
        // diagonal block.
        unsafe {
            launch!(self.grid, dims => cholesky_tiles::<F>(a.bind(&dims), lower.bind(&dims), args, PanelArgs::of(panel)));
        }
    }
}
