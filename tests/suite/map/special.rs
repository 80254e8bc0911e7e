//! Zeros, infinities, NaN and ties, and the inputs that other libraries have got wrong.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};

use burn::tensor::DType;
use burn_argand::{ComplexTensor, NumericTensorExt, Order};
use num_complex::Complex64;

use crate::site::{INF, NAN, Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

type Z = ComplexTensor<1>;

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        conj_and_neg_flip_zeros,
        abs_of_infinities,
        angles_on_the_axes,
        sign_of_zero_and_infinity,
        rounding,
        rounding_in_every_binade,
        exp_follows_annex_g,
        division_by_zero_and_infinity,
        real_operands_are_not_promoted,
        remainder_is_floored,
        classes_and_equality,
        orders_with_ties_and_nan,
        gradients_at_zero_and_at_ties,
    );
    if !tests.site.is_half() {
        add!(tests, nothing_overflows_on_the_way, gradients_near_zero);
    }
}

/// Repeats each column to lengths that reach the vector path, and the tail of a block.
fn each_length<const N: usize>(rows: &[[Complex64; N]], check: impl Fn([Vec<Complex64>; N])) {
    for len in [260, 261] {
        check(core::array::from_fn(|at| {
            rows.iter().cycle().take(len).map(|row| row[at]).collect()
        }));
    }
}

/// Each row is an operand and the result, whose rounding is expected bit for bit.
#[track_caller]
pub fn unary<O: Values>(site: &Site, op: impl Fn(Z) -> O, rows: &[[Complex64; 2]]) {
    let rows: Vec<_> = rows.iter().map(|&[a, result]| [a, a, result]).collect();
    binary(site, |a, _| op(a), &rows);
}

#[track_caller]
pub fn binary<O: Values>(site: &Site, op: impl Fn(Z, Z) -> O, rows: &[[Complex64; 3]]) {
    each_length(rows, |[a, b, expected]| {
        let expected: Vec<_> = expected.into_iter().map(|z| site.round(z)).collect();
        assert_identical(&op(site.vector(&a), site.vector(&b)).values(), &expected);
    });
}

pub const fn real(x: f64) -> Complex64 {
    c(x, 0.0)
}

pub const YES: Complex64 = real(1.0);
pub const NO: Complex64 = real(0.0);

fn conj_and_neg_flip_zeros(site: &Site) {
    unary(
        site,
        Z::conj,
        &[[c(1.0, 0.0), c(1.0, -0.0)], [c(-0.0, -0.0), c(-0.0, 0.0)], [c(NAN, INF), c(NAN, -INF)]],
    );
    unary(site, Z::neg, &[[c(0.0, -0.0), c(-0.0, 0.0)], [c(INF, 2.0), c(-INF, -2.0)]]);
}

fn abs_of_infinities(site: &Site) {
    let rows = [
        (c(INF, NAN), INF),
        (c(NAN, -INF), INF),
        (c(NAN, 1.0), NAN),
        (c(-0.0, -0.0), 0.0),
        (c(-3.0, 4.0), 5.0),
    ];
    unary(site, Z::abs, &rows.map(|(z, modulus)| [z, real(modulus)]));
}

fn angles_on_the_axes(site: &Site) {
    let rows = [
        (c(0.0, 0.0), 0.0),
        (c(0.0, -0.0), -0.0),
        (c(-0.0, 0.0), PI),
        (c(-1.0, -0.0), -PI),
        (c(0.0, 2.0), FRAC_PI_2),
        (c(1.0, -INF), -FRAC_PI_2),
        (c(INF, INF), FRAC_PI_4),
        (c(-INF, 1.0), PI),
        (c(NAN, INF), NAN),
    ];
    unary(site, Z::angle, &rows.map(|(z, angle)| [z, real(angle)]));
    let rows = [(-2.0, PI), (-INF, PI), (-0.0, 0.0), (0.0, 0.0), (3.0, 0.0), (NAN, NAN)];
    unary(site, |z| z.real().angle(), &rows.map(|(x, angle)| [real(x), real(angle)]));
}

fn sign_of_zero_and_infinity(site: &Site) {
    unary(
        site,
        Z::sign,
        &[
            [NO, NO],
            [c(-INF, 5.0), c(-1.0, 0.0)],
            [c(0.0, -8.0), c(0.0, -1.0)],
            [c(NAN, 1.0), c(NAN, NAN)],
        ],
    );
    let diagonal = site.vector(&[c(INF, -INF)]).sign().values();
    site.assert_close(&diagonal, &[c(FRAC_1_SQRT_2, -FRAC_1_SQRT_2)], 2.0);
}

fn rounding(site: &Site) {
    let inputs = [c(0.5, -0.5), c(1.5, -2.5), c(-0.0, INF), c(NAN, 128.0)];
    let rows =
        |first, second| [[inputs[0], first], [inputs[1], second], [inputs[2]; 2], [inputs[3]; 2]];
    unary(site, Z::floor, &rows(c(0.0, -1.0), c(1.0, -3.0)));
    unary(site, Z::ceil, &rows(c(1.0, -0.0), c(2.0, -2.0)));
    unary(site, Z::trunc, &rows(c(0.0, -0.0), c(1.0, -2.0)));
    unary(site, Z::round, &rows(c(0.0, -0.0), c(2.0, -2.0)));
}

