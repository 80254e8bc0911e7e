//! Spreading: each point adds its sample, times its taps, to the cells around it.

use cubecl::prelude::*;

use super::add_tiles::{Wave, WaveLaunch, add_tiles};
use super::points::{Points, SortedPoints};
use super::stage::SweepLayout;
use super::sweep::{SinkLaunch, sweep};
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Grid, View, bind, index_bound, item, launch};
use crate::plan::nufft::{CHUNK, X, Y, Z};
use crate::plan::{SpreadStrategy, Traversal};
use crate::{Complex, Real};

/// The tiles of a wave take as many cells as the grids do, or this many if that is more.
const MIN_WAVE_CELLS: usize = 1 << 20;

/// The most tiles that one unit adds to a cell, which keeps it within Mesa's limit on loops.
const MAX_WAVE_TERMS: usize = 1 << 14;

/// Adds `samples` of the shape `[batch, points]` to the `cells` of as many grids.
pub fn spread<F: Real>(
    grid: Grid,
    strategy: SpreadStrategy,
    points: SortedPoints,
    samples: &View,
    cells: &View,
) {
    let (batch, gridding) = (points.batch(samples, cells), points.gridding);
    let (chunks, tile) = (gridding.chunks(), gridding.tiling.tile_cells());
    let layout = SweepLayout::new(gridding.tiling);
    let bound = index_bound([samples, cells, points.coordinates, points.tables]);
    let cubes = |count: usize, bound| grid.whole_cubes(batch * count, layout.units, bound);
    if strategy == SpreadStrategy::Atomics {
        assert!(cells.elem == F::elem_type_native());
        // SAFETY: `batch` has checked the shapes. The kernel clamps the tables, and wraps each cell.
        return unsafe {
            launch!(grid, cubes(chunks, bound) => sweep::<F>(
                points.bind(), samples.buffer(), SinkLaunch::new(only(cells), SequenceArg::new()), WaveLaunch::new(0, chunks, batch), layout,
            ))
        };
    }

    let fitting = (cells.count().max(MIN_WAVE_CELLS) / (batch * tile)).min(chunks);
    let most = if gridding.points / CHUNK > MAX_WAVE_TERMS {
        fitting.min(MAX_WAVE_TERMS)
    } else {
        fitting
    };
    let tiles = grid.array::<F>(Kind::Complex, vec![batch, most, tile]);
    let bound = bound.max(tiles.buffer_len());
    for first in (0..chunks).step_by(most) {
        let count = most.min(chunks - first);
        let wave = WaveLaunch::new(first, count, batch);
        // SAFETY: as above, and `tiles` has one for each chunk of the wave in each grid.
        unsafe {
            if strategy == SpreadStrategy::SharedMemory {
                launch!(grid, cubes(count, bound) => sweep::<F>(
                    points.bind(), samples.buffer(), SinkLaunch::new(SequenceArg::new(), only(&tiles)), wave, layout,
                ));
            } else {
                let grid = grid.for_work(samples.count().saturating_mul(tile));
                launch!(grid, grid.dims(batch * count, bound) => spread_serially::<F>(
                    points.bind(), samples.buffer(), tiles.buffer(), wave, grid.traversal,
                ));
            }
        }
        add_tiles::<F>(grid, points, first..first + count, &tiles, cells);
    }
}

fn only<T: LaunchArg<RuntimeArg = BufferArg>>(array: &View) -> SequenceArg<T> {
    [bind(&array.handle)].into_iter().collect()
}

/// One unit fills a chunk's tile, a point at a time.
#[cube(launch_unchecked, address_type = "dynamic")]
fn spread_serially<F: Real>(
    points: &Points,
    samples: &Buffer,
    tiles: &mut Buffer,
    wave: &Wave,
    #[comptime] traversal: Traversal,
) {
    let (own, tiling) = (item(traversal), comptime!(points.tiling));
    let (chunk, member) = (points.chunk(wave.first + own % wave.count), own / wave.count);
    if (member < wave.batch) & (chunk.start < chunk.end) {
        let (rows, columns) = (comptime!(tiling.tile()[Y]), comptime!(tiling.tile()[X]));
        let tile = own * comptime!(tiling.tile_cells());
        for cell in 0..comptime!(tiling.tile_cells()).runtime() {
            tiles.write::<F>(2 * (tile + cell), Complex::<F>::zero());
        }
        for point in chunk.start..chunk.end {
            let sample = samples.read::<F>(2 * (member * points.count + points.position(point)));
            let z = points.footprint::<F>(point, Z);
            let y = points.footprint::<F>(point, Y);
            let x = points.footprint::<F>(point, X);
            let mut terms = Sequence::<F>::new();
            #[unroll]
            for column in 0..x.taps.len() {
                terms.push(sample.re * x.taps[column]);
                terms.push(sample.im * x.taps[column]);
            }
            let slices = z.indexed();
            for slice in 0..points.touched_slices() {
                let corner = tile + ((z.first + slice) * rows + y.first) * columns + x.first;
                #[unroll]
                for row in 0..y.taps.len() {
                    let at = 2 * (corner + comptime!(row * columns));
                    let held = tiles.read_run::<F>(at, terms.len());
                    let (weight, mut sums) = (slices[slice] * y.taps[row], Sequence::<F>::new());
                    #[unroll]
                    for number in 0..terms.len() {
                        sums.push(fma(terms[number], weight, held[number]));
                    }
                    tiles.write_run::<F>(at, &sums);
                }
            }
        }
    }
}
