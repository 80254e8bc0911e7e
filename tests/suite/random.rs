//! Random draws keep to their bounds, and have all the digits of their precision.

use std::collections::HashSet;

use burn::tensor::{DType, Distribution};
use burn_argand::ComplexTensor;

use crate::misuse::assert_panics;
use crate::site::{Site, Values};
use crate::{Tests, add};

const COUNT: usize = 1 << 15;

pub fn add(tests: &mut Tests) {
    add!(tests, the_upper_bound_is_never_drawn, the_whole_range_is_finite);
    match tests.site.dtype {
        DType::F64 => add!(tests, doubles_have_all_their_digits),
        DType::F32 => add!(tests, bernoulli_draws_keep_their_rate, bad_bounds_are_named),
        _ => {}
    }
}

/// Both parts of every element.
fn drawn(site: &Site, distribution: Distribution) -> Vec<f64> {
    let values = ComplexTensor::<1>::random([COUNT / 2], distribution, site.options()).values();
    values.into_iter().flat_map(|z| [z.re, z.im]).collect()
}

/// Asserts the mean and the variance, to more than six standard errors.
#[track_caller]
fn assert_moments(draws: impl Iterator<Item = f64> + Clone, mean: f64, variance: f64) {
    let average = draws.clone().sum::<f64>() / COUNT as f64;
    let spread = draws.map(|x| (x - mean).powi(2)).sum::<f64>() / COUNT as f64;
    assert!((average - mean).abs() < 0.04 * variance.sqrt(), "the mean is {average}");
    assert!((spread / variance - 1.0).abs() < 0.06, "the variance is {spread}");
}

fn the_upper_bound_is_never_drawn(site: &Site) {
    let unit = drawn(site, Distribution::Default);
    assert!(unit.iter().all(|x| (0.0..1.0).contains(x)));
    assert_moments(unit.into_iter(), 0.5, 1.0 / 12.0);
    // In the last two, few values of the precision lie between the bounds.
    let step = site.epsilon();
    for (low, high) in [(-0.7, -0.1), (1.0, 1.0 + 2.0 * step), (0.3, 0.3 + step)] {
        let outside = drawn(site, Distribution::Uniform(low, high))
            .into_iter()
            .find(|x| !(low..high).contains(x));
        assert_eq!(outside, None, "from {low} to {high}");
    }
}

fn the_whole_range_is_finite(site: &Site) {
    let max = site.dtype.finfo().unwrap().max;
    let draws = drawn(site, Distribution::Uniform(-max, max));
    assert_moments(draws.iter().map(|x| x / max), 0.0, 1.0 / 3.0);
}

fn doubles_have_all_their_digits(site: &Site) {
    let offset = drawn(site, Distribution::Uniform(1e9, 1e9 + 1.0));
    assert_moments(offset.iter().map(|x| x - 1e9), 0.5, 1.0 / 12.0);
    let huge = drawn(site, Distribution::Uniform(0.0, 1e300));
    assert_moments(huge.iter().map(|x| x / 1e300), 0.5, 1.0 / 12.0);
    let narrow = drawn(site, Distribution::Normal(1.0, 1e-9));
    assert_moments(narrow.iter().map(|x| (x - 1.0) / 1e-9), 0.0, 1.0);

    let unit: Vec<u64> =
        drawn(site, Distribution::Default).iter().map(|x| (x * 2f64.powi(53)) as u64).collect();
    assert_eq!(unit.iter().collect::<HashSet<_>>().len(), COUNT);
    for bit in 0..53 {
        assert_moments(unit.iter().map(|draw| (draw >> bit & 1) as f64), 0.5, 0.25);
    }
}

fn bernoulli_draws_keep_their_rate(site: &Site) {
    assert_moments(drawn(site, Distribution::Bernoulli(0.25)).into_iter(), 0.25, 0.1875);
    for certain in [0.0, 1.0] {
        assert_eq!(drawn(site, Distribution::Bernoulli(certain)), [certain; COUNT]);
    }
}

fn bad_bounds_are_named(site: &Site) {
    for (distribution, words) in [
        (Distribution::Uniform(2.0, 1.0), "2.0 and 1.0 must be in order"),
        (Distribution::Uniform(0.0, 1e300), "range of f32"),
        (Distribution::Normal(0.0, -1.0), "deviation -1"),
        (Distribution::Bernoulli(1.5), "probability 1.5"),
    ] {
        assert_panics(|| drawn(site, distribution), &["random", words]);
    }
}
