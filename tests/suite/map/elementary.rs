//! The elementary functions at special values, on their cuts, and where a result is exact.
//!
//! The rows follow C99 Annex G. accuracy.rs extends them to the other quadrants by symmetry.

use core::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

use burn::tensor::{DType, Int, Tensor};
use burn_argand::ComplexTensor;

use crate::map::special::{binary, real, unary};
use crate::site::{INF, NAN, Site, Values, assert_each, assert_equal, c};
use crate::{Tests, add};

type Z = ComplexTensor<1>;

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        products_of_infinities,
        roots,
        exponentials,
        logarithms,
        hyperbolic,
        inverses,
        powers,
        integer_exponents,
        scalar_exponents,
    );
    if !tests.site.is_half() {
        add!(tests, tiny_inputs_keep_their_digits);
    }
}

/// Each row is the parts of an operand, and then those of the result.
#[track_caller]
fn rows<O: Values>(site: &Site, op: impl Fn(Z) -> O, rows: &[[f64; 4]]) {
    let rows: Vec<_> = rows.iter().map(|&[x, y, re, im]| [c(x, y), c(re, im)]).collect();
    // An operand that is still held takes the kernel that the other tests have compiled.
    unary(site, |z| op(z.clone()).values(), &rows);
}

fn products_of_infinities(site: &Site) {
    binary(
        site,
        |a, b| a * b,
        &[
            [c(INF, NAN), c(2.0, -3.0), c(INF, -INF)],
            [c(INF, INF), c(0.0, 1.0), c(-INF, INF)],
            [c(NAN, 1.0), c(0.0, INF), c(-INF, NAN)],
            [c(INF, 0.0), c(0.0, 0.0), c(NAN, NAN)],
            [c(NAN, 1.0), c(1.0, 1.0), c(NAN, NAN)],
        ],
    );
    rows(site, Z::square, &[[INF, NAN, INF, NAN], [INF, INF, NAN, INF], [1.0, -1.0, 0.0, -2.0]]);
    rows(
        site,
        Z::abs_square,
        &[[NAN, INF, INF, 0.0], [NAN, 1.0, NAN, 0.0], [3.0, -4.0, 25.0, 0.0]],
    );
    rows(site, Z::recip, &[[0.0, 0.0, INF, NAN], [INF, 1.0, 0.0, -0.0], [0.0, 2.0, 0.0, -0.5]]);
}

fn roots(site: &Site) {
    rows(
        site,
        Z::sqrt,
        &[
            [-1.0, -0.0, 0.0, -1.0],
            [-4.0, 0.0, 0.0, 2.0],
            [3.0, 4.0, 2.0, 1.0],
            [-0.0, 0.0, 0.0, 0.0],
            [NAN, INF, INF, INF],
            [-INF, INF, INF, INF],
            [-INF, 1.0, 0.0, INF],
            [INF, 1.0, INF, 0.0],
            [INF, NAN, INF, NAN],
            [1.0, NAN, NAN, NAN],
            [NAN, 0.0, NAN, NAN],
        ],
    );
    rows(
        site,
        Z::rsqrt,
        &[
            [-4.0, 0.0, 0.0, -0.5],
            [4.0, 0.0, 0.5, -0.0],
            [0.0, 0.0, INF, -0.0],
            [-INF, 1.0, 0.0, -0.0],
            [NAN, INF, 0.0, -0.0],
            [NAN, 1.0, NAN, NAN],
        ],
    );
}

fn exponentials(site: &Site) {
    rows(
        site,
        Z::exp2,
        &[
            [10.0, 0.0, 1024.0, 0.0],
            [2000.0, 0.0, INF, 0.0],
            [INF, 3.0, -INF, INF],
            [-INF, 3.0, -0.0, 0.0],
            [1.0, INF, NAN, NAN],
            [NAN, 0.0, NAN, 0.0],
        ],
    );
    rows(
        site,
        Z::expm1,
        &[
            [0.0, 0.0, 0.0, 0.0],
            [-INF, 2.0, -1.0, 0.0],
            [-INF, INF, -1.0, 0.0],
            [INF, 0.0, INF, 0.0],
            [0.5, INF, NAN, NAN],
            [NAN, 0.0, NAN, 0.0],
        ],
    );
    rows(
        site,
        Z::sigmoid,
        &[
            [0.0, 0.0, 0.5, 0.0],
            [1000.0, 0.0, 1.0, 0.0],
            [-1000.0, 0.0, 0.0, 0.0],
            [INF, INF, 1.0, 0.0],
            [1.0, INF, NAN, NAN],
            [NAN, 0.0, NAN, 0.0],
        ],
    );
    rows(site, |z| Z::from_phase(z.imag()), &[[0.0, -0.0, 1.0, -0.0], [0.0, INF, NAN, NAN]]);
    rows(
        site,
        |z| Z::from_polar(z.clone().real(), z.imag()),
        &[[INF, 0.0, INF, 0.0], [0.0, INF, 0.0, 0.0], [-INF, 2.0, INF, -INF], [NAN, 1.0, NAN, NAN]],
    );
}

