//! How a cube lays out the tile that it works on.

use crate::plan::PLANE;

/// An inner loop loads this many elements before it stores any, so that the loads overlap.
pub(crate) const IN_FLIGHT: usize = 4;

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CubeConfig {
    /// Those that share a tile.
    pub(crate) units: usize,
    /// The tiles of a cube, which has the units and the cells of each.
    pub(crate) tiles: usize,
    /// As in `Regimes`.
    pub(crate) shared_cells: Option<usize>,
    pub(crate) has_planes: bool,
    pub(crate) checks_uniformity: bool,
}

impl CubeConfig {
    /// The rows that a unit updates together. One plane takes fewer, so that half of it shares a
    /// column of 32.
    pub(crate) fn strip(&self) -> usize {
        if self.units == PLANE { IN_FLIGHT / 2 } else { IN_FLIGHT }
    }

    /// The partial results of a reduction over this many adjacent units.
    pub(crate) fn partials(&self, units: usize) -> usize {
        if self.has_planes { units.div_ceil(PLANE) } else { units }
    }
}

/// What a cube must hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileShape {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// How many of the columns a step updates.
    pub(crate) updated: usize,
    /// The cells of its vectors.
    pub(crate) extra: usize,
    /// Whether a step sums down each column that it updates.
    pub(crate) has_sums: bool,
}

impl TileShape {
    pub(crate) fn new(rows: usize, columns: usize, extra: usize) -> Self {
        Self { rows, columns, updated: columns, extra, has_sums: false }
    }
}

/// A column-major tile, then its vectors, and then the partial sums of its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileLayout {
    pub(crate) config: CubeConfig,
    /// The adjacent units that share a column, a power of two.
    pub(crate) down: usize,
    pub(crate) stride: usize,
    pub(crate) vectors: usize,
    pub(crate) sums: usize,
    pub(crate) cells: usize,
}

impl TileLayout {
    pub(super) fn new(config: CubeConfig, shape: TileShape) -> Self {
        let TileShape { rows, columns, updated, extra, has_sums } = shape;
        let mut down = (config.units / updated.next_power_of_two()).max(1);
        if has_sums && !config.has_planes {
            // Every unit adds up all partial sums of its column.
            down = down.min(rows.isqrt().next_power_of_two());
        } else if !has_sums {
            // A unit keeps a few rows of one column in registers while it updates many others.
            down = down.max(config.units.min(rows.div_ceil(config.strip()).next_power_of_two()));
        }
        // Units that share a bank of shared memory would wait for each other.
        let stride = if down < 16 { (rows.div_ceil(down) | 1) * down } else { rows | 1 };
        let (vectors, partials) = (stride * columns, usize::from(has_sums) * config.partials(down));
        let sums = vectors + extra;
        Self { config, down, stride, vectors, sums, cells: sums + partials * columns }
    }
}
