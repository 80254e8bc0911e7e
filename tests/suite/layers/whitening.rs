//! The norms, for values on or near a line, and for values whose squares overflow.

use burn::module::Module;
use burn::tensor::DType;
use burn_argand::nn::{ComplexBatchNormConfig, ComplexLayerNormConfig};
use num_complex::Complex64;

use crate::site::{Site, Values, assert_near, c, gradients};
use crate::{Tests, add};

const EPSILON: f64 = 1e-5;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, values_on_a_line, values_near_a_line, values_whose_squares_overflow);
        add!(tests, equal_values, running_moments_of_a_line);
    }
}

/// Both norms of one line of values must give `expected`, with finite gradients.
#[track_caller]
fn assert_whitened(site: &Site, values: &[Complex64], expected: &[Complex64], bound: f64) {
    let (len, device) = (values.len(), site.device.clone().autodiff());
    let leaf = site.complex(values, [1, len]).autodiff().require_grad();
    let by_layer = || ComplexLayerNormConfig::new(len).init(&device).forward(leaf.clone());
    let by_batch = || ComplexBatchNormConfig::new(1).init(&device).forward(leaf.clone().t()).t();
    for (name, norm) in [("layer", &by_layer as &dyn Fn() -> _), ("batch", &by_batch)] {
        let (output, weights) = (norm(), site.complex(&site.uniform(0, len, 1.0), [1, len]));
        let [gradient] = gradients(output.clone(), weights, [&leaf]);
        assert!(gradient.iter().all(|z| z.is_finite()), "{name}: {gradient:?}");
        let shifted = |values: &[Complex64]| values.iter().map(|z| z + 1.0).collect::<Vec<_>>();
        let what = format!("{name} norm of {:?}", values[0]);
        assert_near(&shifted(&output.values()), &shifted(expected), bound, &what);
    }
}

/// The covariance of `[z, -z]` has `z` as an eigenvector, of the eigenvalue `|z|^2`.
fn values_on_a_line(site: &Site) {
    for (modulus, angle) in
        [(1e-3, 1.0), (1.0, 0.0), (1e3, 2.5), (1e6, 0.1), (1e18, -0.8), (3e38, 4.0)]
    {
        let z = site.round(Complex64::from_polar(modulus, angle));
        let white = z / (2.0 * (z.norm_sqr() + EPSILON)).sqrt();
        assert_whitened(site, &[z, -z], &[white, -white], 1e-6);
    }
}

/// The values are exact, and `3 + 4i` and its normal are the eigenvectors.
fn values_near_a_line(site: &Site) {
    let (along, across) = (c(3.0, 4.0) * 65536.0, c(-4.0, 3.0) / 4.0);
    let [long, short] = [along, across].map(|z| z / (2.0 * (z.norm_sqr() + EPSILON)).sqrt());
    let corners = |a: Complex64, b: Complex64| [a + b, a - b, b - a, -a - b];
    let values = corners(along, across).map(|z| z + c(1000.0, -3000.0));
    assert_whitened(site, &values, &corners(long, short), 2e-6);
}

fn values_whose_squares_overflow(site: &Site) {
    let units = [c(1.0, 0.0), c(0.0, 1.0), c(-1.0, 0.0), c(0.0, -1.0)];
    for scale in [2e19, 3e38] {
        assert_whitened(site, &units.map(|z| z * scale), &units, 1e-6);
    }
}

fn equal_values(site: &Site) {
    assert_whitened(site, &[c(1e7 / 3.0, 0.1); 4], &[Complex64::ZERO; 4], 1e-9);
}

/// The stored covariance has lost its smaller eigenvalue, and rounding may make that negative.
fn running_moments_of_a_line(site: &Site) {
    let z = site.round(Complex64::from_polar(1e6, 0.1));
    let layer =
        ComplexBatchNormConfig::new(1).with_momentum(1.0).init(&site.device.clone().autodiff());
    let input = site.complex(&[z, -z], [2, 1]);
    drop(layer.forward(input.clone().autodiff()));
    let white = z / z.norm() / 2.0;
    assert_near(&layer.valid().forward(input).values(), &[white, -white], 1e-3, "inference");
}
