//! Sorting points into bins, and cutting the bins into chunks.

use cubecl::prelude::*;

use super::points::{Points, SortedPoints};
use crate::Real;
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Grid, View, bind, index_bound, item, launch};
use crate::kernels::sort::{Segments, SortEntry, entry, key, payload, sort};
use crate::plan::Traversal;
use crate::plan::nufft::{CROWDED, Z};
use crate::scalar::nufft::{cells_per_radian, locate, split_coordinate};
use crate::scalar::real::bits::is_finite;

/// Fills `sorted` from dense `angles` of the shape `[rank, points]`.
///
/// The two integers of `status` must be zero. The first becomes one more than the position of the first
/// point that is not finite, and the second becomes one if a bin is crowded.
pub fn sort_points<F: Real>(grid: Grid, angles: &View, sorted: SortedPoints, status: &View) {
    let (gridding, count) = (sorted.gridding, sorted.gridding.points);
    assert!(
        angles.is_dense() && angles.shape == [gridding.tiling.rank, count] && status.count() == 2
    );
    let unsorted = grid.array::<F>(Kind::Real, vec![count, gridding.tiling.rank]);
    let entries = grid.scratch::<[u32; 2]>(count);
    let ratios = gridding.grid.into_iter().flat_map(cells_per_radian::<F>);
    let ratios = ratios.map(|part| InputScalar::new(part, F::elem_type_native())).collect();
    let bits = usize::BITS - (gridding.bin_count() * gridding.tiling.bin()[Z]).leading_zeros();

    let (bins, chunks) = (gridding.bin_count(), gridding.chunks());
    let grid = grid.for_work((count + chunks).saturating_mul(32));
    let dims = |items| grid.dims(items, index_bound([angles, sorted.tables]));
    // SAFETY: each array has an element, or a row, for each item. The sort keeps the entries' positions.
    unsafe {
        launch!(grid, dims(count) => list_points::<F>(
            angles.buffer(), SortedPoints { coordinates: &unsorted, ..sorted }.bind(), bind(&entries), ratios,
            grid.traversal,
        ));
        let entries = sort(grid, entries, Segments { count: 1, len: count }, bits);
        launch!(grid, dims(count.max(bins + 1)) => arrange::<F>(
            bind(&entries), unsorted.buffer(), sorted.bind(), grid.traversal,
        ));
        launch!(grid, dims(chunks) => list_chunks(sorted.bind(), status.buffer(), chunks, grid.traversal));
    }
}

/// Gives each point its coordinates, and a key that rises with its bin and then with its slice. A point
/// that is not finite lies after the last bin.
#[cube(launch_unchecked, address_type = "dynamic")]
fn list_points<F: Real>(
    angles: &Buffer,
    points: &mut Points,
    entries: &mut [SortEntry],
    per_radian: &Sequence<InputScalar>,
    #[comptime] traversal: Traversal,
) {
    let (point, tiling) = (item(traversal), comptime!(points.tiling));
    if point < points.count {
        let mut bin = 0u32;
        let mut slice = 0u32;
        let mut is_valid = true;
        #[unroll]
        for dimension in 0..comptime!(tiling.rank) {
            let axis = comptime!(tiling.axes()[dimension]);
            let bin_len = comptime!(tiling.bin()[axis] as u32);
            let angle = angles.read_run::<F>(dimension * points.count + point, 1usize);
            is_valid &= is_finite::<F>(angle[0]);
            let (own, coordinate) = locate::<F>(
                select(is_valid, angle[0], F::new(0.0)),
                points.grid[axis] as u32,
                per_radian[comptime!(2 * axis)].get::<F>(),
                per_radian[comptime!(2 * axis + 1)].get::<F>(),
                bin_len,
                comptime!(tiling.width),
            );
            points
                .coordinates
                .write_one::<F>(point * comptime!(tiling.rank) + dimension, coordinate);
            bin = bin * points.bins[axis] as u32 + own;
            if comptime!(axis == Z) {
                let (cell, _) = split_coordinate::<F>(coordinate, bin_len);
                slice = cell;
            }
        }
        let slices = comptime!(tiling.bin()[Z] as u32);
        let own = select(is_valid, bin * slices + slice, points.bin_count as u32 * slices);
        entries[point] = entry(own, point as u32);
    }
}

/// Puts the points in the order of the `entries`, and finds where each bin starts.
#[cube(launch_unchecked, address_type = "dynamic")]
fn arrange<F: Real>(
    entries: &[SortEntry],
    unsorted: &Buffer,
    points: &mut Points,
    #[comptime] traversal: Traversal,
) {
    let (own, rank) = (item(traversal), comptime!(points.tiling.rank));
    if own < points.count {
        let position = payload(entries[own]);
        points.tables.write_one::<u32>(own, position as u32);
        points
            .coordinates
            .write_run::<F>(own * rank, &unsorted.read_run::<F>(position * rank, rank));
    }
    if own <= points.bin_count {
        let least = (own * comptime!(points.tiling.bin()[Z])) as u32;
        let mut low = 0usize;
        let mut high = points.count;
        while low < high {
            let middle = (low + high) / 2;
            let is_before = key(entries[middle]) < least;
            low = select(is_before, middle + 1, low);
            high = select(is_before, high, middle);
        }
        let at = points.start_entry(own);
        points.tables.write_one::<u32>(at, low as u32);
    }
}

/// Finds the bin of each chunk, and writes the status.
#[cube(launch_unchecked, address_type = "dynamic")]
fn list_chunks(
    points: &mut Points,
    status: &mut Buffer,
    chunks: usize,
    #[comptime] traversal: Traversal,
) {
    let chunk = item(traversal);
    if chunk < chunks {
        let mut bin = 0usize;
        let mut end = points.bin_count;
        while bin + 1 < end {
            let middle = (bin + end) / 2;
            let is_reached = points.first_chunk(middle) <= chunk;
            bin = select(is_reached, middle, bin);
            end = select(is_reached, end, middle);
        }
        let at = points.chunk_entry(chunk);
        points.tables.write_one::<u32>(at, bin as u32);
        if chunk - points.first_chunk(bin) == CROWDED {
            status.write_one::<u32>(1usize, 1u32);
        }
        let valid = points.start(points.bin_count);
        if (chunk == 0) & (valid < points.count) {
            status.write_one::<u32>(0usize, points.position(valid) as u32 + 1);
        }
    }
}