fn logarithms(site: &Site) {
    rows(
        site,
        Z::log,
        &[
            [1.0, 0.0, 0.0, 0.0],
            [-1.0, -0.0, 0.0, -PI],
            [-0.0, 0.0, -INF, PI],
            [0.0, 0.0, -INF, 0.0],
            [1.0, INF, INF, FRAC_PI_2],
            [-INF, INF, INF, 3.0 * FRAC_PI_4],
            [NAN, INF, INF, NAN],
            [1.0, NAN, NAN, NAN],
        ],
    );
    rows(site, Z::log2, &[[1024.0, 0.0, 10.0, 0.0], [0.0, 0.0, -INF, 0.0], [INF, NAN, INF, NAN]]);
    rows(site, Z::log10, &[[100.0, 0.0, 2.0, 0.0], [0.0, 0.0, -INF, 0.0], [INF, 1.0, INF, 0.0]]);
    rows(
        site,
        Z::log1p,
        &[
            [0.0, -0.0, 0.0, -0.0],
            [-1.0, 0.0, -INF, 0.0],
            [-3.0, -0.0, LN_2, -PI],
            [-INF, 1.0, INF, PI],
            [NAN, 0.0, NAN, NAN],
        ],
    );
}

fn hyperbolic(site: &Site) {
    rows(
        site,
        Z::sinh,
        &[
            [0.0, 0.0, 0.0, 0.0],
            [0.0, INF, 0.0, NAN],
            [1.0, INF, NAN, NAN],
            [1000.0, 0.0, INF, 0.0],
            [INF, 2.0, -INF, INF],
            [INF, NAN, INF, NAN],
            [NAN, 0.0, NAN, 0.0],
        ],
    );
    rows(
        site,
        Z::cosh,
        &[
            [0.0, 0.0, 1.0, 0.0],
            [0.0, INF, NAN, 0.0],
            [INF, 0.0, INF, 0.0],
            [INF, INF, INF, NAN],
            [NAN, 0.0, NAN, 0.0],
            [NAN, 1.0, NAN, NAN],
        ],
    );
    rows(
        site,
        Z::tanh,
        &[
            [0.0, 0.0, 0.0, 0.0],
            [1000.0, 0.0, 1.0, 0.0],
            [INF, 2.0, 1.0, -0.0],
            [INF, INF, 1.0, 0.0],
            [1.0, INF, NAN, NAN],
            [NAN, 0.0, NAN, 0.0],
        ],
    );
    rows(site, Z::sin, &[[0.0, INF, 0.0, INF], [INF, 0.0, NAN, 0.0]]);
    rows(site, Z::cos, &[[0.0, 0.0, 1.0, -0.0], [0.0, INF, INF, -0.0]]);
    rows(site, Z::tan, &[[0.0, 1000.0, 0.0, 1.0], [2.0, INF, -0.0, 1.0]]);
}

fn inverses(site: &Site) {
    rows(
        site,
        Z::acos,
        &[
            [0.0, 0.0, FRAC_PI_2, -0.0],
            [1.0, 0.0, 0.0, -0.0],
            [-1.0, 0.0, PI, -0.0],
            [0.0, NAN, FRAC_PI_2, NAN],
            [1.0, INF, FRAC_PI_2, -INF],
            [-INF, 1.0, PI, -INF],
            [-INF, INF, 3.0 * FRAC_PI_4, -INF],
            [NAN, INF, NAN, -INF],
            [1.0, NAN, NAN, NAN],
        ],
    );
    rows(
        site,
        Z::acosh,
        &[[-1.0, -0.0, 0.0, -PI], [INF, INF, INF, FRAC_PI_4], [INF, NAN, INF, NAN]],
    );
    rows(site, Z::asin, &[[1.0, 0.0, FRAC_PI_2, 0.0], [0.0, NAN, 0.0, NAN], [1.0, INF, 0.0, INF]]);
    rows(site, Z::asinh, &[[0.0, 1.0, 0.0, FRAC_PI_2], [NAN, 0.0, NAN, 0.0], [INF, 1.0, INF, 0.0]]);
    rows(
        site,
        Z::atanh,
        &[
            [0.0, 0.0, 0.0, 0.0],
            [1.0, 0.0, INF, 0.0],
            [0.0, NAN, 0.0, NAN],
            [INF, 1.0, 0.0, FRAC_PI_2],
            [INF, NAN, 0.0, NAN],
            [NAN, INF, 0.0, FRAC_PI_2],
            [1.0, NAN, NAN, NAN],
        ],
    );
    rows(site, Z::atan, &[[0.0, 1.0, 0.0, INF], [1.0, 0.0, FRAC_PI_4, 0.0]]);
}

