//! Which regime and which cube a matrix gets.

use super::layout::{CubeConfig, TileLayout, TileShape};
use crate::plan::{CUBE_UNITS, PLANE};

/// Up to this many rows and columns, a matrix fits one unit's registers, and each size has a kernel.
pub const SMALL: usize = 8;

/// The most columns of a panel, which a blocked algorithm factorises in one launch.
pub(crate) const PANEL: usize = 32;

/// Up to this many rows, one cube factorises a panel sooner than several that wait for each other.
const MAX_ROWS_ALONE: usize = 200;

/// The rows that each of those takes, if there are enough of them.
const BAND: usize = 64;

/// A cube stages a plane's worth of the largest small matrices, or more of smaller ones.
const STAGING_CELLS: usize = PLANE * (SMALL * SMALL + SMALL);

/// One word, as WebGPU counts it.
pub const UNIFORM_BYTES: usize = 16;

/// What the dispatch table allows a device's factorisations in one precision.
#[derive(Clone, Copy, Debug)]
pub struct Regimes {
    /// Whether small matrices go to registers.
    pub has_registers: bool,
    /// The complex numbers that a cube's shared memory holds, or `None` if it works in global memory.
    pub shared_cells: Option<usize>,
    /// The most units of a cube that work together.
    pub units: usize,
    pub has_planes: bool,
    /// Whether the compiler may be a browser's, which must see that all units of a cube reach each barrier.
    /// Showing it takes [`UNIFORM_BYTES`] of shared memory beside the cells.
    pub checks_uniformity: bool,
    /// How many cubes are sure to run at once, or zero if none may wait for another.
    pub multiprocessors: usize,
    /// The most iterations that all loops of a unit may take in one launch.
    pub loop_limit: usize,
}

/// Each kernel is compiled for these sizes of cube alone. Smaller ones let more run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CubeSize {
    /// For one 32 x 32 matrix, or five of 16 x 16.
    Small,
    /// For one 64 x 64 matrix, or five of 32 x 32.
    Medium,
    /// All of the shared memory.
    Large,
}

impl CubeSize {
    const ALL: [Self; 3] = [Self::Small, Self::Medium, Self::Large];
}

/// The first columns of a matrix, as cubes share them. Each takes one of the `bands` below the
/// diagonal block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Panel {
    pub(crate) rows: usize,
    pub(crate) width: usize,
    pub(crate) bands: usize,
    pub(crate) height: usize,
    /// If the cubes are peers, it has a spare row.
    pub(crate) layout: TileLayout,
}

impl Regimes {
    pub(crate) fn is_small(&self, rows: usize, columns: usize) -> bool {
        self.has_registers && rows.max(columns) <= SMALL
    }

    /// A cube for `cells`, or for as many as there are. Also gives their number.
    pub(super) fn cube(&self, units: usize, cells: usize) -> (CubeConfig, usize) {
        // Global memory has no such limit, but Mesa ends a unit's loops after 65,535 iterations.
        let cells = cells.min(self.shared_cells.unwrap_or(1 << 14));
        let shared_cells = self.shared_cells.and(Some(cells));
        let config = CubeConfig {
            units: units.min(self.units),
            tiles: 1,
            shared_cells,
            has_planes: self.has_planes,
            checks_uniformity: self.checks_uniformity,
        };
        (config, cells)
    }

    pub(super) fn sized(&self, size: CubeSize) -> (CubeConfig, usize) {
        match size {
            CubeSize::Small => self.cube(PLANE, 1408),
            CubeSize::Medium => self.cube(CUBE_UNITS, 5376),
            CubeSize::Large if self.has_planes => self.cube(2 * CUBE_UNITS, usize::MAX),
            CubeSize::Large => self.cube(CUBE_UNITS, usize::MAX),
        }
    }

    /// The smallest cube, up to the `largest`, that holds the shape.
    pub(crate) fn fit(&self, largest: CubeSize, shape: TileShape) -> Option<TileLayout> {
        CubeSize::ALL.into_iter().filter(|&size| size <= largest).find_map(|size| {
            let (config, cells) = self.sized(size);
            Some(TileLayout::new(config, shape)).filter(|layout| layout.cells <= cells)
        })
    }

    /// A cube that holds the shape, in global memory if it must.
    pub(crate) fn place(&self, shape: TileShape) -> TileLayout {
        self.fit(CubeSize::Large, shape).unwrap_or_else(|| {
            let config = CubeConfig { shared_cells: None, ..self.sized(CubeSize::Large).0 };
            TileLayout::new(config, shape)
        })
    }

