//! Weighted prediction error (Nakatani et al., 2010; Yoshioka and Nakatani, 2012).
//!
//! In each frequency bin, the late echoes in a frame are predicted from earlier frames of all
//! microphones, and subtracted. The filter is fitted by least squares, in which quiet frames count
//! most.

use anyhow::{Context, Result, ensure};
use burn::tensor::ops::PadMode;
use burn::tensor::{Tensor, s};
use burn_argand::linalg::Cholesky;
use burn_argand::{ComplexTensor, FftTensorExt, Order, RealTensorExt, StftOptions};

use crate::audio::sound::hann;

/// The samples of a frame, which moves by a quarter of that.
pub const FRAME: usize = 512;

/// The earlier frames that the filter uses.
const TAPS: usize = 10;

/// The frames between the last of those and the present one, which keep the direct sound.
const DELAY: usize = 3;

const ITERATIONS: usize = 3;

/// No frame counts as quieter than this share of its bin's loudest.
const FLOOR: f64 = 1e-6;

/// This share of its mean is added to the diagonal of a covariance. That keeps it positive definite
/// in `f32`, even if a microphone is silent or repeats another.
const LOADING: f64 = 1e-5;

/// The stacked frames of so many elements are held at a time.
const ELEMENTS: usize = 1 << 25;

/// Takes the echoes out of `[microphones, samples]`.
pub fn dereverberate(sound: Tensor<2>) -> Result<Tensor<2>> {
    let [microphones, samples] = sound.dims();
    let window = Tensor::<1>::from_data(hann(FRAME), (&sound.device(), sound.dtype()));
    let options = StftOptions::new(FRAME).pad_mode(PadMode::Constant(0.0)).length(samples);
    let spectrum = sound.stft(window.clone(), options).permute([2, 0, 1]);
    let [_, _, frames] = spectrum.dims();
    let unknowns = TAPS * microphones;
    ensure!(
        frames >= 2 * unknowns,
        "{samples} samples are too few to fit a filter for {microphones} microphones, which needs {}",
        unknowns * FRAME / 2
    );
    let groups = spectrum.split((ELEMENTS / (unknowns * frames)).max(1), 0);
    let cleaned = groups.into_iter().map(cleaned).collect::<Result<_>>()?;
    Ok(ComplexTensor::cat(cleaned, 0).permute([1, 2, 0]).try_istft(window, options)?)
}

/// `observed` is `[bins, microphones, frames]`.
fn cleaned(observed: ComplexTensor<3>) -> Result<ComplexTensor<3>> {
    let [bins, microphones, frames] = observed.dims();
    let (unknowns, observed) = (TAPS * microphones, observed.eval());
    let delayed =
        observed.clone().pad([(DELAY + TAPS - 1, 0)], 0).slice(s![.., .., ..frames + TAPS - 1]);
    let past = delayed.unfold::<4>(2, frames, 1).reshape([bins, unknowns, frames]);
    let one = ComplexTensor::eye(unknowns, (&observed.device(), observed.dtype())).unsqueeze::<3>();

    let mut estimate = observed.clone();
    for _ in 0..ITERATIONS {
        let power = estimate.abs_square().complex().mean_dim(1);
        // The constants keep a silent bin from dividing by zero.
        let least = power.clone().max_dim(2, Order::Lexicographic) * FLOOR + 1e-20;
        let weighted = (past.clone() / power.max_pair(least, Order::Lexicographic).real()).eval();
        let covariance = weighted.clone().matmul(past.clone().adjoint());
        let loading = covariance.clone().trace::<2>().unsqueeze_dim::<3>(2)
            * (LOADING / unknowns as f64)
            + 1e-20;
        let factored = Cholesky::try_new(covariance + one.clone() * loading)
            .context("the sound is too loud to square")?;
        let filter = factored.solve(weighted.matmul(observed.clone().adjoint()));
        estimate = (observed.clone() - filter.adjoint().matmul(past.clone())).eval();
    }
    Ok(estimate)
}
