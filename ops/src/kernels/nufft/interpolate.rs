//! Interpolation: each point sums the cells around it, times its taps.

use cubecl::prelude::*;

use super::points::{Chunk, Footprint, Points, SortedPoints};
use crate::kernels::launch::{Buffer, Grid, View, index_bound, item, launch};
use crate::plan::nufft::{Tiling, X, Y, Z};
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
    // Only narrow kernels in three dimensions have such tiles. With fewer, a copy would be read too seldom.
    let [slices, rows, columns] = tiling.tile();
    let bytes = slices * shared_strides(tiling)[Z] * 2 * size_of::<F>();
    let is_staged = grid.traversal == Traversal::Vectors
        && rows * columns == CUBE_UNITS
        && bytes <= shared_bytes;
    let units = grid.per_traversal(if tiling.rank == 3 { CUBE_UNITS } else { 64 }, 1);
    let bound = index_bound([samples, cells, points.coordinates, points.tables]);
    let grid = grid.for_work(
        samples
            .count()
            .saturating_mul(tiling.taps().iter().product())
            .saturating_add(batch * chunks),
    );
    let dims = match grid.traversal {
        Traversal::Vectors => grid.whole_cubes(batch * chunks, units, bound),
        Traversal::Chunks => grid.dims(batch * chunks, bound),
    };
    // SAFETY: `batch` has checked the shapes. The kernel clamps the tables, and wraps each cell.
    unsafe {
        launch!(grid, dims => interpolate_kernel::<F>(
            points.bind(), cells.buffer(), samples.buffer(), chunks, batch, units, is_staged, grid.traversal,
        ));
    }
}

/// Those of a tile in shared memory. An odd row spreads the points over the banks.
fn shared_strides(tiling: Tiling) -> [usize; 3] {
    let row = tiling.tile()[X] + 1;
    [tiling.tile()[Y] * row, row, 1]
}

/// Copies a chunk's tile from the grid that starts at the cell `start`. Each cell of a slice has a unit.
#[cube]
fn staged_tile<F: Real>(
    points: &Points,
    chunk: &Chunk,
    cells: &Buffer,
    start: usize,
) -> SharedComplex<F> {
    let (tile, strides) =
        (comptime!(points.tiling.tile()), comptime!(shared_strides(points.tiling)));
    let mut shared = SharedComplex::<F>::new(comptime!(tile[Z] * strides[Z]));
    let (row, column) =
        (UNIT_POS_X as usize / comptime!(tile[X]), UNIT_POS_X as usize % comptime!(tile[X]));
    let own =
        start + points.wrapped(chunk, row, Y) * points.grid[X] + points.wrapped(chunk, column, X);
    let first = points.footprint::<F>(chunk.start, Z).first;
    let last =
        points.footprint::<F>(chunk.end - 1, Z).first + comptime!(points.tiling.taps()[Z] - 1);
    #[unroll]
    for slice in 0..comptime!(tile[Z]) {
        // A slice that no point touches is read as a cached one, so that no branch keeps the loads apart.
        let source = points.wrapped(chunk, min(max(slice, first), last), Z);
        let value = cells.read::<F>(2 * (own + source * points.grid[Y] * points.grid[X]));
        shared.write(comptime!(slice * strides[Z]) + row * comptime!(strides[Y]) + column, value);
    }
    sync_cube();
    shared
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
        (footprint.first + tap) * comptime!(shared_strides(points.tiling)[axis])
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
        let mut staged = Sequence::<SharedComplex<F>>::new();
        if is_staged {
            staged.push(staged_tile::<F>(points, &chunk, cells, start));
        }
        let mut point = chunk.start + unit;
        while point < chunk.end {
            let position = points.position(point);
            let z = points.footprint::<F>(point, Z);
            let y = points.footprint::<F>(point, Y);
            let x = points.footprint::<F>(point, X);
            let slices = z.indexed();
            let mut sum = Complex::<F>::zero();
            for slice in 0..points.touched_slices() {
                let corner = offset::<F>(points, &chunk, &z, slice, Z, is_staged);
                let mut of_slice = Complex::<F>::zero();
                #[unroll]
                for row in 0..y.taps.len() {
                    let line = corner + offset::<F>(points, &chunk, &y, row, Y, is_staged);
                    let mut of_row = Complex::<F>::zero();
                    #[unroll]
                    for column in 0..x.taps.len() {
                        let at = line + offset::<F>(points, &chunk, &x, column, X, is_staged);
                        let value = if is_staged {
                            SharedComplex::<F>::read(&staged[0], at)
                        } else {
                            cells.read::<F>(2 * (start + at))
                        };
                        of_row = plus_scaled::<F>(of_row, value, x.taps[column]);
                    }
                    of_slice = plus_scaled::<F>(of_slice, of_row, y.taps[row]);
                }
                sum = plus_scaled::<F>(sum, of_slice, slices[slice]);
            }
            samples.write::<F>(2 * (member * points.count + position), sum);
            point += units;
        }
    }
}
