//! Fourier transforms. Their values and gradients on small tensors are among those of `tensors`.

mod accuracy;
mod centred;
mod filter;
mod misuse;
mod oracle;
mod properties;
mod spectrogram;

use burn::tensor::DType;
use burn_argand::{FftNorm, FftOptions};

use crate::Tests;
use crate::site::Site;

pub fn add(tests: &mut Tests) {
    accuracy::add(tests);
    centred::add(tests);
    filter::add(tests);
    misuse::add(tests);
    properties::add(tests);
    spectrogram::add(tests);
}

/// With this scaling, no result overflows half precision.
fn ortho(len: usize) -> FftOptions {
    FftOptions::new().length(len).norm(FftNorm::Ortho)
}

/// The bound on a relative error. Half precision is computed in `f32`, and only its rounding shows.
fn bound(site: &Site) -> f64 {
    match site.dtype {
        DType::F64 => 1e-14,
        DType::F32 => 1e-6,
        _ => site.epsilon() / 2.0,
    }
}
