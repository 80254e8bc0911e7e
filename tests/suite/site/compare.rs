//! Comparing values on the host.

use num_complex::Complex64;

pub const INF: f64 = f64::INFINITY;
pub const NAN: f64 = f64::NAN;

pub const fn c(re: f64, im: f64) -> Complex64 {
    Complex64::new(re, im)
}

/// Asserts that `fits` accepts each value found, given its position.
#[track_caller]
pub fn assert_each(
    found: &[Complex64],
    expected: &[Complex64],
    fits: impl Fn(usize, Complex64) -> bool,
) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    let wrong: Vec<usize> = (0..found.len()).filter(|&at| !fits(at, found[at])).collect();
    let describe = |&at: &usize| format!("\n  at {at}: {:e}, not {:e}", found[at], expected[at]);
    let first: String = wrong.iter().take(6).map(describe).collect();
    assert!(wrong.is_empty(), "{} of {} values are wrong:{first}", wrong.len(), found.len());
}

/// The norm of the errors over that of the expected values.
#[track_caller]
pub fn relative_error(found: &[Complex64], expected: &[Complex64]) -> f64 {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    let errors: f64 = found.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    (errors / expected.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}

/// Asserts that the [`relative_error`] is below `bound`.
#[track_caller]
pub fn assert_near(found: &[Complex64], expected: &[Complex64], bound: f64, what: &str) {
    let error = relative_error(found, expected);
    if std::env::var_os("ARGAND_SHOW_ERRORS").is_some() {
        println!("error {error:.2e} of {bound:.0e} in {what}");
    }
    assert!(error < bound, "{what}: a relative error of {error:.2e}, not below {bound:e}");
}

/// Asserts equal parts. A NaN equals a NaN, and the two zeros are equal.
#[track_caller]
pub fn assert_equal(found: &[Complex64], expected: &[Complex64]) {
    assert_parts(found, expected, |a, b| a == b);
}

/// [`assert_equal`], but the signs of zeros count.
#[track_caller]
pub fn assert_identical(found: &[Complex64], expected: &[Complex64]) {
    assert_parts(found, expected, |a, b| a.to_bits() == b.to_bits());
}

#[track_caller]
fn assert_parts(found: &[Complex64], expected: &[Complex64], same: fn(f64, f64) -> bool) {
    let same = |a: f64, b: f64| same(a, b) || (a.is_nan() && b.is_nan());
    assert_each(found, expected, |at, z| {
        same(z.re, expected[at].re) && same(z.im, expected[at].im)
    });
}
