//! Spreading a chunk with one cube, which sweeps its tile along `Z`.
//!
//! The units stage points' taps in shared memory. Each owns one part of a few cells of the tile's
//! cross-section, and sums in registers for as many slices as a point touches. A slice that the sorted
//! points have passed is finished. No two units share a sum, however crowded the points are.

use cubecl::prelude::*;

use super::add_tiles::Wave;
use super::points::{Chunk, Points};
use super::stage::{Stage, SweepLayout};
use crate::Real;
use crate::kernels::launch::Buffer;
use crate::plan::nufft::{X, Y, Z};
use crate::scalar::real::bits::{is_zero, zero};

/// Where finished slices go. One of the two lists is empty, and the other has one array.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Sink<F: Real> {
    /// The parts of the cells of each grid.
    grids: Sequence<Box<[Atomic<F>]>>,
    /// A tile for each cube.
    tiles: Sequence<Box<[F]>>,
}

/// A unit's sums, for the slices from `slice` on.
#[derive(CubeType)]
struct SlidingSums<F: Real> {
    sums: Array<F>,
    slice: usize,
    /// Where the sink has each of the unit's rows, in its first slice.
    offsets: Sequence<usize>,
    #[cube(comptime)]
    layout: SweepLayout,
}

#[cube]
impl<F: Real> SlidingSums<F> {
    /// Finishes the slices before `end`.
    fn advance(&mut self, end: usize, sink: &mut Sink<F>, points: &Points, chunk: &Chunk) {
        let (rows, tile) = (comptime!(self.layout.rows), comptime!(points.tiling.tile()));
        let (len, grids) = (comptime!(rows * self.layout.taps[Z]), sink.grids.len());
        while self.slice < end {
            #[unroll]
            for row in 0..rows {
                let sum = self.sums[row];
                if comptime!(grids == 0) {
                    let tiles = &mut sink.tiles[0];
                    tiles[self.offsets[row] + self.slice * comptime!(2 * tile[Y] * tile[X])] = sum;
                } else if !is_zero::<F>(sum) {
                    let slice =
                        points.wrapped(chunk, self.slice, Z) * points.grid[Y] * points.grid[X];
                    let parts = &sink.grids[0];
                    parts[self.offsets[row] + 2 * slice].fetch_add(sum);
                }
            }
            #[unroll]
            for at in 0..len {
                if comptime!(at + rows < len) {
                    self.sums[at] = self.sums[comptime!(at + rows)];
                } else {
                    // CubeCL writes invalid SPIR-V for a loop that hands a constant to its next iteration.
                    self.sums[at] = zero::<F>();
                }
            }
            self.slice += 1;
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn sweep<F: Real>(
    points: &Points,
    samples: &Buffer,
    sink: &mut Sink<F>,
    wave: &Wave,
    #[comptime] layout: SweepLayout,
) {
    let (chunk, member) = (points.chunk(wave.first + CUBE_POS % wave.count), CUBE_POS / wave.count);
    let (unit, grids) = (UNIT_POS_X as usize, sink.grids.len());
    let (lanes, rows) = (comptime!(layout.lanes), comptime!(layout.rows));
    let (lane, first_row) = (unit % lanes, unit / lanes * rows);
    let mut stage = Stage::<F>::new(layout);
    if (member < wave.batch) & (chunk.start < chunk.end) {
        let mut offsets = Sequence::<usize>::new();
        #[unroll]
        for row in 0..rows {
            if comptime!(grids == 0) {
                let tile = CUBE_POS * comptime!(2 * points.tiling.tile_cells());
                offsets.push(tile + (first_row + row) * lanes + lane);
            } else {
                let start = member * points.cells()
                    + points.wrapped(&chunk, first_row + row, Y) * points.grid[X];
                offsets.push(2 * (start + points.wrapped(&chunk, lane / 2, X)) + lane % 2);
            }
        }
        // A tile is written whole, but the grid needs only the slices that the points touch.
        let mut slice = 0usize;
        if comptime!(grids > 0) {
            slice = points.footprint::<F>(chunk.start, Z).first;
        }
        let sums = Array::<F>::new(comptime!(rows * layout.taps[Z]));
        let mut own = SlidingSums::<F> { sums, slice, offsets, layout };

        let staged = comptime!(layout.staged);
        for step in 0..(chunk.end - chunk.start).div_ceil(staged) {
            let first = chunk.start + step * staged;
            let count = min(chunk.end - first, staged);
            if unit < count {
                stage.fill(unit, points, first + unit, samples, member);
            }
            if unit == 0 {
                stage.corners[count] = u32::MAX;
            }
            sync_cube();
            let mut slot = 0usize;
            let mut corner = stage.corners[0];
            while slot < count {
                own.advance((corner >> 16) as usize, sink, points, &chunk);
                // In a loop that might also advance, the compiler would copy every sum for each point.
                while (corner >> 16) as usize <= own.slice {
                    stage.add_to(&mut own.sums, slot, corner, lane, first_row);
                    slot += 1;
                    corner = stage.corners[slot];
                }
            }
            sync_cube();
        }
        let mut end = own.slice + comptime!(layout.taps[Z]);
        if comptime!(grids == 0) {
            end = comptime!(points.tiling.tile()[Z]).runtime();
        }
        own.advance(end, sink, points, &chunk);
    }
}
