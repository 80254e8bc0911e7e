//! Spreading a chunk with one cube, which sweeps its tile along `Z`.
//!
//! The units stage points' taps in shared memory. Each owns one part of a few cells of the tile's
//! cross-section, and sums in registers for as many planes as a point touches. A plane that the sorted
//! points have passed is finished. No two units share a sum, however crowded the points are.

use cubecl::prelude::*;

use super::add_tiles::Wave;
use super::points::{Chunk, Points};
use crate::Real;
use crate::kernels::launch::Buffer;
use crate::plan::nufft::{Tiling, X, Y, Z};
use crate::scalar::real::bits::is_zero;

type Quad<F> = Vector<F, Const<4>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SweepLayout {
    pub(super) units: usize,
    /// The numbers in a row of the tile, each of which has a unit.
    lanes: usize,
    /// The adjacent rows that a unit owns.
    rows: usize,
    /// How many points are staged at once.
    staged: usize,
    /// The taps along each axis.
    taps: [usize; 3],
}

impl SweepLayout {
    pub(super) fn new(tiling: Tiling) -> Self {
        let (tile, taps) = (tiling.tile(), tiling.taps());
        let (lanes, rows) = (2 * tile[X], tile[Y].min(4));
        let units = lanes * tile[Y] / rows;
        Self {
            units,
            lanes,
            rows,
            staged: units.min(if tiling.is_narrow() { 64 } else { 32 }),
            taps,
        }
    }

    /// The staged numbers of a point along `X`, and along `Y`. Odd counts avoid bank conflicts.
    fn pitches(self) -> (usize, usize) {
        (2 * self.taps[X] + 1, (self.taps[Y] + 2 * (self.rows - 1)) | 1)
    }
}

/// The points that a cube is spreading.
#[derive(CubeType)]
struct Stage<F: Real> {
    /// The first plane, row and lane of each, a byte apiece. After the last comes a plane that no tile has.
    corners: Shared<[u32]>,
    /// The taps along `X`, times each part of the sample.
    columns: Shared<[F]>,
    /// The taps along `Y`, between zeros for the rows of a unit that they miss.
    rows: Shared<[F]>,
    planes: Shared<[Quad<F>]>,
    #[cube(comptime)]
    layout: SweepLayout,
}

#[cube]
impl<F: Real> Stage<F> {
    fn new(#[comptime] layout: SweepLayout) -> Stage<F> {
        Stage::<F> {
            corners: Shared::new_slice(comptime!(layout.staged + 1)),
            columns: Shared::new_slice(comptime!(layout.staged * layout.pitches().0)),
            rows: Shared::new_slice(comptime!(layout.staged * layout.pitches().1)),
            planes: Shared::new_slice(comptime!(layout.staged * layout.taps[Z].div_ceil(4))),
            layout,
        }
    }

    /// Stages a `point` of a `member` of the batch in this `slot`.
    fn fill(
        &mut self,
        slot: usize,
        points: &Points,
        point: usize,
        samples: &Buffer,
        member: usize,
    ) {
        let layout = comptime!(self.layout);
        let sample = samples.read::<F>(2 * (member * points.count + points.position(point)));
        let z = points.footprint::<F>(point, Z);
        let y = points.footprint::<F>(point, Y);
        let x = points.footprint::<F>(point, X);
        self.corners[slot] = ((z.first << 16) | (y.first << 8) | (2 * x.first)) as u32;
        if comptime!(layout.taps[Z] > 1) {
            #[unroll]
            for quad in 0..comptime!(layout.taps[Z].div_ceil(4)) {
                let mut taps = Quad::<F>::new(F::new(0.0));
                #[unroll]
                for lane in 0..comptime!((layout.taps[Z] - 4 * quad).min(4)) {
                    taps.insert(lane, z.taps[comptime!(4 * quad + lane)]);
                }
                self.planes[comptime!(quad * layout.staged) + slot] = taps;
            }
        }
        if comptime!(layout.taps[Y] > 1) {
            let (pitch, zeros) = (comptime!(layout.pitches().1), comptime!(layout.rows - 1));
            #[unroll]
            for at in 0..comptime!(layout.taps[Y] + 2 * zeros) {
                let is_tap = comptime!(at >= zeros && at < zeros + layout.taps[Y]);
                self.rows[slot * pitch + at] =
                    if is_tap { y.taps[comptime!(at - zeros)] } else { F::new(0.0) };
            }
        }
        #[unroll]
        for tap in 0..x.taps.len() {
            let at = slot * comptime!(layout.pitches().0) + comptime!(2 * tap);
            self.columns[at] = sample.re * x.taps[tap];
            self.columns[at + 1] = sample.im * x.taps[tap];
        }
    }

