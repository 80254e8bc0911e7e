//! Sorted points, as the kernels read them.
//!
//! A server cannot know what filled their tables, so every entry is clamped before it is an index.

use cubecl::prelude::*;

use crate::Real;
use crate::kernels::launch::{Buffer, View, coordinates, sizes};
use crate::plan::nufft::{CHUNK, Gridding, Tiling, X, Y, Z};
use crate::scalar::nufft::{split_coordinate, taps};
use crate::scalar::real::primitives::hidden_zero;

/// Points in the order of their bins, and within a bin along `Z`.
#[derive(Clone, Copy)]
pub struct SortedPoints<'a> {
    pub gridding: Gridding,
    /// Dense `[points, rank]`, each within its bin.
    pub coordinates: &'a View,
    /// See [`Gridding::tables`].
    pub tables: &'a View,
}

impl SortedPoints<'_> {
    pub(super) fn bind(&self) -> PointsLaunch {
        let Self { gridding, coordinates, tables } = *self;
        assert!(gridding.is_valid() && gridding.points > 0);
        assert!(
            coordinates.is_dense() && coordinates.shape == [gridding.points, gridding.tiling.rank]
        );
        assert!(tables.is_dense() && tables.count() == gridding.tables().iter().sum::<usize>());
        PointsLaunch::new(
            coordinates.buffer(),
            tables.buffer(),
            gridding.points,
            sizes(&gridding.grid),
            sizes(&gridding.bins()),
            gridding.bin_count(),
            gridding.tiling,
        )
    }

    /// How many transforms there are between dense `samples` and dense grids of `cells`.
    pub(super) fn batch(&self, samples: &View, cells: &View) -> usize {
        let batch = samples.shape[0];
        assert!(samples.is_dense() && samples.count() == batch * self.gridding.points);
        assert!(cells.is_dense() && cells.count() == batch * self.gridding.cells());
        batch
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Points {
    pub(super) coordinates: Buffer,
    pub(super) tables: Buffer,
    pub(super) count: usize,
    pub(super) grid: Sequence<usize>,
    pub(super) bins: Sequence<usize>,
    pub(super) bin_count: usize,
    #[cube(comptime)]
    pub(super) tiling: Tiling,
}

#[derive(CubeType)]
pub(super) struct Chunk {
    /// The first cell of its tile.
    pub(super) origin: Sequence<usize>,
    /// The range of its points.
    pub(super) start: usize,
    pub(super) end: usize,
}

/// The cells of its tile that a point touches along one axis, and their weights.
#[derive(CubeType)]
pub(super) struct Footprint<F: Real> {
    pub(super) first: usize,
    pub(super) taps: Sequence<F>,
}

#[cube]
impl Points {
    /// Where a sorted point was given.
    pub(super) fn position(&self, point: usize) -> usize {
        self.tables.read_index(point, self.count - 1)
    }

    pub(super) fn start_entry(&self, bin: usize) -> usize {
        self.count + bin
    }

    pub(super) fn chunk_entry(&self, chunk: usize) -> usize {
        self.count + self.bin_count + 1 + chunk
    }

    /// The first point of a bin, or the end of the last bin.
    pub(super) fn start(&self, bin: usize) -> usize {
        self.tables.read_index(self.start_entry(bin), self.count)
    }

    pub(super) fn first_chunk(&self, bin: usize) -> usize {
        bin + self.start(bin) / CHUNK
    }

    pub(super) fn bin_of(&self, chunk: usize) -> usize {
        self.tables.read_index(self.chunk_entry(chunk), self.bin_count - 1)
    }

    pub(super) fn chunk(&self, chunk: usize) -> Chunk {
        let bin = self.bin_of(chunk);
        let earlier = min(chunk - self.first_chunk(bin), self.count / CHUNK);
        let start = self.start(bin) + earlier * CHUNK;
        let place = coordinates(bin, &self.bins);
        let mut origin = Sequence::<usize>::new();
        #[unroll]
        for axis in 0..3usize {
            origin.push(place[axis] * comptime!(self.tiling.bin()[axis]));
        }
        Chunk { origin, start, end: min(start + CHUNK, self.start(bin + 1)) }
    }

    pub(super) fn cells(&self) -> usize {
        self.grid[Z] * self.grid[Y] * self.grid[X]
    }

    /// How many slices a point touches. A hidden zero keeps compilers from unrolling thousands of taps, over
    /// which they take half a minute.
    pub(super) fn touched_slices(&self) -> usize {
        let mut count = comptime!(self.tiling.taps()[Z]).runtime();
        if comptime!(self.tiling.rank == 3 && !self.tiling.is_narrow()) {
            count += hidden_zero() as usize;
        }
        count
    }

    /// The grid's coordinate of a cell of the chunk's tile.
    pub(super) fn wrapped(&self, chunk: &Chunk, cell: usize, #[comptime] axis: usize) -> usize {
        let (place, len) = (chunk.origin[axis] + cell, self.grid[axis]);
        select(place < len, place, place - len)
    }

    pub(super) fn footprint<F: Real>(&self, point: usize, #[comptime] axis: usize) -> Footprint<F> {
        let tiling = comptime!(self.tiling);
        if comptime!(tiling.dimension(axis).is_some()) {
            let at = point * comptime!(tiling.rank) + comptime!(tiling.dimension(axis).unwrap());
            let coordinate = self.coordinates.read_run::<F>(at, 1usize);
            let (first, offset) =
                split_coordinate::<F>(coordinate[0], comptime!(tiling.bin()[axis] as u32));
            Footprint::<F> {
                first: first as usize,
                taps: taps::<F>(offset, comptime!(tiling.width)),
            }
        } else {
            let mut taps = Sequence::<F>::new();
            taps.push(F::new(1.0));
            Footprint::<F> { first: 0usize.runtime(), taps }
        }
    }
}

#[cube]
impl<F: Real> Footprint<F> {
    /// Its taps, for a loop that is not unrolled.
    pub(super) fn indexed(&self) -> Array<F> {
        let mut taps = Array::<F>::new(self.taps.len());
        #[unroll]
        for tap in 0..self.taps.len() {
            taps[tap] = self.taps[tap];
        }
        taps
    }
}
