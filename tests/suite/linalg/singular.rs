//! Systems that are singular, nearly so, or badly scaled.

use burn::tensor::DType;
use burn_argand::linalg::{Cholesky, Lu, Triangle};
use burn_argand::{ComplexTensor, Error, linalg};
use num_complex::Complex64;

use super::matrix::{Matrix, upload};
use crate::matmul::whole;
use crate::site::{INF, NAN, Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    if !tests.site.is_half() {
        add!(tests, pivots_at_any_scale, a_singular_matrix_spoils_only_its_own_result);
        add!(tests, small_pivots_are_not_zero, the_condition_number_decides);
        for side in [2, 20, 200] {
            tests.add(&format!("linalg::singular::rows_at_both_ends_{side}"), move |site| {
                rows_at_both_ends(site, side)
            });
            tests.add(&format!("linalg::singular::a_bad_matrix_is_named_{side}"), move |site| {
                a_bad_matrix_is_named(site, side)
            });
        }
    }
    if is_single {
        add!(tests, repeated_lines_are_singular);
    }
}

/// Without pivoting the first element would divide, and squared moduli would leave the range.
fn pivots_at_any_scale(site: &Site) {
    let most = if site.dtype == DType::F64 { 900 } else { 90 };
    for scale in [0, most, -most].map(|exponent| 2f64.powi(exponent)) {
        let a = [c(2f64.powi(-30), 0.0), c(0.0, 1.0), c(1.0, 1.0), c(1.0, 0.0)].map(|z| z * scale);
        let b = [c(0.0, 1.0), c(2.0, 1.0)].map(|z| z * scale);
        let x =
            linalg::try_solve(site.complex(&a, [2, 2]), site.vector(&b)).expect("it is regular");
        let [a, b] = [a.map(|z| z / scale).to_vec(), b.map(|z| z / scale).to_vec()];
        let determinant = a[0] * a[3] - a[1] * a[2];
        let cramer =
            [b[0] * a[3] - a[1] * b[1], a[0] * b[1] - b[0] * a[2]].map(|z| z / determinant);
        site.assert_close(&x.values(), &cramer, 4.0);
    }
}

fn a_singular_matrix_spoils_only_its_own_result(site: &Site) {
    let regular = [c(0.0, 0.0), c(0.0, 2.0), c(4.0, 0.0), c(0.0, 0.0)];
    let inverse = [c(0.0, 0.0), c(0.25, 0.0), c(0.0, -0.5), c(0.0, 0.0)];
    let proportional = [c(1.0, 1.0), c(2.0, 0.0), c(4.0, 4.0), c(8.0, 0.0)];
    for singular in
        [[Complex64::ZERO; 4], proportional, [c(NAN, 0.0), regular[1], regular[2], regular[3]]]
    {
        let mut all = [regular; 6];
        all[5] = singular;
        let a = site.complex(all.as_flattened(), [2, 3, 2, 2]);
        let found = linalg::inverse(a.clone()).values();
        assert_equal(&found[..20], [inverse; 5].as_flattened());
        assert!(found[20..].iter().all(|z| !z.is_finite()), "{found:?}");

        for sides in [0, 3] {
            let b = ComplexTensor::<4>::ones([1, 1, 2, sides], site.options());
            let found = linalg::try_solve(a.clone(), b).map(drop);
            assert!(
                matches!(&found, Err(Error::Singular { index, .. }) if index == &[1, 2]),
                "{found:?}"
            );
        }
        let error = linalg::try_inverse(a).map(drop).expect_err("one is singular");
        assert!(matches!(&error, Error::Singular { index, .. } if index == &[1, 2]), "{error}");
        assert!(
            error.to_string().contains("inverse: the matrix at [1, 2] of the batch is singular")
        );
    }
    let spoilt = site.complex(&[c(NAN, 0.0); 4], [2, 2]);
    assert!(
        linalg::try_solve(site.complex(&regular, [2, 2]), spoilt).is_ok(),
        "the matrix is not to blame"
    );
}

fn repeated_lines_are_singular(site: &Site) {
    let (batch, n) = (200, 8);
    let mut values = site.uniform(3, batch * n * n, 1.0);
    for (at, matrix) in values.chunks_mut(n * n).enumerate() {
        let (from, to) = (at % n, (at + 1 + at / n % (n - 1)) % n);
        matrix.copy_within(from * n..(from + 1) * n, to * n);
    }
    let b = site.complex(&whole(4, n), [1, n]);
    for a in values.chunks(n * n).map(|matrix| site.complex(matrix, [1, n, n])) {
        for a in [a.clone(), a.transpose()] {
            let found = linalg::try_solve(a, b.clone()).map(drop);
            assert!(matches!(found, Err(Error::Singular { .. })), "{found:?}");
        }
    }
}

