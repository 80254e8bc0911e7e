//! Inputs that other libraries have got wrong, whose results are known exactly.

use core::f64::consts::FRAC_PI_2;

use burn_argand::{Error, linalg};
use num_complex::Complex64;

use super::cases::{I, L, O, assert_about, leaf};
use super::matrix::{Matrix, upload};
use crate::site::{INF, Site, Values, assert_equal, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if !tests.site.is_half() {
        add!(tests, zero_pivots, a_complex_root_hides_no_failure, an_imaginary_diagonal_is_ignored);
        add!(tests, determinants, cofactors_of_singular_matrices, gradient_through_a_phase);
        add!(tests, gradients_of_qr, a_quarter_turn, a_tie_keeps_the_first_row);
    }
}

fn zero_pivots(site: &Site) {
    let (q, r) = linalg::qr(site.complex(&[O, L, I, O], [2, 2]), true);
    assert_equal(&r.values(), &[L, O, O, L]);
    assert_equal(&q.values(), &[O, L, I, O]);
    for side in [2, 20, 200] {
        let (one, corner) = (
            Matrix::identity(side),
            Matrix::from_fn([side; 2], |row, column| if column == row + 1 { I } else { O }),
        );
        let (p, l, u) = linalg::lu(upload(site, [&corner]));
        assert!(
            [p, l, u].map(|factor| Matrix::all(factor).remove(0))
                == [one.clone(), one.clone(), corner.clone()]
        );
        let (q, r) = linalg::qr(upload(site, [&corner]), true);
        assert!([q, r].map(|factor| Matrix::all(factor).remove(0)) == [one, corner]);
    }
}

/// Every candidate for a pivot of Sylvester's Hadamard matrix is zero or tied, and its factors are exact.
fn a_tie_keeps_the_first_row(site: &Site) {
    for side in [4, 8, 16] {
        let hadamard = |turns: usize| {
            Matrix::from_fn([side; 2], |row, column| {
                I.powu(2 * (row & column).count_ones() + (row * turns / 3) as u32)
            })
        };
        let all: Vec<_> = (0..37).map(hadamard).collect();
        let (p, l, u) = linalg::lu(upload(site, &all));
        assert!(Matrix::all(p).iter().all(|p| *p == Matrix::identity(side)));
        for ((a, l), u) in all.iter().zip(Matrix::all(l)).zip(Matrix::all(u)) {
            assert_eq!(a.distance(&[&l, &u]), 0.0);
        }
    }
}

fn a_complex_root_hides_no_failure(site: &Site) {
    let a = site.complex(&[L, 2.0 * I, -2.0 * I, L], [2, 2]);
    assert!(linalg::cholesky(a.clone(), false).values()[3].is_nan());
    let error = linalg::try_cholesky(a, false).map(drop).expect_err("it is indefinite");
    assert!(matches!(error, Error::NotPositiveDefinite { .. }), "{error}");
    assert!(
        error
            .to_string()
            .contains("cholesky: the matrix at [] of the batch is not positive definite")
    );
}

fn an_imaginary_diagonal_is_ignored(site: &Site) {
    let a = site.complex(&[c(4.0, 1.0), 2.0 * I, -2.0 * I, 2.0 * L], [2, 2]);
    assert_equal(&linalg::cholesky(a, false).values(), &[2.0 * L, O, -I, L]);
}

/// A cycle of rows has the sign of its length less one. The partial products here leave the range.
fn determinants(site: &Site) {
    for side in [4, 20, 21, 200] {
        let size = |row: usize| {
            if row < side / 2 {
                2f64.powi(100)
            } else if row < side / 2 * 2 {
                2f64.powi(-100)
            } else {
                1.0
            }
        };
        let cycle =
            Matrix::from_fn(
                [side; 2],
                |row, column| if column == (row + 1) % side { I * size(row) } else { O },
            );
        let singular = cycle.map(|row, _, z| if row == 1 { O } else { z });
        let a = upload(
            site,
            [&cycle, &singular, &Matrix::identity(side).map(|_, _, z| z * 2f64.powi(40))],
        );
        let sign = -(-I).powi(side as i32 % 4);
        let found = linalg::det(a.clone());
        assert_eq!(found.dims(), [3, 1, 1]);
        assert_equal(&found.values(), &[sign, O, site.round(2f64.powi(40 * side as i32).into())]);
        let (phase, log_abs) = linalg::slogdet(a);
        assert_equal(&phase.values(), &[sign, O, L]);
        let log_abs = log_abs.values();
        assert_equal(&log_abs[..2], &[O, c(-INF, 0.0)]);
        site.assert_close(&log_abs[2..], &[c(40.0 * side as f64 * 2f64.ln(), 0.0)], 2.0);
    }
}

/// The gradient of the real part of a determinant is the conjugate of the cofactors.
fn cofactors_of_singular_matrices(site: &Site) {
    let gradient = |values: &[Complex64], side| {
        let a = leaf(site, values, [side; 2]);
        let [found] = gradients(linalg::det(a.clone()), site.complex(&[L], [1, 1]), [&a]);
        found
    };
    assert_about(site, &gradient(&[L, I, 2.0 * L, 2.0 * I], 2), &[-2.0 * I, -2.0 * L, I, L]);
    assert_equal(&gradient(&[O; 4], 2), &[O; 4]);
    // Its determinant underflows, but its cofactors do not.
    let tiny = site.smallest_normal().sqrt() / 2f64.powi(20);
    assert_about(site, &gradient(&[I * tiny, O, O, L * tiny], 2), &[L * tiny, O, O, -I * tiny]);

    // Every pivot of this shift is zero, and one cofactor is not. With a gap, or with rank one, all
    // are.
    let side = 20;
    let shift =
        Matrix::from_fn([side; 2], |row, column| if column == row + 1 { 2.0 * L } else { O });
    let cofactors = shift
        .map(|row, column, _| if (row, column) == (side - 1, 0) { -L * 2f64.powi(19) } else { O });
    assert_about(site, &gradient(&shift.values, side), &cofactors.values);
    for deficient in [shift.map(|row, _, z| if row == 7 { O } else { z }), shift.map(|_, _, _| I)] {
        assert_equal(&gradient(&deficient.values, side), &[O; 400]);
    }
}

fn gradient_through_a_phase(site: &Site) {
    let a = leaf(site, &[2.0 * L], [1, 1]);
    let [found] = gradients(linalg::slogdet(a.clone()).0, site.complex(&[I], [1, 1]), [&a]);
    assert_about(site, &found, &[0.5 * I]);
}

fn gradients_of_qr(site: &Site) {
    let a = leaf(site, &[L, O, O, L], [2, 2]);
    let [found] =
        gradients(linalg::qr(a.clone(), true).0, site.complex(&[O, O, I, O], [2, 2]), [&a]);
    assert_about(site, &found, &[O, O, I, O]);
    let a = leaf(site, &[I, 2.0 * L], [1, 2]);
    let [found] = gradients(linalg::qr(a.clone(), true).1, site.complex(&[O, L], [1, 2]), [&a]);
    assert_about(site, &found, &[2.0 * L, I]);
}

fn a_quarter_turn(site: &Site) {
    let a = site.complex(&[O, I * FRAC_PI_2, I * FRAC_PI_2, O], [2, 2]);
    assert_about(site, &linalg::expm(a).values(), &[O, I, I, O]);
}
