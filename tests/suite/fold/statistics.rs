//! Means and spreads where a sum would overflow, or a mean would round.

use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, of_values_near_the_largest, equal_values_have_no_spread);
}

/// In `f32`, they are 2e38 and 3e38.
fn of_values_near_the_largest(site: &Site) {
    let largest = site.dtype.finfo().unwrap().max;
    let [large, larger] = [2.0, 3.0].map(|share| site.round(c(largest / 3.4028 * share, 0.0)));
    for count in [4, 3000] {
        let mean = site.vector(&vec![large + Complex64::I; count]).mean().values()[0];
        site.assert_close(&[c(mean.re / large.re, mean.im)], &[c(1.0, 1.0)], 2.0);
    }
    let spread = site.vector(&[-larger, -larger, larger, larger, Complex64::ZERO]).std(0).values();
    site.assert_close(&[spread[0] / larger.re], &[Complex64::ONE], 2.0);
}

fn equal_values_have_no_spread(site: &Site) {
    let values: Vec<_> = site.uniform(0, 19, 10.0).into_iter().chain([c(0.1, 0.1)]).collect();
    let zeros = |count| vec![Complex64::ZERO; count];
    let rows: Vec<_> = values.iter().flat_map(|&z| [z; 7]).collect();
    let z: ComplexTensor<2> = site.complex(&rows, [20, 7]).autodiff().require_grad();
    let spread = z.clone().std(1);
    assert_equal(&z.grad(&spread.clone().backward()).unwrap().values(), &zeros(140));
    assert_equal(&spread.values(), &zeros(20));
    assert_equal(&z.inner().var(1).values(), &zeros(20));
}
