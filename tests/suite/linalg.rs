//! Linear systems of every size, by their residuals, and singular ones.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, Error, linalg};
use num_complex::Complex64;

use crate::matmul::{defined, norm, whole};
use crate::site::{NAN, Site, Values, assert_equal, c};
use crate::{Tests, add};

/// The bound on a residual, in epsilons of the product of the norms of matrix and solution.
const RESIDUAL: f64 = 2.0;

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    for (unknowns, sides) in
        [(8, 1), (32, 33), (1, 1), (2, 5), (3, 1), (5, 3), (13, 1), (16, 16), (17, 2), (32, 1)]
    {
        let repeats = !(unknowns == 8 || (is_single && sides == 33));
        let name = format!("linalg::{unknowns}_unknowns_{sides}_sides");
        tests.add_thorough(repeats, &name, move |site| solves(site, unknowns, sides));
    }
    if !tests.site.is_half() {
        add!(tests, pivots_at_any_scale, a_singular_matrix_spoils_only_its_own_result);
        add!(tests, small_pivots_are_not_zero, the_condition_number_decides);
    }
    if is_single {
        add!(tests, repeated_lines_are_singular, empty_systems_have_empty_solutions);
    }
}

fn solves(site: &Site, n: usize, sides: usize) {
    let batch = 37;
    let (a, b) = (site.uniform(1, batch * n * n, 1.0), site.uniform(2, batch * n * sides, 1.0));
    let x = linalg::solve(site.complex(&a, [batch, n, n]), site.complex(&b, [batch, n, sides]))
        .values();
    for ((a, x), b) in a.chunks(n * n).zip(x.chunks(n * sides)).zip(b.chunks(n * sides)) {
        let residual = norm(defined(a, x, [1, n, n, sides]).iter().zip(b).map(|(ax, b)| ax - b));
        let epsilons =
            residual / (norm(a.iter().copied()) * norm(x.iter().copied()) * site.epsilon());
        assert!(epsilons <= RESIDUAL, "the residual is {epsilons} epsilons");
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
    let proportional = [c(1.0, 1.0), c(2.0, 0.0), c(3.0, 3.0), c(6.0, 0.0)];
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

fn empty_systems_have_empty_solutions(site: &Site) {
    for [batch, n, sides] in [[0, 2, 1], [3, 0, 2], [1, 1, 0]] {
        let ones = |shape| ComplexTensor::<3>::ones(shape, site.options());
        let x = linalg::try_solve(ones([batch, n, n]), ones([batch, n, sides]))
            .expect("none is singular");
        assert_eq!(x.dims(), [batch, n, sides]);
    }
    assert_eq!(
        linalg::inverse(ComplexTensor::<3>::ones([2, 0, 0], site.options())).dims(),
        [2, 0, 0]
    );
}
