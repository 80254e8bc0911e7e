//! The normal operator as a convolution, by embedding its Toeplitz matrix in a circulant one.

use argand_ops::plan::nufft::grid_len;
use burn_core::tensor::{Slice, Tensor};

use super::sorted::SortedPoints;
use crate::{ComplexTensor, FftNorm, FftOptions};

/// The eigenvalues of the circulant matrix, over its size. They are real, since it is Hermitian.
///
/// Its entries are the columns of the Toeplitz matrix at the corners of the image. One transform with twice the
/// modes would give them all, but in three dimensions its grid would be eight times as large.
pub(super) fn spectrum<const D: usize>(
    plan: &SortedPoints,
    weights: Option<ComplexTensor<2>>,
) -> Tensor<D> {
    let (modes, options) = (&plan.spec.modes, (&plan.points.device(), plan.points.dtype()));
    let batched = |len: &dyn Fn(usize) -> usize| -> [usize; D] {
        core::array::from_fn(|axis| axis.checked_sub(1).map_or(1, |axis| len(modes[axis])))
    };
    let (image, period) = (batched(&|modes| modes), batched(&|modes| grid_len(2 * modes - 1)));
    let mut circulant = ComplexTensor::<D>::zeros(period, options);
    for corner in 0..1usize << modes.len() {
        // The first column along an axis has the lags from zero on, and the last has those below zero.
        let is_last = |axis: usize| axis > 0 && (corner >> (axis - 1)) & 1 == 1;
        let slices = |range: &dyn Fn(usize) -> (usize, usize)| -> [Slice; D] {
            core::array::from_fn(|axis| (range(axis).0..range(axis).0 + range(axis).1).into())
        };
        let lags = |axis: usize| image[axis] - usize::from(is_last(axis));
        let impulse = ComplexTensor::<D>::zeros(image, options)
            .slice_fill(slices(&|axis| (if is_last(axis) { lags(axis) } else { 0 }, 1)), 1);
        let mut samples: ComplexTensor<2> = plan.transform(impulse, false);
        if let Some(weights) = &weights {
            samples = samples.mul_real(weights.clone());
        }
        let column = plan.transform::<2, D>(samples, true).slice(slices(&|axis| (0, lags(axis))));
        let place =
            slices(&|axis| (if is_last(axis) { period[axis] - lags(axis) } else { 0 }, lags(axis)));
        circulant = circulant.slice_assign(place, column);
    }
    let axes: Vec<usize> = (1..D).collect();
    circulant.fftn_with(&axes, FftOptions::new().norm(FftNorm::Forward)).real()
}

/// The product of the Toeplitz matrix with each `image`.
pub(super) fn apply<const D: usize>(
    spectrum: Tensor<D>,
    image: ComplexTensor<D>,
) -> ComplexTensor<D> {
    let (modes, period) = (image.dims(), spectrum.dims());
    // The last axis meets the whole period, because its lines are adjacent.
    let padded =
        (1..D).fold(image, |z, axis| z.fft_with(axis, FftOptions::new().length(period[axis])));
    let cut = |axis: usize| FftOptions::new().norm(FftNorm::Forward).first(modes[axis]);
    (1..D).rev().fold(padded * spectrum, |z, axis| z.ifft_with(axis, cut(axis)))
}
