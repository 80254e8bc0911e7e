//! Spreading on the host. Each task owns a slab of a grid, and keeps what falls past its end as a halo.

use core::ops::Range;

use argand_ops::plan::nufft::{CHUNK, X, Y, Z};

use super::points::{Footprint, Parts, Points, add_scaled, weighted, with_rank};
use crate::flex::memory::Buffer;
use crate::flex::parallel::{TASK, for_each};
use crate::flex::storage::Float;

/// Fills grids of `cells` from as many rows of `samples`.
pub(super) fn spread<F: Float, const TAPS: usize>(
    points: &Points<F, TAPS>,
    samples: &[F],
    cells: &mut [F],
) {
    let (gridding, samples, cells) =
        (points.gridding, samples.as_chunks().0, cells.as_chunks_mut::<2>().0);
    let (layer_bins, [layer_cells, with_margin]) = gridding.layer();
    let layers = (TASK / 8).div_ceil(layer_cells);
    let (slab_len, halo_len) = (layers * layer_cells, with_margin - layer_cells);
    let slabs = gridding.cells().div_ceil(slab_len);
    let mut halos = Buffer::<Parts<F>>::new(cells.len() / gridding.cells() * slabs * halo_len);

    let all_slabs: Vec<_> =
        cells.chunks_mut(gridding.cells()).flat_map(|grid| grid.chunks_mut(slab_len)).collect();
    let tasks = all_slabs.into_iter().zip(halos.chunks_mut(halo_len)).enumerate();
    for_each(
        tasks,
        || points.new_tile(),
        |tile, (task, (slab, halo))| {
            let (samples, own) =
                (&samples[task / slabs * gridding.points..][..gridding.points], task % slabs);
            slab.fill([F::host_from(0); 2]);
            halo.fill([F::host_from(0); 2]);
            let bins = (own * layers * layer_bins..gridding.bin_count()).take(layers * layer_bins);
            for bin in bins.filter(|&bin| !points.in_bin(bin).is_empty()) {
                fill(tile, points, points.in_bin(bin), samples);
                points.for_each_run(bin, |run, start| {
                    add_across(slab, halo, start - own * slab_len, &tile[run])
                });
            }
        },
    );

    for (grid, halos) in cells.chunks_mut(gridding.cells()).zip(halos.chunks(slabs * halo_len)) {
        for (own, halo) in halos.chunks(halo_len).enumerate() {
            let (before, after) = grid.split_at_mut(gridding.cells().min((own + 1) * slab_len));
            add_across(after, before, 0, halo);
        }
    }
}

/// Adds `terms` from `start` on to cells that begin in `first` and go on in `second`, as far as those go.
#[inline(always)]
fn add_across<F: Float>(
    first: &mut [Parts<F>],
    second: &mut [Parts<F>],
    start: usize,
    terms: &[Parts<F>],
) {
    let (own, rest) = terms.split_at(first.len().saturating_sub(start).min(terms.len()));
    let later = start.saturating_sub(first.len());
    add(first.get_mut(start..).unwrap_or_default(), own);
    add(second.get_mut(later..).unwrap_or_default(), rest);
}

#[inline(always)]
fn add<F: Float>(sums: &mut [Parts<F>], terms: &[Parts<F>]) {
    sums.as_flattened_mut()
        .iter_mut()
        .zip(terms.as_flattened())
        .for_each(|(sum, &term)| *sum += term);
}

/// Makes `tile` the sum over a `range` of points. Those of a crowded bin are summed pairwise, and in parallel.
fn fill<F: Float, const TAPS: usize>(
    tile: &mut [Parts<F>],
    points: &Points<F, TAPS>,
    range: Range<usize>,
    samples: &[Parts<F>],
) {
    if range.len() <= CHUNK {
        return with_rank!(points, |RANK| fill_serially::<F, TAPS, RANK>(
            tile, points, range, samples
        ));
    }
    let (middle, mut other) =
        (range.start + range.len().div_ceil(2 * CHUNK) * CHUNK, points.new_tile());
    let mut first = || fill(tile, points, range.start..middle, samples);
    let mut second = || fill(&mut other, points, middle..range.end, samples);
    if range.len() > TASK / 4 {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
    add(tile, &other);
}

#[inline(always)]
fn fill_serially<F: Float, const TAPS: usize, const RANK: usize>(
    tile: &mut [Parts<F>],
    points: &Points<F, TAPS>,
    range: Range<usize>,
    samples: &[Parts<F>],
) {
    // A loop of its own lets the cache misses overlap.
    let gathered: Vec<_> = points.positions(range.clone()).map(|at| samples[at]).collect();
    tile.fill([F::host_from(0); 2]);
    for (point, sample) in range.zip(&gathered) {
        let Footprint { corner, taps } = points.footprint::<RANK>(point);
        let terms = weighted([*sample; TAPS], &taps[X]);
        for slice in 0..if RANK > 1 { points.taps[Z].min(TAPS) } else { 1 } {
            for row in 0..if RANK > 2 { points.taps[Y].min(TAPS) } else { 1 } {
                let start = corner + (slice * points.tile[Y] + row) * points.tile[X];
                add_scaled(&mut tile[start..][..TAPS], &terms, taps[Z][slice] * taps[Y][row]);
            }
        }
    }
}
