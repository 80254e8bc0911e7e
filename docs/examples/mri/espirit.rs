//! Coil maps by ESPIRiT (Uecker et al., 2014).
//!
//! The patches of k-space lie in a small subspace. Projecting every patch onto it is a convolution, and so a
//! matrix at each pixel, of which the maps are an eigenvector with the eigenvalue one.

use std::f64::consts::TAU;

use anyhow::{Context, Result};
use burn::tensor::{DType, Device, s};
use burn_argand::{Complex, ComplexData, ComplexTensor, einsum, linalg};

/// The sides of a patch, and of the middle of k-space from which patches are taken.
const PATCH: usize = 6;
const CALIBRATION: std::ops::RangeInclusive<usize> = 2 * PATCH..=24;

/// The subspace has the singular values above this share of the largest.
const THRESHOLD: f64 = 0.02;

/// The maps fade in between these eigenvalues, which are small outside the object.
const FADE: (f64, f64) = (0.85, 0.95);

/// From `[coils, rows, columns]` of k-space, to maps of that shape. Their phase is that against the first coil.
pub fn coil_maps(kspace: ComplexTensor<3>) -> Result<ComplexTensor<3>> {
    let ([coils, rows, columns], device) = (kspace.dims(), kspace.device());
    let options = (&device, kspace.dtype());
    let patches = sampled_middle(kspace)?.unfold::<4>(1, PATCH, 1).unfold::<5>(2, PATCH, 1);
    let (_, values, vh) =
        linalg::svd(patches.permute([1, 2, 0, 3, 4]).flatten::<3>(2, 4).flatten::<2>(0, 1));
    let values: Vec<f64> = values.into_data().iter().collect();
    let rank = values.iter().filter(|&&value| value > THRESHOLD * values[0]).count();
    let basis = vh.narrow(0, 0, rank).reshape([rank, coils, PATCH, PATCH]);

    let [down, across] = [rows, columns].map(|len| shifts(len, options));
    let matrices: ComplexTensor<4> =
        einsum!("ncpq,ndrs,ypr,xqs->yxcd", basis.clone(), basis.conj(), down, across);
    let (values, vectors) = linalg::try_eigh(matrices)?;
    let maps = vectors.slice(s![.., .., .., -1]);
    let phase = maps.clone().narrow(2, 0, 1).angle();
    let fade = ((values.slice(s![.., .., .., -1]) - FADE.0) / (FADE.1 - FADE.0)).clamp(0.0, 1.0);
    Ok((maps * ComplexTensor::from_phase(-phase) * fade)
        .squeeze_dim::<3>(3)
        .permute([2, 0, 1])
        .eval())
}

/// The largest square in the middle of which every point was sampled.
fn sampled_middle(kspace: ComplexTensor<3>) -> Result<ComplexTensor<3>> {
    let [_, rows, columns] = kspace.dims();
    let square = |side: usize| {
        kspace.clone().narrow(1, rows / 2 - side / 2, side).narrow(2, columns / 2 - side / 2, side)
    };
    let is_whole = |middle: &ComplexTensor<3>| {
        middle.clone().l2_norm(0).into_data().iter::<f64>().all(|size| size > 0.0)
    };
    let sides = CALIBRATION.rev().filter(|&side| side <= rows.min(columns));
    sides.map(square).find(is_whole).with_context(|| {
        format!(
            "the coil maps need {0} x {0} samples without gaps in the middle of k-space",
            CALIBRATION.start()
        )
    })
}

/// At each of `len` pixels, the phase of a shift between any two places of a patch, over the patch's side.
fn shifts(len: usize, options: (&Device, DType)) -> ComplexTensor<3> {
    let entry = |at: usize| {
        let pixel = (at / (PATCH * PATCH)) as f64 - (len / 2) as f64;
        let shift = (at / PATCH % PATCH) as f64 - (at % PATCH) as f64;
        Complex::from_polar(1.0 / PATCH as f64, TAU * pixel * shift / len as f64)
    };
    ComplexTensor::from_data(
        ComplexData::new((0..len * PATCH * PATCH).map(entry).collect(), [len, PATCH, PATCH]),
        options,
    )
}
