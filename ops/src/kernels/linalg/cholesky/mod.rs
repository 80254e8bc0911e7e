//! Cholesky factorisation, from the lower triangle. A pivot that is not positive gives NaN.

mod panel;
mod registers;
mod tile;

use self::panel::{ACROSS, cholesky_panel};
use self::registers::cholesky_in_registers;
use self::tile::cholesky_tiles;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::panel::PanelArgs;
use crate::Real;
use crate::kernels::launch::{index_bound, launch};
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
        } else if self.holds_panels() && (PANEL / 2 + 1..=PANEL).contains(&side) {
            self.panel_in_registers(lower, a, side, 0);
        } else if let Some(layout) =
            self.regimes.fit(CubeSize::Large, TileShape::new(side, side, 0))
        {
            self.panel_in_tiles(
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
        let most = match self.holds_panels() {
            true => PANEL,
            false => 1 << self.regimes.longest(CubeSize::Large, PANEL, shape).ilog2(),
        };
        let layout = self.regimes.place(shape(most));
        for first in (0..side).step_by(BLOCK) {
            let end = side.min(first + BLOCK);
            for step in (first..end).step_by(most) {
                let next = end.min(step + most);
                let [to, from] = [lower, &work].map(|matrices| matrices.block(step.., step..));
                let (rows, bands) = (side - step, (side - next).div_ceil(BAND).max(1));
                let panel = Panel { rows, width: next - step, bands, height: BAND, layout };
                if self.holds_panels() {
                    self.panel_in_registers(&to, &from, panel.width, BAND);
                } else {
                    self.panel_in_tiles(&to, &from, panel);
                }
                update(lower.block(next.., step..next), end - next);
            }
            update(lower.block(end.., first..end), side - end);
        }
    }

    /// Whether a cube can keep a panel in its registers.
    fn holds_panels(&self) -> bool {
        self.regimes.shared_cells.is_some() && self.regimes.units >= ACROSS * (PANEL + BAND)
    }

    /// Finishes `width` columns, and as many rows. Its cubes need nothing of each other.
    fn panel_in_registers(&self, lower: &MatrixView, a: &MatrixView, width: usize, height: usize) {
        let ([side, _], count) = (a.sides(), a.count());
        let bands = (side - width).div_ceil(BAND).max(1);
        let bound = index_bound([a.view(), lower.view()]);
        let dims = self.grid.whole_cubes(count * bands, ACROSS * (PANEL + height), bound);
        // SAFETY: both are square. The kernel clamps what it reads to their sizes, and tests what it writes.
        unsafe {
            launch!(self.grid, dims => cholesky_panel::<F>(a.bind(&dims), lower.bind(&dims), count, side, width, bands, height));
        }
    }

    /// The same through a workspace.
    fn panel_in_tiles(&self, lower: &MatrixView, a: &MatrixView, panel: Panel) {
        let (dims, args) = self.cubes(a.count() * panel.bands, panel.layout, &[a, lower]);
        // SAFETY: both are square, and a cube stays within its band, its mirror image and the
        // diagonal block.
        unsafe {
            launch!(self.grid, dims => cholesky_tiles::<F>(a.bind(&dims), lower.bind(&dims), args, PanelArgs::of(panel)));
        }
    }
}
