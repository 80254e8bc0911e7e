//! Seeded sweeps. The oracle is num-complex in f64, at sizes where its formulas are sound.

use burn::tensor::Tensor;
use burn_argand::ComplexTensor;
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::site::{Site, Values, assert_equal, c, coordinates, gradients, position};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        functions_are_accurate,
        a_value_times_its_conjugate_is_real,
        any_shapes_broadcast,
        padded_rows_are_read_in_place,
        parts_that_are_not_adjacent,
        long_sums_of_gradients,
    );
}

/// Seeded Gaussian integers, with which short sums and products are exact in every precision.
pub fn small_integers(seed: u64, len: usize) -> Vec<Complex64> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut part = || f64::from(rng.random_range(-2..=2));
    (0..len).map(|_| c(part(), part())).collect()
}

fn functions_are_accurate(site: &Site) {
    let [left, right] = [1, 2].map(|seed| site.uniform(seed, 20_000, 8.0));
    let (a, b) = (site.vector(&left), site.vector(&right));
    let check = |found: Vec<_>, exact: fn(Complex64, Complex64) -> Complex64| {
        let expected: Vec<_> = left.iter().zip(&right).map(|(&a, &b)| exact(a, b)).collect();
        site.assert_close(&found, &expected, 4.0);
    };
    check((a.clone() * b.clone()).values(), |a, b| a * b);
    check((a.clone() / b).values(), |a, b| a / b);
    check(a.clone().exp().values(), |a, _| a.exp());
    check(a.clone().sign().values(), |a, _| a / a.norm());
    check(a.clone().abs().values(), |a, _| a.norm().into());
    check(a.angle().values(), |a, _| a.arg().into());
}

fn a_value_times_its_conjugate_is_real(site: &Site) {
    let z = site.vector(&site.uniform(3, 4096, 100.0));
    assert_equal(&(z.clone() * z.conj()).imag().values(), &[Complex64::ZERO; 4096]);
}

fn any_shapes_broadcast(site: &Site) {
    let mut rng = StdRng::seed_from_u64(4);
    for seed in 0..8 {
        let full = [0; 3].map(|_| rng.random_range(2..=3));
        let sides = [0; 3].map(|_| rng.random_range(0..3));
        let shapes = [0, 1]
            .map(|side| [0, 1, 2].map(|axis| if sides[axis] == side { 1 } else { full[axis] }));
        let count = |shape: [usize; 3]| shape.iter().product();
        let values =
            [0, 1].map(|side| small_integers(seed + 100 * side as u64, count(shapes[side])));
        let weights = small_integers(seed + 200, count(full));

        let mut products = Vec::new();
        let mut slopes = shapes.map(|shape| vec![Complex64::ZERO; count(shape)]);
        for (at, weight) in coordinates(full).zip(&weights) {
            let [i, j] = shapes.map(|shape| position(at, shape));
            products.push(values[0][i] * values[1][j]);
            slopes[0][i] += weight * values[1][j].conj();
            slopes[1][j] += weight * values[0][i].conj();
        }
        let [a, b] =
            [0, 1].map(|side| site.complex(&values[side], shapes[side]).autodiff().require_grad());
        let product = a.clone() * b.clone();
        assert_equal(&product.clone().values(), &products);
        assert_eq!(
            gradients(product, site.complex(&weights, full), [&a, &b]),
            slopes,
            "{shapes:?}"
        );
    }
}

/// CUDA pads rows of this length.
fn padded_rows_are_read_in_place(site: &Site) {
    let values = small_integers(5, 10 * 513);
    let z = site.complex(&values, [10, 513]);
    let squares: Vec<_> = values.iter().map(|z| z * z).collect();
    assert_equal(&(z.clone() * z.clone()).values(), &squares);
    assert_equal(&z.clone().reshape([513, 10]).values(), &values);
    let conjugates: Vec<_> = values.iter().map(Complex64::conj).collect();
    assert_equal(&z.conj().values(), &conjugates);
}

fn parts_that_are_not_adjacent(site: &Site) {
    let planes: Tensor<2> = site.real(&[1.0, 2.0, 3.0, 10.0, 20.0, 30.0], [2, 3]);
    let z = ComplexTensor::from_interleaved(planes.clone().transpose());
    assert_equal(&z.clone().conj().values(), &[c(1.0, -10.0), c(2.0, -20.0), c(3.0, -30.0)]);
    assert_equal(&z.select(0, site.ints(&[2], [1])).values(), &[c(3.0, 30.0)]);
    let flipped = ComplexTensor::from_interleaved(planes.transpose().flip([0, 1]));
    assert_equal(&(flipped + 1).values(), &[c(31.0, 3.0), c(21.0, 2.0), c(11.0, 1.0)]);
}

/// More terms than a loop has iterations on Mesa's software driver, or than half precision can count.
fn long_sums_of_gradients(site: &Site) {
    let weight = c(0.125, -0.0625);
    for shape in [[1, 1 << 18], [2, 69 << 10]] {
        let ones =
            ComplexTensor::<2>::ones([shape[0], 1], site.options()).autodiff().require_grad();
        let sum = ones.clone() + ComplexTensor::zeros(shape, site.options());
        let [found] = gradients(sum, ComplexTensor::full(shape, weight, site.options()), [&ones]);
        assert_equal(&found, &vec![weight * shape[1] as f64; shape[0]]);
    }
}
