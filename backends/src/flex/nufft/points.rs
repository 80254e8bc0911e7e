//! Sorted points, their taps, and where their tiles lie in the grid.
//!
//! A server cannot know what filled their tables, so every entry is clamped before it is an index.

use core::ops::Range;

use argand_ops::plan::nufft::{CHUNK, Gridding, X, Y, Z, axes};
use argand_ops::scalar::nufft::split_coordinate;

use crate::flex::storage::Float;

/// A cell or a sample.
pub(super) type Parts<F> = [F; 2];

pub(super) struct Points<'a, F, const TAPS: usize> {
    pub(super) gridding: Gridding,
    coordinates: &'a [F],
    /// See [`Gridding::tables`].
    positions: &'a [u32],
    starts: &'a [u32],
    chunk_bins: &'a [u32],
    /// The coefficients of each power for all taps, the highest power first. Taps past the width are zero.
    coefficients: Vec<[F; TAPS]>,
    /// Those of the tiling and the gridding, along each axis.
    pub(super) taps: [usize; 3],
    pub(super) tile: [usize; 3],
    bin: [usize; 3],
    bins: [usize; 3],
}

/// The cells of its tile that a point touches, and their weights along each axis.
pub(super) struct Footprint<F, const TAPS: usize> {
    pub(super) corner: usize,
    pub(super) taps: [[F; TAPS]; 3],
}

impl<'a, F: Float, const TAPS: usize> Points<'a, F, TAPS> {
    pub(super) fn new(gridding: Gridding, coordinates: &'a [F], tables: &'a [u32]) -> Self {
        let (tiling, [points, starts, _]) = (gridding.tiling, gridding.tables());
        let taps = &tiling.width.kernel().taps;
        let of_power = |power: usize| {
            core::array::from_fn(|tap| F::host_from(taps.get(tap).map_or(0.0, |own| own[power])))
        };
        Self {
            gridding,
            coordinates,
            positions: &tables[..points],
            starts: &tables[points..][..starts],
            chunk_bins: &tables[points + starts..],
            coefficients: (0..taps[0].len()).rev().map(of_power).collect(),
            taps: tiling.taps(),
            tile: tiling.tile(),
            bin: tiling.bin(),
            bins: gridding.bins(),
        }
    }

    /// Where these sorted points were given.
    #[inline(always)]
    pub(super) fn positions(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        self.positions[range].iter().map(|&at| (at as usize).min(self.positions.len() - 1))
    }

    pub(super) fn in_bin(&self, bin: usize) -> Range<usize> {
        let end = self.gridding.points.min(self.starts[bin + 1] as usize);
        end.min(self.starts[bin] as usize)..end
    }

    /// The bin of a chunk, and its points.
    pub(super) fn in_chunk(&self, chunk: usize) -> (usize, Range<usize>) {
        let bin = (self.chunk_bins[chunk] as usize).min(self.starts.len() - 2);
        let all = self.in_bin(bin);
        let start = all.start + chunk.saturating_sub(bin + all.start / CHUNK) * CHUNK;
        (bin, start..all.end.min(start + CHUNK))
    }

    /// A tile of zeros. The padded taps of its last row have room past its end.
    pub(super) fn new_tile(&self) -> Vec<Parts<F>> {
        vec![[F::host_from(0); 2]; self.tile.iter().product::<usize>() + TAPS]
    }

    #[inline(always)]
    pub(super) fn footprint<const RANK: usize>(&self, point: usize) -> Footprint<F, TAPS> {
        let axes = axes(RANK);
        let (mut first, mut offsets) = ([0; 3], [F::host_from(0); RANK]);
        for (at, &coordinate) in self.coordinates[point * RANK..][..RANK].iter().enumerate() {
            let (cell, offset) = split_coordinate(coordinate, self.bin[axes[at]] as u32);
            (first[axes[at]], offsets[at]) = (cell as usize, offset);
        }
        let mut sums = [self.coefficients[0]; RANK];
        for terms in &self.coefficients[1..] {
            for (sum, offset) in sums.iter_mut().zip(offsets) {
                *sum = core::array::from_fn(|tap| sum[tap].host_fma(offset, terms[tap]));
            }
        }
        let mut taps = [[F::host_from(1); TAPS]; 3];
        axes.iter().zip(sums).for_each(|(&axis, sum)| taps[axis] = sum);
        Footprint { corner: (first[Z] * self.tile[Y] + first[Y]) * self.tile[X] + first[X], taps }
    }

    /// Calls `visit` with each run of a bin's tile that is adjacent in the grid, and where it starts there.
    /// The first dimension does not wrap, so a run may reach past the grid.
    #[inline(always)]
    pub(super) fn for_each_run(&self, bin: usize, mut visit: impl FnMut(Range<usize>, usize)) {
        let (grid, tile, bins) = (self.gridding.grid, self.tile, self.bins);
        let place = [bin / (bins[Y] * bins[X]), bin / bins[X] % bins[Y], bin % bins[X]];
        let [z, y, x] = [Z, Y, X].map(|axis| place[axis] * self.bin[axis]);
        let before_wrap =
            if self.gridding.tiling.rank == 1 { tile[X] } else { tile[X].min(grid[X] - x) };
        for slice in 0..tile[Z] {
            for row in 0..tile[Y] {
                let own = (slice * tile[Y] + row) * tile[X];
                let line = ((z + slice) * grid[Y]
                    + if y + row < grid[Y] { y + row } else { y + row - grid[Y] })
                    * grid[X];
                visit(own..own + before_wrap, line + x);
                if before_wrap < tile[X] {
                    visit(own + before_wrap..own + tile[X], line);
                }
            }
        }
    }
}

/// Multiplies each term by its tap. `array::map` is not always inlined, which can triple the time of spreading.
#[inline(always)]
pub(super) fn weighted<F: Float, const TAPS: usize>(
    mut terms: [Parts<F>; TAPS],
    taps: &[F; TAPS],
) -> [Parts<F>; TAPS] {
    for ([re, im], &tap) in terms.iter_mut().zip(taps) {
        (*re, *im) = (*re * tap, *im * tap);
    }
    terms
}

#[inline(always)]
pub(super) fn add_scaled<F: Float>(sums: &mut [Parts<F>], terms: &[Parts<F>], factor: F) {
    for (sum, term) in sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()) {
        *sum = term.host_fma(factor, *sum);
    }
}

/// Evaluates `$body` with vector instructions, and with the constant `$rank` as that of these `$points`.
macro_rules! with_rank {
    ($points:expr, |$rank:ident| $body:expr) => {
        with_rank!($points, $rank, $body, 1, 2, 3)
    };
    ($points:expr, $rank:ident, $body:expr, $($case:literal),*) => {
        match $points.gridding.tiling.rank {
            $($case => {
                const $rank: usize = $case;
                argand_ops::vectorised(#[inline(always)] || $body)
            })*
            rank => unreachable!("the call's check refuses a rank of {rank}"),
        }
    };
}
pub(super) use with_rank;