fn powers(site: &Site) {
    let (zero, one) = (real(0.0), real(1.0));
    let with_real_exponents = [
        [zero, zero, one],
        [zero, real(2.0), zero],
        [zero, real(-1.0), real(INF)],
        [c(NAN, INF), zero, one],
        [one, real(NAN), one],
        [real(2.0), real(10.0), real(1024.0)],
        [real(-4.0), real(0.5), c(0.0, 2.0)],
        [c(-4.0, -0.0), real(0.5), c(0.0, -2.0)],
        [c(0.0, 1.0), real(2.0), real(-1.0)],
        [real(-2.0), real(2048.0), real(INF)],
        [real(0.5), real(INF), zero],
        [real(INF), real(-2.0), zero],
        [c(NAN, 1.0), one, c(NAN, NAN)],
    ];
    binary(site, |z, x| z.clone().powf(x.real()).values(), &with_real_exponents);
    let others = [[zero, c(1.0, 1.0), zero], [zero, c(0.0, 1.0), c(NAN, NAN)]];
    binary(
        site,
        |z, w| z.clone().powc(w.clone()).values(),
        &[&with_real_exponents[..], &others].concat(),
    );
    rows(site, |z| z.exp_base(0), &[[0.0, 0.0, 1.0, 0.0], [2.0, 0.0, 0.0, 0.0]]);
    rows(site, |z| z.exp_base(-1), &[[0.5, 0.0, 0.0, 1.0], [3.0, 0.0, -1.0, 0.0]]);
}

/// Half precision cannot hold the last exponent, and it broadcasts.
fn integer_exponents(site: &Site) {
    let z = site.complex(&[c(0.0, 1.0), c(-1.0, 0.0)], [2, 1]);
    for dtype in [DType::I32, DType::I64] {
        if site.device.supports_dtype(dtype) {
            let exponents =
                Tensor::<2, Int>::from_data([[0, -1, 2, 100_003]], (&site.device, dtype));
            let (one, i) = (real(1.0), c(0.0, 1.0));
            assert_equal(
                &z.clone().powi(exponents).values(),
                &[one, -i, -one, -i, one, -one, one, -one],
            );
        }
    }
}

fn scalar_exponents(site: &Site) {
    let z = || site.vector(&[c(0.0, 2.0); 2]);
    for (exponent, power) in [
        (0.0, c(1.0, 0.0)),
        (1.0, c(0.0, 2.0)),
        (2.0, c(-4.0, 0.0)),
        (7.0, c(0.0, -128.0)),
        (-1.0, c(0.0, -0.5)),
        (-6.0, c(-0.015625, 0.0)),
        (0.5, c(1.0, 1.0)),
        (-0.5, c(0.5, -0.5)),
    ] {
        assert_equal(&z().powc_scalar(c(exponent, 0.0)).values(), &[power; 2]);
    }
    assert_equal(&(z() / 2).powi_scalar(1003).values(), &[c(0.0, -1.0); 2]);
    let special = site.vector(&[c(0.0, 0.0), c(INF, 0.0), c(NAN, 0.0), c(-2.0, 0.0)]);
    let power = |n: i32| special.clone().powi_scalar(n).values();
    assert_equal(&power(0), &[real(1.0); 4]);
    assert_equal(&power(7), &[real(0.0), real(INF), c(NAN, NAN), real(-128.0)]);
    assert_equal(&power(-6), &[real(INF), real(0.0), c(NAN, NAN), real(0.015625)]);
}

fn tiny_inputs_keep_their_digits(site: &Site) {
    rows(site, Z::log1p, &[[1e-18, 1e-18, 1e-18, 1e-18]]);
    rows(site, Z::expm1, &[[1e-18, 1e-18, 1e-18, 1e-18]]);
    if site.dtype == DType::F64 {
        // Half of 2^-1074 is 2^-1075, whose square root this is.
        let root = core::f64::consts::SQRT_2 * 2f64.powi(-538);
        let found = site.vector(&[c(0.0, 5e-324); 261]).sqrt().values();
        assert_each(&found, &[c(root, root); 261], |_, z| (z / root - c(1.0, 1.0)).norm() < 4e-16);
    }
}
