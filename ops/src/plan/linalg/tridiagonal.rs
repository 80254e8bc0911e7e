//! How cubes share the reduction of a large Hermitian matrix to tridiagonal form.

use super::layout::{CubeConfig, TileLayout};
use super::regimes::{CubeSize, Regimes};
use crate::plan::PLANE;

/// The elements of a row that a unit has in flight.
pub(crate) const ROW_LOADS: usize = 8;

/// Up to this side, one cube takes a step sooner than the host can launch one.
const MAX_SIDE_ALONE: usize = 320;

/// About so many cubes fill a large GPU.
const CUBES: usize = 128;

/// The most steps between which cubes wait for each other. Each takes two rows of mailboxes.
const MAX_ROUNDS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tridiagonalization {
    /// Three vectors and a number, and then partial sums. A group of units shares a row.
    pub(crate) layout: TileLayout,
    /// For each matrix.
    pub(crate) cubes: usize,
    /// For each launch. If there are several, and several cubes, those wait for each other.
    pub(crate) steps: usize,
}

impl Regimes {
    pub(crate) fn tridiagonalization(&self, matrices: usize, side: usize) -> Tridiagonalization {
        let size = if matrices > CUBES { CubeSize::Medium } else { CubeSize::Large };
        let (config, capacity) = self.sized(size);
        let (down, sums) = (if self.has_planes { PLANE } else { 1 }, 3 * side + 1);
        let (partials, groups) = (config.partials(config.units), config.units / down);
        let cells = sums + partials;
        let shared_cells = config.shared_cells.filter(|_| cells <= capacity);
        let config = CubeConfig { shared_cells, ..config };
        let layout = TileLayout { config, down, stride: side, vectors: 0, sums, cells };

        let most = side.div_ceil(groups);
        let (peers, spread) =
            (most.min(self.multiprocessors / matrices), most.min(CUBES / matrices));
        let (cubes, steps) = if peers > 1 {
            (peers, MAX_ROUNDS.min(side / 4))
        } else if spread > 1 && side > MAX_SIDE_ALONE && self.units > 1 {
            (spread, 1)
        } else {
            let rows = most * (side.div_ceil(down * ROW_LOADS) + 2);
            let iterations = rows + 5 * side.div_ceil(config.units) + 2 * partials + 8;
            (1, (self.loop_limit / iterations).saturating_sub(1).clamp(1, side))
        };
        Tridiagonalization { layout, cubes, steps }
    }
}
