//! Interpolation: each point sums the cells around it, times its taps.

use cubecl::prelude::*;

use super::points::{Chunk, Footprint, Points, SortedPoints};
use crate::kernels::launch::{Buffer, Grid, View, index_bound, item, launch};
use crate::plan::nufft::{Tiling, X, Y, Z, knob};
use crate::plan::{CUBE_UNITS, Traversal};
use crate::{Complex, Real, SharedComplex};

/// Fills `samples` of the shape `[batch, points]` from the `cells` of as many grids. A cube has this many
/// `shared_bytes`.
pub fn interpolate<F: Real>(
    grid: Grid,
    shared_bytes: usize,
    points: SortedPoints,
    cells: &View,
    samples: &View,
) {
    let (batch, tiling) = (points.batch(samples, cells), points.gridding.tiling);
    let chunks = points.gridding.chunks();
    // In fewer dimensions, a cell is read too seldom to pay for its copy.
    let fits = SharedTile::<F>::len(tiling) * 2 * size_of::<F>() <= shared_bytes;
    let is_staged = tiling.rank >= knob("SRANK", 3) && fits && grid.traversal == Traversal::Vectors;
    let units = grid
        .per_traversal(if is_staged { knob("SUNITS", CUBE_UNITS) } else { knob("IUNITS", 64) }, 1);
    let bound = index_bound([samples, cells, points.coordinates, points.tables]);
    let grid = grid
        .for_work(samples.count().saturating_mul(tiling.taps().iter().product()) + batch * chunks);
    let dims = match grid.traversal {
        Traversal::Vectors => grid.cube_dims(batch * chunks * units, units, bound),
        Traversal::Chunks => grid.dims(batch * chunks, bound),
    };
    // SAFETY: `batch` has checked the shapes. The kernel clamps the tables, and wraps each cell.
    unsafe {
        launch!(grid, dims => interpolate_kernel::<F>(
            points.bind(), cells.buffer(), samples.buffer(), chunks, batch, units, is_staged, grid.traversal,
        ));
    }
}

/// A chunk's tile in shared memory.
#[derive(CubeType)]
struct SharedTile<F: Real> {
    cells: SharedComplex<F>,
}

impl<F: Real> SharedTile<F> {
    fn len(tiling: Tiling) -> usize {
        tiling.tile()[Z] * strides(tiling)[Z]
    }
}

/// Those of a tile in shared memory. Odd ones spread the points over its banks.
fn strides(tiling: Tiling) -> [usize; 3] {
    let row = tiling.tile()[X] + knob("PADX", 1);
    [tiling.tile()[Y] * row + if tiling.rank == 3 { knob("PADZ", 0) } else { 0 }, row, 1]
}

#[cube]
impl<F: Real> SharedTile<F> {
    /// Copies the planes that the chunk's points touch, from the grid that starts at the cell `start`.
    fn load(
        points: &Points,
        chunk: &Chunk,
        cells: &Buffer,
        start: usize,
        #[comptime] units: usize,
    ) -> SharedTile<F> {
        let (tiling, tile) = (comptime!(points.tiling), comptime!(points.tiling.tile()));
        let mut shared = SharedComplex::<F>::new(comptime!(SharedTile::<F>::len(tiling)));
        let first = points.footprint::<F>(chunk.start, Z).first;
        let end = points.footprint::<F>(chunk.end - 1, Z).first + comptime!(tiling.taps()[Z]);
        let section = comptime!(tile[Y] * tile[X]);
        #[unroll]
        for step in 0..comptime!(tiling.tile_cells().div_ceil(units)) {
            let cell = UNIT_POS_X as usize + comptime!(step * units);
            let (plane, row, column) = if comptime!(section == units) {
                (
                    step.runtime(),
                    UNIT_POS_X as usize / comptime!(tile[X]),
                    UNIT_POS_X as usize % comptime!(tile[X]),
                )
            } else {
                (cell / section, cell % section / comptime!(tile[X]), cell % comptime!(tile[X]))
            };
            let near = min(max(plane, first), end - 1);
            let line =
                points.wrapped(chunk, near, Z) * points.grid[Y] + points.wrapped(chunk, row, Y);
            let value = cells
                .read::<F>(2 * (start + line * points.grid[X] + points.wrapped(chunk, column, X)));
            if plane < comptime!(tile[Z]) {
                shared.write(
                    plane * comptime!(strides(tiling)[Z])
                        + row * comptime!(strides(tiling)[Y])
                        + column,
                    value,
                );
            }
        }
        sync_cube();
        SharedTile::<F> { cells: shared }
    }

