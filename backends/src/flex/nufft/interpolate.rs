//! Interpolation on the host, from a copy of each tile that neither wraps nor conflicts in the cache.

use core::ops::Range;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use argand_ops::plan::nufft::{X, Y, Z};

use super::points::{Footprint, Parts, Points, add_scaled, weighted, with_rank};
use crate::flex::parallel::{TASK, for_each, ranges};
use crate::flex::storage::Float;

/// Fills rows of `samples` from as many grids of `cells`.
pub(super) fn interpolate<F: Float, const TAPS: usize>(
    points: &Points<F, TAPS>,
    cells: &[F],
    samples: &mut [F],
) {
    let (gridding, cells, batch) =
        (points.gridding, cells.as_chunks::<2>().0, samples.len() / 2 / points.gridding.points);
    let words: &mut [u32] = bytemuck::cast_slice_mut(samples);
    // SAFETY: the words are borrowed alone, and `AtomicU32` has their layout wherever they are aligned to four
    // bytes. Plain stores would race if a client's table named a position twice.
    let words = unsafe { &*(core::ptr::from_mut(words) as *const [AtomicU32]) };
    let per_sample = size_of::<Parts<F>>() / size_of::<u32>();

    let (chunks, step) = (gridding.chunks(), (TASK / 4).div_ceil(gridding.tiling.tile_cells()));
    let scratch = || (points.new_tile(), None, Vec::new());
    for_each(ranges(batch * chunks, step), scratch, |(tile, loaded, results), all| {
        for (member, chunk) in all.map(|own| (own / chunks, own % chunks)) {
            let (bin, range) = points.in_chunk(chunk);
            if range.is_empty() {
                continue;
            }
            if loaded.replace((member, bin)) != Some((member, bin)) {
                load(tile, points, bin, &cells[member * gridding.cells()..][..gridding.cells()]);
            }
            results.resize(range.len(), [F::host_from(0); 2]);
            with_rank!(points, |RANK| sum::<F, TAPS, RANK>(tile, points, range.clone(), results));
            for (position, result) in points.positions(range).zip(results.iter()) {
                let slot = &words[(member * gridding.points + position) * per_sample..];
                slot.iter()
                    .zip(bytemuck::cast_slice(result))
                    .for_each(|(word, &bits)| word.store(bits, Relaxed));
            }
        }
    });
}

fn load<F: Float, const TAPS: usize>(
    tile: &mut [Parts<F>],
    points: &Points<F, TAPS>,
    bin: usize,
    grid: &[Parts<F>],
) {
    points.for_each_run(bin, |run, start| {
        let start = if start < grid.len() { start } else { start - grid.len() };
        let (own, wrapped) = tile[run.clone()].split_at_mut(run.len().min(grid.len() - start));
        own.copy_from_slice(&grid[start..][..own.len()]);
        if !wrapped.is_empty() {
            wrapped.copy_from_slice(&grid[..wrapped.len()]);
        }
    });
}

#[inline(always)]
fn sum<F: Float, const TAPS: usize, const RANK: usize>(
    tile: &[Parts<F>],
    points: &Points<F, TAPS>,
    range: Range<usize>,
    results: &mut [Parts<F>],
) {
    let zeros = [[F::host_from(0); 2]; TAPS];
    for (point, result) in range.zip(results) {
        let Footprint { corner, taps } = points.footprint::<RANK>(point);
        let mut columns = zeros;
        for slice in 0..if RANK > 1 { points.taps[Z].min(TAPS) } else { 1 } {
            let mut of_slice = zeros;
            for row in 0..if RANK > 2 { points.taps[Y].min(TAPS) } else { 1 } {
                let cells =
                    &tile[corner + (slice * points.tile[Y] + row) * points.tile[X]..][..TAPS];
                add_scaled(&mut of_slice, cells, taps[Y][row]);
            }
            add_scaled(&mut columns, &of_slice, taps[Z][slice]);
        }
        let mut terms = weighted(columns, &taps[X]);
        let mut len = TAPS;
        while len > 1 {
            len /= 2;
            (0..len).for_each(|at| {
                terms[at] = [0, 1].map(|part| terms[at][part] + terms[at + len][part])
            });
        }
        *result = terms[0];
    }
}