/// The first is the covariance of one source at two microphones, with a little noise.
fn small_pivots_are_not_zero(site: &Site) {
    let (zero, one, i, noise) =
        (Complex64::ZERO, Complex64::ONE, Complex64::I, 4.0 * site.epsilon());
    let a = site.complex(&[one, i, -i, one + noise], [2, 2]);
    assert_equal(&linalg::solve(a, site.vector(&[zero, noise.into()])).values(), &[-i, one]);

    let large = if site.dtype == DType::F64 { 1e200 } else { 1e20 };
    let a = site.complex(&[one / large, one * large, zero, one], [2, 2]);
    let x = linalg::try_solve(a, site.vector(&[one, zero])).expect("it is only badly scaled");
    site.assert_close(&x.values(), &[one * large, zero], 2.0);
}

/// The condition number of `[[1, 1], [1, 1 + d]]` in the 1-norm is `(2 + d)^2 / d`.
fn the_condition_number_decides(site: &Site) {
    let near = |epsilons: f64, scale: f64| {
        let entries = [scale, 1.0, scale, 1.0 + epsilons * site.epsilon()];
        linalg::try_inverse(site.complex(&entries.map(Complex64::from), [2, 2])).map(drop)
    };
    for scale in [1.0, 2f64.powi(-60)] {
        assert_eq!(near(4.0, scale), Ok(()));
        assert!(matches!(near(1.0, scale), Err(Error::Singular { .. })));
    }
    let counting: Vec<_> = (1..=9).map(|entry| c(entry.into(), 0.0)).collect();
    let found = linalg::try_solve(site.complex(&counting, [3, 3]), site.vector(&counting[..3]));
    assert!(matches!(found, Err(Error::Singular { .. })), "{found:?}");
}

/// The multipliers between these rows underflow, unless the rows are scaled first.
fn rows_at_both_ends(site: &Site, side: usize) {
    let most = if site.dtype == DType::F64 { 900 } else { 100 };
    let scale = |row: usize| 2f64.powi(if row.is_multiple_of(2) { most } else { -most });
    let unitary = Matrix::with_spectrum(1, [side; 2], |_| 1.0).rounded(site);
    let (a, x) = (unitary.map(|row, _, z| z * scale(row)), Matrix::random(site, 2, [side, 1]));
    let lu = Lu::try_new(upload(site, [&a])).expect("it is only badly scaled");
    let bound = super::lu_bound(side) * site.epsilon();
    let [found] = Matrix::all(lu.solve(upload(site, [&(&a * &x)]))).try_into().unwrap();
    assert!((&found - &x).norm() <= bound * x.norm());

    let [y] = Matrix::all(lu.solve_adjoint(upload(site, [&(&unitary.adjoint() * &x)])))
        .try_into()
        .unwrap();
    assert!((&y.map(|row, _, z| z * scale(row)) - &x).norm() <= bound * x.norm());
    let log_abs = linalg::slogdet(upload(site, [&a])).1.values()[0].re;
    assert!(
        log_abs.abs() <= bound * side as f64,
        "the modulus of the determinant is one, not e^{log_abs}"
    );
}

/// The second of three matrices has a zero pivot, or an element that is not finite.
fn a_bad_matrix_is_named(site: &Site, side: usize) {
    let good = Matrix::identity(side).map(|_, _, z| z * 4.0);
    let b = ComplexTensor::<3>::ones([1, side, 1], site.options());
    let (middle, last) = (side / 2, side - 1);
    for (place, value) in
        [((middle, middle), 0.0), ((last, last), NAN), ((last, 0), NAN), ((last, 0), INF)]
    {
        let bad = good.map(|row, column, z| if (row, column) == place { value.into() } else { z });
        let a = upload(site, [&good, &bad, &good]);
        let spoils_one = |name: &str, result: ComplexTensor<3>| {
            let [first, bad, third] = Matrix::all(result).try_into().unwrap();
            assert!(first.norm().is_finite() && first == third, "{name} spoilt a neighbour");
            assert!(!bad.norm().is_finite(), "{name} hid {value} at {place:?}");
        };
        spoils_one("solve", linalg::solve(a.clone(), b.clone()));
        spoils_one(
            "solve_triangular",
            linalg::solve_triangular(a.clone(), b.clone(), Triangle::Lower),
        );
        spoils_one("cholesky", linalg::cholesky(a.clone(), false));
        spoils_one("Cholesky::solve", Cholesky::new(a.clone()).solve(b.clone()));
        if value != 0.0 {
            spoils_one("qr", linalg::qr(a.clone(), true).1);
            spoils_one("expm", linalg::expm(a.clone()));
            spoils_one("slogdet", ComplexTensor::from_real(linalg::slogdet(a.clone()).1));
        }

        let triangular = linalg::try_solve_triangular(a.clone(), b.clone(), Triangle::Lower);
        for found in [Lu::try_new(a.clone()).map(drop), triangular.map(drop)] {
            assert!(
                matches!(&found, Err(Error::Singular { index, .. }) if index == &[1]),
                "{found:?}"
            );
        }
        for found in
            [Cholesky::try_new(a.clone()).map(drop), linalg::try_cholesky(a, true).map(drop)]
        {
            assert!(
                matches!(&found, Err(Error::NotPositiveDefinite { index, .. }) if index == &[1]),
                "{found:?}"
            );
        }
    }
}
