//! The normal operator as a convolution, by embedding its Toeplitz matrix in a circulant one.

use core::array::from_fn;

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
    let mut image = [1; D];
    image[1..].copy_from_slice(modes);
    let period: [usize; D] =
        from_fn(|axis| if axis == 0 { 1 } else { grid_len(2 * image[axis] - 1) });
    let mut circulant = ComplexTensor::<D>::zeros(period, options);
    // Each bit says whether the corner is at the end of an axis.
    for corner in (0..1 << D).step_by(2) {
        // The first column along an axis has the lags from zero on, and the last has those below zero.
        let ranges = |axis: usize| match ((corner >> axis) & 1, image[axis]) {
            (0, len) => [0..1, 0..len, 0..len],
            (_, len) => [len - 1..len, 0..len - 1, period[axis] + 1 - len..period[axis]],
        };
        let [impulse, lags, place]: [[Slice; D]; 3] =
            from_fn(|at| from_fn(|axis| ranges(axis)[at].clone().into()));
        let impulse = ComplexTensor::<D>::zeros(image, options).slice_fill(impulse, 1);
        let mut samples: ComplexTensor<2> = plan.transform(impulse, false);
        if let Some(weights) = &weights {
            samples = samples.mul_real(weights.clone());
        }
        circulant =
            circulant.slice_assign(place, plan.transform::<2, D>(samples, true).slice(lags));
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