fn rounding_in_every_binade(site: &Site) {
    let offsets = [-0.5, -0.25, 0.0, 0.25, 0.5, 1.0, 1.5, -f64::EPSILON / 4.0];
    let powers = (-2..66).map(|power| 2f64.powi(power));
    let inputs = powers.flat_map(|power| offsets.map(|offset| power + offset));
    let inputs: Vec<_> = inputs.map(|x| site.round(c(x, -x))).collect();
    let check = |op: fn(Z) -> Z, exact: fn(f64) -> f64| {
        let expected: Vec<_> = inputs.iter().map(|z| c(exact(z.re), exact(z.im))).collect();
        assert_identical(&op(site.vector(&inputs)).values(), &expected);
    };
    check(Z::floor, f64::floor);
    check(Z::ceil, f64::ceil);
    check(Z::trunc, f64::trunc);
    check(Z::round, f64::round_ties_even);
}

fn exp_follows_annex_g(site: &Site) {
    let overflowing = if site.dtype == DType::F64 { 801.0 } else { 501.0 };
    unary(
        site,
        Z::exp,
        &[
            [c(0.0, 0.0), c(1.0, 0.0)],
            [c(-0.0, -0.0), c(1.0, -0.0)],
            [c(overflowing, 0.0), c(INF, 0.0)],
            [c(INF, -0.0), c(INF, -0.0)],
            [c(INF, 2.0), c(-INF, INF)],
            [c(-INF, 2.0), c(-0.0, 0.0)],
            [c(1.0, INF), c(NAN, NAN)],
            [c(INF, NAN), c(INF, NAN)],
            [c(NAN, 0.0), c(NAN, 0.0)],
            [c(NAN, 1.0), c(NAN, NAN)],
        ],
    );
    assert_equal(&site.vector(&[c(-INF, INF), c(-INF, NAN)]).exp().values(), &[NO; 2]);
}

fn division_by_zero_and_infinity(site: &Site) {
    binary(
        site,
        |a, b| a / b,
        &[
            [c(1.0, 0.0), c(INF, 0.0), NO],
            [c(1.0, -2.0), NO, c(INF, -INF)],
            [c(INF, 1.0), c(1.0, 1.0), c(INF, -INF)],
            [NO, NO, c(NAN, NAN)],
            [c(INF, 0.0), c(0.0, INF), c(NAN, NAN)],
            [c(NAN, 1.0), c(1.0, 1.0), c(NAN, NAN)],
        ],
    );
    unary(site, |z| z / INF, &[[c(1.0, 0.0), NO]]);
}

fn real_operands_are_not_promoted(site: &Site) {
    unary(site, |z| z + 1, &[[c(2.0, -0.0), c(3.0, -0.0)], [c(1.0, NAN), c(2.0, NAN)]]);
    unary(site, |z| 1 - z, &[[c(2.0, 0.0), c(-1.0, -0.0)]]);
    unary(site, |z| z * 2, &[[c(INF, 1.0), c(INF, 2.0)], [c(-0.0, 0.0), c(-0.0, 0.0)]]);
    unary(site, |z| z * 0.0, &[[c(INF, -1.0), c(NAN, -0.0)]]);
    unary(site, |z| z / 2.0, &[[c(INF, 1.0), c(INF, 0.5)]]);
    unary(site, |z| 4 / z, &[[c(2.0, 0.0), c(2.0, -0.0)]]);
    unary(site, |z| z.clone() - z, &[[c(INF, 1.0), c(NAN, 0.0)]]);
    binary(site, |a, b| b.real() * a, &[[c(INF, 1.0), real(2.0), c(INF, 2.0)]]);
}

fn remainder_is_floored(site: &Site) {
    binary(
        site,
        |a, b| a % b,
        &[
            [c(7.0, -7.0), c(3.0, 3.0), c(1.0, 2.0)],
            [c(7.0, -7.0), c(-3.0, -3.0), c(-2.0, -1.0)],
            [c(6.0, 6.0), c(3.0, -3.0), c(0.0, -0.0)],
            [c(7.5, -2.5), c(1.0, 0.0), c(0.5, -2.5)],
            [c(INF, 5.0), c(0.0, INF), c(INF, 5.0)],
            [c(INF, 1.0), c(2.0, NAN), c(NAN, NAN)],
        ],
    );
    unary(site, |z| z % 1.0, &[[c(2.25, 7.5), c(0.25, 7.5)]]);
}

