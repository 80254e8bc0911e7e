//! Adding tiles to the grid without atomics: each cell sums those that cover it, in a fixed order.

use core::ops::Range;

use cubecl::prelude::*;

use super::points::{Points, SortedPoints};
use crate::kernels::launch::{Buffer, Grid, View, coordinates, index_bound, item, launch};
use crate::plan::Traversal;
use crate::plan::nufft::{CHUNK, X, Y, Z};
use crate::scalar::real::pair::Pair;
use crate::{Complex, Real};

/// Consecutive chunks that one launch spreads, for each member of a batch.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Wave {
    pub(super) first: usize,
    pub(super) count: usize,
    pub(super) batch: usize,
}

/// Adds the `tiles` of these `chunks` to the `cells` of each grid.
pub(super) fn add_tiles<F: Real>(
    grid: Grid,
    points: SortedPoints,
    chunks: Range<usize>,
    tiles: &View,
    cells: &View,
) {
    let (gridding, batch) = (points.gridding, tiles.shape[0]);
    assert!(tiles.count() >= batch * chunks.len() * gridding.tiling.tile_cells());
    // The chunks lie in at most as many bins, so they reach only so far past the start of their first layer.
    let (layer_bins, [layer_cells, with_margin]) = gridding.layer();
    let reach =
        (chunks.len().div_ceil(layer_bins) * layer_cells + with_margin).min(gridding.cells());
    let grid = grid.for_work(8 * batch * reach);
    let dims = grid.dims(batch * reach, index_bound([tiles, cells, points.tables]));
    // SAFETY: the kernel wraps each cell into its grid, and reads only the wave's tiles.
    unsafe {
        launch!(grid, dims => add_tiles_kernel::<F>(
            points.bind(), tiles.buffer(), cells.buffer(), WaveLaunch::new(chunks.start, chunks.len(), batch),
            layer_bins, layer_cells, reach, grid.traversal,
        ));
    }
}

/// A bin along one axis, and where a cell lies in its tile.
#[derive(CubeType)]
struct Cover {
    bin: usize,
    cell: usize,
}

#[cube]
impl Cover {
    /// The cell's own bin.
    fn own(points: &Points, place: &Sequence<usize>, #[comptime] axis: usize) -> Cover {
        let len = comptime!(points.tiling.bin()[axis]);
        Cover { bin: place[axis] / len, cell: place[axis] % len }
    }

    fn covers(&self, points: &Points, #[comptime] axis: usize) -> bool {
        self.cell < comptime!(points.tiling.tile()[axis])
    }

    /// Moves to the bin before. Before the first comes the last, which may be short.
    fn step_back(&mut self, points: &Points, #[comptime] axis: usize) {
        let len = comptime!(points.tiling.bin()[axis]);
        self.bin = select(self.bin == 0, points.bins[axis], self.bin) - 1;
        self.cell += min(len, points.grid[axis] - self.bin * len);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn add_tiles_kernel<F: Real>(
    points: &Points,
    tiles: &Buffer,
    cells: &mut Buffer,
    wave: &Wave,
    layer_bins: usize,
    layer_cells: usize,
    reach: usize,
    #[comptime] traversal: Traversal,
) {
    let (own, tile) = (item(traversal), comptime!(points.tiling.tile()));
    let member = own / reach;
    if member < wave.batch {
        let cell =
            (points.bin_of(wave.first) / layer_bins * layer_cells + own % reach) % points.cells();
        let place = coordinates(cell, &points.grid);
        let at = 2 * (member * points.cells() + cell);
        let held = cells.read::<F>(at);
        // A crowded bin has many tiles, so the sum is compensated.
        let mut re = Pair::<F>::exact(held.re);
        let mut im = Pair::<F>::exact(held.im);
        let mut z = Cover::own(points, &place, Z);
        while z.covers(points, Z) {
            let mut y = Cover::own(points, &place, Y);
            while y.covers(points, Y) {
                let mut x = Cover::own(points, &place, X);
                while x.covers(points, X) {
                    let bin = (z.bin * points.bins[Y] + y.bin) * points.bins[X] + x.bin;
                    let within =
                        (z.cell * comptime!(tile[Y]) + y.cell) * comptime!(tile[X]) + x.cell;
                    let first = points.first_chunk(bin);
                    let end = first + (points.start(bin + 1) - points.start(bin)).div_ceil(CHUNK);
                    for chunk in max(first, wave.first)..min(end, wave.first + wave.count) {
                        let tile = member * wave.count + chunk - wave.first;
                        let term = tiles
                            .read::<F>(2 * (tile * comptime!(points.tiling.tile_cells()) + within));
                        re.accumulate(term.re);
                        im.accumulate(term.im);
                    }
                    x.step_back(points, X);
                }
                y.step_back(points, Y);
            }
            z.step_back(points, Z);
        }
        cells.write::<F>(at, Complex::<F>::new(re.value(), im.value()));
    }
}
