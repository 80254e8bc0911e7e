//! The taps of some points in shared memory, and what each unit of a sweep takes of them.

use cubecl::prelude::*;

use super::points::Points;
use crate::Real;
use crate::kernels::launch::Buffer;
use crate::plan::nufft::{Tiling, X, Y, Z};

type Quad<F> = Vector<F, Const<4>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SweepLayout {
    pub(super) units: usize,
    /// The numbers in a row of the tile, each of which has a unit.
    pub(super) lanes: usize,
    /// The adjacent rows that a unit owns.
    pub(super) rows: usize,
    /// How many points are staged at once.
    pub(super) staged: usize,
    /// The taps along each axis.
    pub(super) taps: [usize; 3],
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
pub(super) struct Stage<F: Real> {
    /// The first slice, row and lane of each, a byte apiece. After the last comes a slice that no tile has.
    pub(super) corners: Shared<[u32]>,
    /// The taps along `X`, times each part of the sample.
    columns: Shared<[F]>,
    /// The taps along `Y`, between zeros for the rows of a unit that they miss.
    rows: Shared<[F]>,
    slices: Shared<[Quad<F>]>,
    #[cube(comptime)]
    layout: SweepLayout,
}

#[cube]
impl<F: Real> Stage<F> {
    pub(super) fn new(#[comptime] layout: SweepLayout) -> Stage<F> {
        Stage::<F> {
            corners: Shared::new_slice(comptime!(layout.staged + 1)),
            columns: Shared::new_slice(comptime!(layout.staged * layout.pitches().0)),
            rows: Shared::new_slice(comptime!(layout.staged * layout.pitches().1)),
            slices: Shared::new_slice(comptime!(layout.staged * layout.taps[Z].div_ceil(4))),
            layout,
        }
    }

    /// Stages a `point` of a `member` of the batch in this `slot`.
    pub(super) fn fill(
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
                self.slices[comptime!(quad * layout.staged) + slot] = taps;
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
    pub(super) fn add_to(
        &self,
        sums: &mut Array<F>,
        slot: usize,
        corner: u32,
        lane: usize,
        first_row: usize,
    ) {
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
                let taps = self.slices[comptime!(quad * layout.staged) + slot];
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
