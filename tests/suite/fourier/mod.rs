//! Fourier transforms. Their values and gradients on small tensors are among those of `tensors`.

mod accuracy;
mod misuse;
mod oracle;
mod properties;
mod spectrogram;

use burn::tensor::DType;
use burn_argand::{FftNorm, FftOptions};
use num_complex::Complex64;

use crate::Tests;
use crate::site::Site;

pub fn add(tests: &mut Tests) {
    accuracy::add(tests);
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

/// Asserts that the norm of the errors is below `bound` times that of the expected values.
#[track_caller]
fn assert_near(found: &[Complex64], expected: &[Complex64], bound: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: the lengths differ");
    let errors: f64 = found.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    let error = (errors / expected.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt();
    if std::env::var_os("ARGAND_SHOW_ERRORS").is_some() {
        println!("error {error:.2e} of {bound:.0e} in {what}");
    }
    assert!(error < bound, "{what}: a relative error of {error:.2e}, not below {bound:e}");
}