    /// Adds the point in a `slot` to the `sums` of the unit with this `lane` and `first_row`, if it touches them.
    fn add_to(&self, sums: &mut Array<F>, slot: usize, corner: u32, lane: usize, first_row: usize) {
        let layout = comptime!(self.layout);
        // A unit before the point's first lane or row wraps to a large distance.
        let lane = lane - (corner & 0xff) as usize;
        let last_row = first_row + comptime!(layout.rows - 1) - ((corner >> 8) & 0xff) as usize;
        let has_row = (last_row < comptime!(layout.taps[Y] + layout.rows - 1))
            | comptime!(layout.taps[Y] == 1);
        if (lane < comptime!(2 * layout.taps[X])) & has_row {
            self.add_taps(sums, slot, lane, last_row);
        }
    }

    /// The unit's lane, and its last row, are this far from the point's first.
    fn add_taps(&self, sums: &mut Array<F>, slot: usize, lane: usize, last_row: usize) {
        let layout = comptime!(self.layout);
        let mut terms = Sequence::<F>::new();
        let column = self.columns[slot * comptime!(layout.pitches().0) + lane];
        #[unroll]
        for row in 0..comptime!(layout.rows) {
            if comptime!(layout.taps[Y] > 1) {
                terms.push(
                    column * self.rows[slot * comptime!(layout.pitches().1) + last_row + row],
                );
            } else {
                terms.push(column);
            }
        }
        if comptime!(layout.taps[Z] > 1) {
            #[unroll]
            for quad in 0..comptime!(layout.taps[Z].div_ceil(4)) {
                let taps = self.planes[comptime!(quad * layout.staged) + slot];
                #[unroll]
                for at in 0..comptime!((layout.taps[Z] - 4 * quad).min(4) * layout.rows) {
                    let sum = comptime!(4 * quad * layout.rows + at);
                    let tap = taps.extract(comptime!(at / layout.rows));
                    sums[sum] = fma(terms[comptime!(at % layout.rows)], tap, sums[sum]);
                }
            }
        } else {
            sums[0] += terms[0];
        }
    }
}

/// Where finished planes go. One of the two lists is empty, and the other has one array.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Sink<F: Real> {
    /// The parts of the cells of each grid.
    grids: Sequence<Box<[Atomic<F>]>>,
    /// A tile for each cube.
    tiles: Sequence<Box<[F]>>,
}

/// A unit's sums, for the planes from `plane` on.
#[derive(CubeType)]
struct Window<F: Real> {
    sums: Array<F>,
    plane: usize,
    /// Where the sink has each of the unit's rows, in its first plane.
    offsets: Sequence<usize>,
    #[cube(comptime)]
    layout: SweepLayout,
}

#[cube]
impl<F: Real> Window<F> {
    /// Finishes the planes before `end`.
    fn advance(&mut self, end: usize, sink: &mut Sink<F>, points: &Points, chunk: &Chunk) {
        let (rows, tile) = (comptime!(self.layout.rows), comptime!(points.tiling.tile()));
        let (len, grids) = (comptime!(rows * self.layout.taps[Z]), sink.grids.len());
        while self.plane < end {
            #[unroll]
            for row in 0..rows {
                let sum = self.sums[row];
                if comptime!(grids == 0) {
                    let tiles = &mut sink.tiles[0];
                    tiles[self.offsets[row] + self.plane * comptime!(2 * tile[Y] * tile[X])] = sum;
                } else if !is_zero::<F>(sum) {
                    let plane =
                        points.wrapped(chunk, self.plane, Z) * points.grid[Y] * points.grid[X];
                    let parts = &sink.grids[0];
                    parts[self.offsets[row] + 2 * plane].fetch_add(sum);
                }
            }
            #[unroll]
            for at in 0..len {
                if comptime!(at + rows < len) {
                    self.sums[at] = self.sums[comptime!(at + rows)];
                } else {
                    self.sums[at] = F::new(0.0);
                }
            }
            self.plane += 1;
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
        // A tile is written whole, but the grid needs only the planes that the points touch.
        let mut plane = 0usize;
        if comptime!(grids > 0) {
            plane = points.footprint::<F>(chunk.start, Z).first;
        }
        let sums = Array::<F>::new(comptime!(rows * layout.taps[Z]));
        let mut window = Window::<F> { sums, plane, offsets, layout };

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
                window.advance((corner >> 16) as usize, sink, points, &chunk);
                // In a loop that might also advance, the compiler would copy every sum for each point.
                while (corner >> 16) as usize <= window.plane {
                    stage.add_to(&mut window.sums, slot, corner, lane, first_row);
                    slot += 1;
                    corner = stage.corners[slot];
                }
            }
            sync_cube();
        }
        let mut end = window.plane + comptime!(layout.taps[Z]);
        if comptime!(grids == 0) {
            end = comptime!(points.tiling.tile()[Z]).runtime();
        }
        window.advance(end, sink, points, &chunk);
    }
}
