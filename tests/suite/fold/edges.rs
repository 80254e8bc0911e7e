//! Reductions and scans at zeros, ties, the ends of the range, and with no elements.

use burn::tensor::Tensor;
use burn_argand::{ComplexTensor, Order};
use num_complex::Complex64;

use crate::site::{INF, NAN, Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        zeros_among_factors,
        variances_do_not_cancel,
        nothing_overflows_on_the_way,
        the_first_of_equals_wins,
        special_sums,
        no_elements,
    );
}

fn reals<const N: usize>(values: [f64; N]) -> [Complex64; N] {
    values.map(Complex64::from)
}

/// The gradient of the sum of the real parts of `op`'s results.
fn slope(
    site: &Site,
    values: &[Complex64],
    op: impl Fn(ComplexTensor<1>) -> ComplexTensor<1>,
) -> Vec<Complex64> {
    let leaf = site.vector(values).autodiff().require_grad();
    let result = op(leaf.clone());
    let weights = site.vector(&vec![Complex64::ONE; result.dims()[0]]);
    let [gradient] = gradients(result, weights, [&leaf]);
    gradient
}

fn zeros_among_factors(site: &Site) {
    let (one, two) = (reals([2.0, 0.0, 3.0, 4.0]), reals([2.0, 0.0, 3.0, 0.0]));
    assert_equal(&slope(site, &one, |z| z.prod()), &reals([0.0, 24.0, 0.0, 0.0]));
    assert_equal(&slope(site, &two, |z| z.prod()), &reals([0.0; 4]));
    assert_equal(&slope(site, &one, |z| z.cumprod(0)), &reals([1.0, 32.0, 0.0, 0.0]));
    assert_equal(&slope(site, &two, |z| z.cumprod(0)), &reals([1.0, 8.0, 0.0, 0.0]));
    let norm = |z: ComplexTensor<1>| ComplexTensor::from_real(z.l2_norm(0));
    assert_equal(&slope(site, &reals([0.0; 4]), norm), &reals([0.0; 4]));
}

fn variances_do_not_cancel(site: &Site) {
    let z = [c(1.0, 2.0), c(-3.0, -4.0), c(0.5, -0.25), c(2.0, 0.0), c(-1.0, 1.0), c(0.0, 3.0)];
    site.assert_close(&site.vector(&z).var_bias(0).values(), &reals([4297.0 / 576.0]), 2.0);
    // The squares of these differ by less than their rounding errors.
    let far = 0.5 / site.epsilon();
    let z = [-1.0, 1.0, 0.0, 2.0, -2.0, 0.0].map(|step| c(far + step, -far));
    assert_equal(&site.vector(&z).var(0).values(), &reals([2.0]));
}

fn nothing_overflows_on_the_way(site: &Site) {
    let (tiny, huge) = (site.smallest_normal(), 0.25 / site.smallest_normal());
    for scale in [tiny, huge] {
        let z =
            site.vector(&[c(3.0, 4.0), c(0.0, 0.0), c(0.0, -12.0), c(0.0, 0.0)].map(|z| z * scale));
        assert_equal(&z.l2_norm(0).values(), &reals([13.0 * scale]));
    }
    let apart = site.vector(&reals([huge, -huge, 0.0]));
    assert_equal(&apart.std(0).values(), &reals([huge]));
    let factors: Vec<_> = [c(0.0, huge), c(tiny, 0.0)].iter().flat_map(|&z| [z; 4]).collect();
    assert_equal(&site.vector(&factors).prod().values(), &reals([1.0 / 256.0]));
    // A state of zero stays zero, however large the product of the factors grows.
    let states =
        site.vector(&[c(huge, 0.0); 4096]).linear_scan(site.vector(&reals([0.0; 4096])), 0);
    assert_equal(&states.values(), &reals([0.0; 4096]));
}

fn the_first_of_equals_wins(site: &Site) {
    let z = [c(-5.0, 0.0), c(4.0, 3.0), c(0.0, 5.0), c(4.0, 3.0), c(-5.0, 0.0)];
    let (max, min) = (reals([0.0, 1.0, 0.0, 0.0, 0.0]), reals([1.0, 0.0, 0.0, 0.0, 0.0]));
    assert_equal(&slope(site, &z, |z| z.max(Order::Magnitude)), &max);
    assert_equal(&slope(site, &z, |z| z.min(Order::Magnitude)), &min);

    let z = site.vector(&[c(INF, 0.0), c(-INF, 0.0), c(1.0, NAN), c(NAN, 0.0), c(0.0, 0.0)]);
    for order in [Order::Magnitude, Order::Lexicographic] {
        for position in [z.clone().argmax(0, order), z.clone().argmin(0, order)] {
            assert_eq!(position.into_scalar::<i64>(), 2);
        }
    }
}

fn special_sums(site: &Site) {
    let mut z = vec![c(1.0, -0.0); 5000];
    z[7].re = INF;
    assert_identical(&site.vector(&z).sum().values(), &[c(INF, -0.0)]);
    let sums = site.vector(&z).cumsum(0).values();
    assert_identical(&[sums[6], sums[7], sums[4999]], &[c(7.0, -0.0), c(INF, -0.0), c(INF, -0.0)]);
    z[4000].re = -INF;
    assert_identical(&site.vector(&z).sum().values(), &[c(NAN, -0.0)]);
}

fn no_elements(site: &Site) {
    let z = site.complex(&[], [2, 0]).autodiff().require_grad();
    assert_identical(&z.clone().sum_dim(1).values(), &reals([0.0; 2]));
    assert_equal(&z.clone().prod_dim(1).values(), &reals([1.0; 2]));
    assert_equal(&z.clone().l2_norm(1).values(), &reals([0.0; 2]));
    assert!(z.clone().mean().values()[0].is_nan());
    assert!(z.clone().var(1).values()[0].is_nan());
    assert!(site.vector(&reals([3.0])).var(0).values()[0].is_nan());

    let results = [
        z.clone().max_dim(0, Order::Magnitude),
        z.clone().prod_dim(1),
        z.clone().cumprod(0),
        z.clone().linear_scan(z.clone(), 1),
        z.clone().t().flip([0]),
        z.clone().pad([(1, 0)], 2),
    ];
    let shapes = [[1, 0], [2, 1], [2, 0], [2, 0], [0, 2], [2, 1]];
    for (result, shape) in results.into_iter().zip(shapes) {
        assert_eq!(result.dims(), shape);
        let stored: Tensor<2> = result.into_interleaved();
        assert_eq!(z.grad(&stored.backward()).expect("it has a gradient").dims(), [2, 0]);
    }
}