    fn read(&self, at: usize) -> Complex<F> {
        self.cells.read(at)
    }
}

/// Where a point's `tap` along an axis is, in the staged tile or else in the grid.
#[cube]
fn offset<F: Real>(
    points: &Points,
    chunk: &Chunk,
    footprint: &Footprint<F>,
    tap: usize,
    #[comptime] axis: usize,
    #[comptime] is_staged: bool,
) -> usize {
    if is_staged {
        (footprint.first + tap) * comptime!(strides(points.tiling)[axis])
    } else {
        let mut offset = points.wrapped(chunk, footprint.first + tap, axis);
        #[unroll]
        for later in comptime!(axis + 1)..3 {
            offset *= points.grid[later];
        }
        offset
    }
}

#[cube]
fn plus_scaled<F: Real>(sum: Complex<F>, z: Complex<F>, factor: F) -> Complex<F> {
    Complex::<F>::new(fma(z.re, factor, sum.re), fma(z.im, factor, sum.im))
}

/// This many `units` share the points of a chunk.
#[cube(launch_unchecked, address_type = "dynamic")]
fn interpolate_kernel<F: Real>(
    points: &Points,
    cells: &Buffer,
    samples: &mut Buffer,
    chunks: usize,
    batch: usize,
    #[comptime] units: usize,
    #[comptime] is_staged: bool,
    #[comptime] traversal: Traversal,
) {
    let (own, unit) = match traversal {
        Traversal::Vectors => (CUBE_POS, UNIT_POS_X as usize),
        Traversal::Chunks => (item(traversal), 0usize.runtime()),
    };
    let (chunk, member) = (points.chunk(own % chunks), own / chunks);
    if (member < batch) & (chunk.start < chunk.end) {
        let start = member * points.cells();
        // Some drivers fail on a kernel that even declares shared memory.
        let mut staged = Sequence::<SharedTile<F>>::new();
        if is_staged {
            staged.push(SharedTile::<F>::load(points, &chunk, cells, start, units));
        }
        let mut point = chunk.start + unit;
        while point < chunk.end {
            let position = points.position(point);
            let z = points.footprint::<F>(point, Z);
            let y = points.footprint::<F>(point, Y);
            let x = points.footprint::<F>(point, X);
            let planes = z.indexed();
            let mut sum = Complex::<F>::zero();
            for plane in 0..z.taps.len().runtime() {
                let corner = offset::<F>(points, &chunk, &z, plane, Z, is_staged);
                let mut of_plane = Complex::<F>::zero();
                #[unroll]
                for row in 0..y.taps.len() {
                    let line = corner + offset::<F>(points, &chunk, &y, row, Y, is_staged);
                    let mut of_row = Complex::<F>::zero();
                    #[unroll]
                    for column in 0..x.taps.len() {
                        let at = line + offset::<F>(points, &chunk, &x, column, X, is_staged);
                        let value = if is_staged {
                            SharedTile::<F>::read(&staged[0], at)
                        } else {
                            cells.read::<F>(2 * (start + at))
                        };
                        of_row = plus_scaled::<F>(of_row, value, x.taps[column]);
                    }
                    of_plane = plus_scaled::<F>(of_plane, of_row, y.taps[row]);
                }
                sum = plus_scaled::<F>(sum, of_plane, planes[plane]);
            }
            samples.write::<F>(2 * (member * points.count + position), sum);
            point += units;
        }
    }
}
