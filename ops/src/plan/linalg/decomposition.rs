//! The QR algorithm within one cube: the memory that it takes, and its steps.

use super::layout::{CubeConfig, TileLayout};
use super::regimes::{CubeSize, Regimes, SMALL};
use crate::plan::PLANE;

/// Up to this side, the QR algorithm beats the blocked ones for Hermitian matrices and the SVD.
pub(crate) const MAX_ITERATED: usize = 64;

/// The cells that hold the state of the iteration.
pub(crate) const STATE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    /// Eigenvalues, from the lower triangle.
    Hermitian,
    /// Eigenvalues of any matrix.
    General,
    Singular,
}

/// What is wanted of square matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decomposition {
    pub problem: Problem,
    pub has_vectors: bool,
}

impl Decomposition {
    /// The unitary factors, which are stacked below the matrix.
    #[inline]
    pub fn factors(self) -> usize {
        usize::from(self.has_vectors) * if self.problem == Problem::Singular { 2 } else { 1 }
    }

    /// An odd one keeps the columns in different banks of shared memory.
    #[inline]
    pub fn stride(self, side: usize) -> usize {
        ((1 + self.factors()) * side) | 1
    }

    /// The stacked matrices, the state, and two cells for each column.
    pub fn cells(self, side: usize) -> usize {
        ((self.stride(side) + 2) * side + STATE) | 1
    }

    /// An eigenvalue takes two or three iterations, and a defective one a few dozen.
    pub fn most_iterations(side: usize) -> usize {
        10 * side + 60
    }

    /// A step is a column of the reduction, an iteration, or for the eigenvectors of a general matrix
    /// a row of the substitution or a column of the product.
    pub fn steps(self, side: usize) -> usize {
        let is_substituted = self.has_vectors && self.problem == Problem::General;
        side + Self::most_iterations(side) + usize::from(is_substituted) * 2 * side
    }
}

impl Regimes {
    /// The cube of one matrix, and how many steps a launch may take. If that is not all of them, the
    /// workspace is in global memory, where the next launch finds it.
    pub(crate) fn iteration(&self, wanted: Decomposition, side: usize) -> (TileLayout, usize) {
        let (room, cells) = (side.next_power_of_two().max(SMALL / 2), wanted.cells(side));
        let (mut config, capacity) = match room {
            ..=SMALL => {
                let (config, each) = self.cube(room, wanted.cells(room));
                let fitting = self.shared_cells.map_or(usize::MAX, |all| all / each);
                let tiles = if self.units == 1 { 1 } else { (PLANE / room).min(fitting) };
                (CubeConfig { tiles, ..config }, each)
            }
            _ if room <= MAX_ITERATED => {
                // Twice the units end a step sooner, which only pays if few cubes run at once.
                let is_crowded = self.shared_cells.is_some_and(|all| all >= 4 * wanted.cells(room));
                self.cube(
                    if is_crowded && room == PLANE { room } else { 2 * room },
                    wanted.cells(room),
                )
            }
            _ => self.sized(CubeSize::Large),
        };
        let steps = self.steps_per_launch(side, config.units);
        if cells > capacity || steps < wanted.steps(side) {
            config.shared_cells = None;
        }
        let (stride, vectors) = (wanted.stride(side), wanted.stride(side) * side);
        (TileLayout { config, down: 1, stride, vectors, sums: cells, cells }, steps)
    }

    /// Loading the matrix and storing the results count as a step each.
    fn steps_per_launch(&self, side: usize, units: usize) -> usize {
        let iterations = (side + 4) * (4 + 6 * (2 * side).div_ceil(units));
        (self.loop_limit / iterations).saturating_sub(2).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tiles that share a cube are not resumed, so Mesa must let them finish.
    #[test]
    fn small_matrices_take_one_launch() {
        for shared_cells in [None, Some(1 << 10), Some(227 << 7)] {
            let regimes = Regimes {
                has_registers: true,
                shared_cells,
                units: 256,
                has_planes: false,
                checks_uniformity: false,
                multiprocessors: 0,
                loop_limit: u16::MAX.into(),
            };
            for problem in [Problem::Hermitian, Problem::General, Problem::Singular] {
                let wanted = Decomposition { problem, has_vectors: true };
                for side in 1..=2 * SMALL {
                    let (TileLayout { config, .. }, steps) = regimes.iteration(wanted, side);
                    assert!(steps >= wanted.steps(side) && config.tiles >= 1);
                    assert!(config.shared_cells.map(|each| each * config.tiles) <= shared_cells);
                }
            }
        }
    }
}