fn classes_and_equality(site: &Site) {
    let inputs = [c(1.0, 2.0), c(NAN, 0.0), c(0.0, -INF), c(INF, NAN)];
    let rows = |results: [Complex64; 4]| [0, 1, 2, 3].map(|at| [inputs[at], results[at]]);
    unary(site, Z::is_nan, &rows([NO, YES, NO, YES]));
    unary(site, Z::is_inf, &rows([NO, NO, YES, YES]));
    unary(site, Z::is_finite, &rows([YES, NO, NO, NO]));
    unary(site, |z| z.clone().equal(z), &rows([YES, NO, YES, NO]));
    unary(site, |z| z.clone().not_equal(z), &rows([NO, YES, NO, YES]));
    binary(
        site,
        |a, b| a.equal(b),
        &[[c(0.0, -0.0), c(-0.0, 0.0), YES], [c(1.0, 2.0), c(1.0, 3.0), NO]],
    );
}

fn orders_with_ties_and_nan(site: &Site) {
    let (first_nan, second_nan, big) = (c(NAN, 1.0), c(2.0, NAN), c(INF, 0.0));
    for order in [Order::Magnitude, Order::Lexicographic] {
        let with_nan = [
            [first_nan, big, first_nan],
            [big, second_nan, second_nan],
            [first_nan, second_nan, first_nan],
        ];
        binary(site, |a, b| a.max_pair(b, order), &with_nan);
        binary(site, |a, b| a.min_pair(b, order), &with_nan);
        let rows = |tied| [[first_nan, NO, NO], [big, second_nan, NO], [big, big, tied]];
        binary(site, |a, b| a.greater(b, order), &rows(NO));
        binary(site, |a, b| a.lower(b, order), &rows(NO));
        binary(site, |a, b| a.greater_equal(b, order), &rows(YES));
        binary(site, |a, b| a.lower_equal(b, order), &rows(YES));
    }
    let tied =
        [[c(3.0, 4.0), c(-5.0, 0.0), c(-5.0, 0.0)], [c(-4.0, 3.0), c(3.0, 4.0), c(3.0, 4.0)]];
    binary(site, |a, b| a.max_pair(b, Order::Magnitude), &tied);
    binary(site, |a, b| a.min_pair(b, Order::Magnitude), &tied);
    let by_imaginary = [[c(1.0, 2.0), c(1.0, -3.0), YES], [c(1.0, 9.0), c(2.0, 0.0), NO]];
    binary(site, |a, b| a.greater(b, Order::Lexicographic), &by_imaginary);
}

fn nothing_overflows_on_the_way(site: &Site) {
    let close = |op: fn(Z, Z) -> Vec<Complex64>, rows: &[[Complex64; 3]]| {
        each_length(rows, |[a, b, expected]| {
            site.assert_close(&op(site.vector(&a), site.vector(&b)), &expected, 2.0);
        });
    };
    let (huge, tiny) = if site.dtype == DType::F64 { (1e300, 1e-300) } else { (1e30, 1e-36) };
    close(
        |a, b| (a / b).values(),
        &[
            [NO, real(tiny), NO],
            [YES, c(huge, huge), c(0.5 / huge, -0.5 / huge)],
            [c(tiny, tiny), c(tiny, -tiny), c(0.0, 1.0)],
        ],
    );
    close(|a, _| (1 / a).values(), &[[c(huge, huge), NO, c(0.5 / huge, -0.5 / huge)]]);
    close(
        |a, _| a.abs().values(),
        &[
            [c(1e20, 1e20), NO, real(1.414_213_562_373_095e20)],
            [c(2.5e-20, -3e-20), NO, real(3.905_124_837_953_327e-20)],
            [c(3.0 * huge, 4.0 * huge), NO, real(5.0 * huge)],
        ],
    );
    let rows = [huge, tiny].map(|size| [c(size, 2.0 * size), c(2.0 * size, 0.0), YES]);
    binary(site, |a, b| a.greater(b, Order::Magnitude), &rows);
}

/// The gradient at each of `inputs` of the sum of a real function.
fn slopes(
    site: &Site,
    op: fn(Z) -> burn::tensor::Tensor<1>,
    inputs: &[Complex64],
) -> Vec<Complex64> {
    let z = site.vector(inputs).autodiff().require_grad();
    z.grad(&op(z.clone()).backward()).unwrap().values()
}

fn gradients_at_zero_and_at_ties(site: &Site) {
    for op in [Z::abs, Z::angle, |z: Z| z.sign().real()] {
        assert_equal(&slopes(site, op, &[NO; 3]), &[NO; 3]);
    }
    let [a, b] = [c(3.0, 4.0), c(5.0, 0.0)].map(|z| site.vector(&[z]).autodiff().require_grad());
    let chosen = a.clone().max_pair(b.clone(), Order::Magnitude);
    assert_eq!(gradients(chosen, site.vector(&[c(1.0, 2.0)]), [&a, &b]), [[NO], [c(1.0, 2.0)]]);
}

fn gradients_near_zero(site: &Site) {
    assert_equal(&slopes(site, Z::abs, &[real(-1.0568e-23); 5]), &[real(-1.0); 5]);
    // (-im + re i) / |z|^2, which is -7.5579e12 + 4.2962e12i.
    let z = site.round(c(5.6843e-14, 1e-13));
    let expected = c(-z.im, z.re) / z.norm_sqr();
    site.assert_close(&slopes(site, Z::angle, &[z; 5]), &[expected; 5], 4.0);
}
