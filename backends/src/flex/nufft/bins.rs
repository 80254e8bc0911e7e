//! A counting sort of points into bins.

use argand_ops::plan::nufft::{CHUNK, Gridding, Z};
use argand_ops::scalar::nufft::{cells_per_radian, locate, split_coordinate};
use argand_ops::{Complex, vectorised};

use crate::flex::memory::Buffer;
use crate::flex::parallel::{TASK, for_each};
use crate::flex::storage::Float;

/// Fills the `coordinates` and the `tables` from `angles`, or gives the first point that is not finite.
pub(super) fn sort_points<F: Float>(
    gridding: Gridding,
    angles: &[F],
    coordinates: &mut [F],
    tables: &mut [u32],
) -> Option<usize> {
    let Gridding { tiling, points, .. } = gridding;
    let first_invalid =
        |row: &[F]| row.iter().position(|&angle| !Complex::from_real(angle).is_finite());
    if let Some(position) = angles.chunks(points).take(tiling.rank).filter_map(first_invalid).min()
    {
        return Some(position);
    }
    let (mut keys, mut unsorted) =
        (Buffer::<u32>::zeros(points), Buffer::<F>::new(coordinates.len()));
    let tasks = keys.chunks_mut(TASK / 8).zip(unsorted.chunks_mut(TASK / 8 * tiling.rank));
    for_each(
        tasks.enumerate(),
        || (),
        |(), (task, (keys, unsorted))| {
            vectorised(
                #[inline(always)]
                || list_points(gridding, &angles[task * (TASK / 8)..], keys, unsorted),
            );
        },
    );

    let slices = tiling.bin()[Z];
    let mut places = Buffer::<u32>::zeros(gridding.bin_count() * slices + 1);
    keys.iter().for_each(|&key| places[key as usize + 1] += 1);
    (1..places.len()).for_each(|key| places[key] += places[key - 1]);
    let (positions, rest) = tables.split_at_mut(points);
    let (starts, bins) = rest.split_at_mut(gridding.bin_count() + 1);
    starts.iter_mut().zip(places.iter().step_by(slices)).for_each(|(start, &place)| *start = place);
    for (position, (&key, own)) in keys.iter().zip(unsorted.chunks(tiling.rank)).enumerate() {
        let place = places[key as usize] as usize;
        places[key as usize] += 1;
        positions[place] = position as u32;
        coordinates[place * tiling.rank..][..tiling.rank].copy_from_slice(own);
    }
    for bin in 0..gridding.bin_count() {
        let [first, end] = [bin, bin + 1].map(|bin| bin + starts[bin] as usize / CHUNK);
        bins[first..end].fill(bin as u32);
    }
    None
}

/// Gives the first points of `angles` their `coordinates`, and `keys` that rise with the bin and then the slice.
#[inline(always)]
fn list_points<F: Float>(
    gridding: Gridding,
    angles: &[F],
    keys: &mut [u32],
    coordinates: &mut [F],
) {
    let (tiling, bins) = (gridding.tiling, gridding.bins());
    for (dimension, &axis) in tiling.axes().iter().enumerate() {
        let (cells, len) = (gridding.grid[axis], tiling.bin()[axis] as u32);
        let [hi, lo] = cells_per_radian::<F>(cells);
        let step = (bins[axis + 1..].iter().product::<usize>() * tiling.bin()[Z]) as u32;
        let points = keys.iter_mut().zip(coordinates.chunks_mut(tiling.rank));
        for ((key, own), &angle) in points.zip(&angles[dimension * gridding.points..]) {
            let (bin, coordinate) = locate(angle, cells as u32, hi, lo, len, tiling.width);
            own[dimension] = coordinate;
            *key += bin * step + if axis == Z { split_coordinate(coordinate, len).0 } else { 0 };
        }
    }
}
