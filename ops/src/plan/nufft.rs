//! The oversampled grid of a non-uniform FFT, and how its points are divided among cubes.
//!
//! As in cuFINUFFT (Shih et al., 2021), the points are sorted into *bins* of cells, and a bin's points are
//! cut into *chunks*. A chunk touches only a *tile*, which is its bin with a margin for the taps.

use serde::{Deserialize, Serialize};

use super::fft::MAX_LEN;
use crate::scalar::nufft::Width;

/// The most points of a chunk. Their sum is sequential, so this bounds its rounding error.
pub const CHUNK: usize = 512;

/// A bin with more chunks is crowded. Atomics would add their tiles with too large an error.
pub const CROWDED: usize = 512;

/// Kernels see three axes. They sweep a tile along `Z`, a *slice* at a time, and `X` is adjacent in memory. A transform in two
/// dimensions lacks `Y`, and one in a single dimension has only `X`. A missing axis has one cell.
pub const Z: usize = 0;
pub const Y: usize = 1;
pub const X: usize = 2;

/// The axis of each of `rank` dimensions.
#[inline(always)]
pub fn axes(rank: usize) -> &'static [usize] {
    match rank {
        1 => &[X],
        2 => &[Z, X],
        _ => &[Z, Y, X],
    }
}

/// The shapes that kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tiling {
    /// The number of dimensions, from one to three.
    pub rank: usize,
    pub width: Width,
}

impl Tiling {
    pub fn axes(self) -> &'static [usize] {
        axes(self.rank)
    }

    /// The dimension that runs along `axis`, if one does.
    pub fn dimension(self, axis: usize) -> Option<usize> {
        self.axes().iter().position(|&own| own == axis)
    }

    pub fn taps(self) -> [usize; 3] {
        [Z, Y, X].map(|axis| self.dimension(axis).map_or(1, |_| self.width.get()))
    }

    /// Whether its kernel is one of those that `f32` needs. Wider ones take larger tiles and less unrolling.
    pub fn is_narrow(self) -> bool {
        self.width.get() <= 8
    }

    /// The cells of a tile. A row of 16 has a number for each unit of a plane.
    pub fn tile(self) -> [usize; 3] {
        let margin = self.width.get() - 1;
        match (self.rank, self.is_narrow()) {
            (1, true) => [1, 1, 16],
            (1, false) => [1, 1, 32],
            (2, true) => [32 + margin, 1, 16],
            (2, false) => [32 + margin, 1, 32],
            (_, true) => [16 + margin, 16, 16],
            (_, false) => [16 + margin, 20, 24],
        }
    }

    pub fn tile_cells(self) -> usize {
        self.tile().iter().product()
    }

    /// The cells of a bin.
    pub fn bin(self) -> [usize; 3] {
        [Z, Y, X].map(|axis| self.tile()[axis] + 1 - self.taps()[axis])
    }
}

/// The sizes of a transform's grid and points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Gridding {
    pub tiling: Tiling,
    /// The cells along each axis. There are at least a tile's, so that no tile wraps twice.
    pub grid: [usize; 3],
    pub points: usize,
}

impl Gridding {
    /// These keep the sort's positions and keys within 32 bits.
    pub const MAX_POINTS: usize = i32::MAX as usize;
    pub const MAX_CELLS: usize = super::MAX_U32_SIZE;

    pub fn new(modes: &[usize], width: Width, points: usize) -> Self {
        let tiling = Tiling { rank: modes.len(), width };
        let cells = |axis: usize| match tiling.dimension(axis) {
            Some(dimension) => {
                grid_len(modes[dimension].saturating_mul(2).max(tiling.tile()[axis]))
            }
            None => 1,
        };
        Self { tiling, grid: [Z, Y, X].map(cells), points }
    }

    /// Whether the kernels can take it.
    pub fn is_valid(&self) -> bool {
        let fits = |axis: usize| match (self.tiling.dimension(axis), self.grid[axis]) {
            (Some(_), len) => (self.tiling.tile()[axis]..=MAX_LEN).contains(&len) && len % 4 == 0,
            (None, len) => len == 1,
        };
        (1..=3).contains(&self.tiling.rank)
            && [Z, Y, X].into_iter().all(fits)
            && self.cells() <= Self::MAX_CELLS
            && self.points <= Self::MAX_POINTS
    }

    /// The cells along each dimension.
    pub fn shape(&self) -> Vec<usize> {
        self.tiling.axes().iter().map(|&axis| self.grid[axis]).collect()
    }

    pub fn cells(&self) -> usize {
        self.grid.into_iter().fold(1, usize::saturating_mul)
    }

    /// The bins along each axis, of which the last may reach past the grid.
    pub fn bins(&self) -> [usize; 3] {
        [Z, Y, X].map(|axis| self.grid[axis].div_ceil(self.tiling.bin()[axis]))
    }

    pub fn bin_count(&self) -> usize {
        self.bins().iter().product()
    }

    /// The chunks of a bin whose points begin at `start` have the numbers from `bin + start / CHUNK` on.
    /// That leaves some numbers without points, but needs no count from the device.
    pub fn chunks(&self) -> usize {
        self.bin_count() + self.points / CHUNK
    }

    /// The lengths of the three tables of sorted points, which share one array of `u32`: each point's
    /// former position, each bin's first point and then the end of the last bin, and each chunk's bin.
    pub fn tables(&self) -> [usize; 3] {
        [self.points, self.bin_count() + 1, self.chunks()]
    }

    /// A *layer* is the bins that are level along the first dimension. Gives how many bins it has, and how
    /// many cells it covers without its margin and with it.
    pub fn layer(&self) -> (usize, [usize; 2]) {
        let axis = self.tiling.axes()[0];
        let lens = [self.tiling.bin()[axis], self.tiling.tile()[axis]];
        (self.bin_count() / self.bins()[axis], lens.map(|len| self.cells() / self.grid[axis] * len))
    }
}

/// The first multiple of four from `least` on that has no prime factor above five.
pub fn grid_len(least: usize) -> usize {
    if least > MAX_LEN {
        return least;
    }
    let powers = |base: usize| {
        core::iter::successors(Some(1), move |&power: &usize| {
            (power < least).then(|| power.saturating_mul(base))
        })
    };
    let odd = powers(3).flat_map(|three| powers(5).filter_map(move |five| three.checked_mul(five)));
    odd.map(|odd| odd.saturating_mul(least.div_ceil(odd).next_power_of_two().max(4)))
        .min()
        .expect("one is a power")
}