    /// The greatest length up to `most` whose `shape` fits, or zero.
    pub(crate) fn longest(
        &self,
        largest: CubeSize,
        most: usize,
        shape: impl Fn(usize) -> TileShape,
    ) -> usize {
        let (mut fits, mut fails, mut len) = (0, most + 1, most);
        while len > fits {
            *(if self.fit(largest, shape(len)).is_some() { &mut fits } else { &mut fails }) = len;
            len = fits.midpoint(fails);
        }
        fits
    }

    /// A panel of LU or QR with up to `most` columns, in a batch of `matrices`. `shape` takes rows
    /// and columns.
    ///
    /// Several cubes share a tall one, if they may wait for each other. Otherwise it is narrower,
    /// so that it stays in shared memory, but never so narrow that launches would grow with the
    /// columns themselves.
    pub(crate) fn panel(
        &self,
        matrices: usize,
        [rows, most]: [usize; 2],
        shape: impl Fn(usize, usize) -> TileShape,
    ) -> Panel {
        let most = most.min(PANEL);
        // Half of the multiprocessors are enough for one matrix, and one plane polls all of its cubes.
        let peers = (self.multiprocessors / matrices.max(2)).min(PLANE);
        if rows > MAX_ROWS_ALONE && peers > 1 {
            let bands = peers.min(rows.div_ceil(BAND));
            let height = (rows - most).div_ceil(bands);
            let (config, cells) = self.cube(CUBE_UNITS, usize::MAX);
            let layout = TileLayout::new(config, shape(most + height + 1, most));
            if layout.cells <= cells {
                return Panel { rows, width: most, bands, height, layout };
            }
        }
        let width = match self.longest(CubeSize::Large, most, |width| shape(rows, width)) {
            _ if self.units == 1 => most,
            width if width >= most.min(PANEL / 8) => width,
            _ => most.min(PANEL / 4),
        };
        Panel {
            rows,
            width,
            bands: 1,
            height: rows - width,
            layout: self.place(shape(rows, width)),
        }
    }

    /// Room for `count` square matrices side by side, and for a vector of `2 * side + 1`. Small
    /// ones share a cube, and a unit takes four elements of each.
    pub(crate) fn squares(&self, side: usize, count: usize) -> Option<TileLayout> {
        let (stride, room) = (side | 1, side.next_power_of_two().max(SMALL / 2));
        let (vectors, cells) = (stride * side * count, stride * side * count + 2 * side + 1);
        let config = if self.is_small(side, side) {
            let (units, each) = (room * room / 4, (room | 1) * room * count + 2 * room + 1);
            let (config, _) = self.cube(units, each);
            CubeConfig {
                tiles: (2 * PLANE / units).min(self.shared_cells.map_or(PLANE, |all| all / each)),
                ..config
            }
        } else {
            let mut sizes = CubeSize::ALL.into_iter().map(|size| self.sized(size));
            sizes.find(|&(_, capacity)| cells <= capacity)?.0
        };
        Some(TileLayout { config, down: 1, stride, vectors, sums: cells, cells })
    }

    /// A cube of up to so many `units`, which share nothing but the partial results of a reduction.
    pub(crate) fn reduction(&self, units: usize) -> TileLayout {
        let (config, cells) = self.cube(units, units);
        TileLayout { config, down: 1, stride: 0, vectors: 0, sums: 0, cells }
    }

    /// A cube each of whose units has `each` cells, for a small matrix on its way to registers.
    pub(crate) fn staging(&self, each: usize) -> TileLayout {
        let (stride, capacity) = (each | 1, self.shared_cells.unwrap_or(usize::MAX));
        let units = 1 << (capacity.min(STAGING_CELLS) / stride).min(4 * PLANE).ilog2();
        let (config, cells) = self.cube(units, units * stride);
        TileLayout { config, down: 1, stride, vectors: cells, sums: cells, cells }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// WebGPU promises 16 KiB, and an H100 has 227.
    #[test]
    fn the_longest_shape_fits_and_a_longer_one_does_not() {
        for cells in [1 << 10, 1 << 11, 6 << 10, 227 << 7] {
            let regimes = Regimes {
                has_registers: true,
                shared_cells: Some(cells),
                units: 1024,
                has_planes: true,
                checks_uniformity: false,
                multiprocessors: 0,
                loop_limit: usize::MAX,
            };
            for rows in [9, 100, 1000, 10_000] {
                let shape = |columns| TileShape::new(rows, columns, columns);
                let fit = |columns| regimes.fit(CubeSize::Large, shape(columns));
                let found = regimes.longest(CubeSize::Large, 10_000, shape);
                assert!(found == 0 || fit(found).is_some_and(|layout| layout.cells <= cells));
                assert!(fit(found + 1).is_none());
            }
            assert!(regimes.staging(SMALL * SMALL).cells <= cells);
        }
    }
}
