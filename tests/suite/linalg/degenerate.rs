//! Eigenvalues and singular values that other libraries have got wrong: repeated, zero or not finite ones,
//! and their gradients.

use core::f64::consts::{FRAC_1_SQRT_2, PI};

use burn::tensor::DType;
use burn_argand::linalg::{self, MatrixNorm, SvdOptions};
use burn_argand::{ComplexTensor, Error};
use num_complex::Complex64;

use super::bound;
use super::cases::{I, L, O, assert_about, assert_within, leaf};
use super::decompositions::{assert_phases, hermitian, rows_of, scaled, svd};
use super::matrix::{Matrix, upload};
use crate::Tests;
use crate::site::{INF, NAN, Site, Values, assert_equal, assert_near, gradients};

type Z = ComplexTensor<3>;

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    let all = [
        ("conjugated_vectors_at_any_scale", true, conjugated_vectors_at_any_scale as fn(&Site)),
        ("a_shift_that_stalls", true, a_shift_that_stalls),
        ("null_vectors", true, null_vectors),
        ("a_bad_matrix_spoils_only_itself_3", true, |site| {
            a_bad_matrix_spoils_only_itself(site, 3)
        }),
        ("a_bad_matrix_spoils_only_itself_66", false, |site| {
            a_bad_matrix_spoils_only_itself(site, 66)
        }),
        ("generalized", false, generalized),
        ("gradients_of_values", false, gradients_of_values),
        ("gradients_of_projectors", false, gradients_of_projectors),
        ("gradient_of_the_polar_factor", false, gradient_of_the_polar_factor),
    ];
    for (name, is_typical, test) in
        all.into_iter().filter(|_| !tests.site.is_half()).collect::<Vec<_>>()
    {
        tests.add_thorough(
            !(is_single && is_typical),
            &format!("linalg::degenerate::{name}"),
            test,
        );
    }
}

fn conjugated_vectors_at_any_scale(site: &Site) {
    for scale in [1.0, 1e25, 1e-25] {
        let (w, v) =
            linalg::eigh(site.complex(&[2.0 * L, I, -I, 2.0 * L].map(|z| z * scale), [2, 2]));
        assert_about(site, &w.values(), &[L * scale, 3.0 * L * scale]);
        assert_about(site, &v.values(), &[L, L, I, -I].map(|z| z * FRAC_1_SQRT_2));
    }
}

fn a_shift_that_stalls(site: &Site) {
    let (w, _) = linalg::eig(site.complex(&[O, O, I, L, O, O, O, L, O], [3, 3]));
    let roots = [5.0, 9.0, 1.0].map(|twelfths| Complex64::cis(twelfths * PI / 6.0));
    assert_near(&w.values(), &roots, bound(3) * site.epsilon(), "the cube roots of i");
}

fn null_vectors(site: &Site) {
    let a = [Matrix { values: vec![L, I, O, I, -L, O, O, O, O], rows: 3, columns: 3 }];
    svd(site, &a);
    assert_about(site, &linalg::svdvals(upload(site, &a)).values(), &[2.0 * L, O, O]);
}

fn a_bad_matrix_spoils_only_itself(site: &Site, side: usize) {
    let good = Matrix::random(site, 0, [side; 2]);
    let bad = |value: f64| {
        good.map(|row, column, z| if (row, column) == (2, 1) { value.into() } else { z })
    };
    let (mixed, clean) = (upload(site, [&good, &bad(NAN), &bad(-INF)]), upload(site, [&good; 3]));
    let real = Z::from_real;
    let ops: [&dyn Fn(Z) -> Vec<Z>; 4] = [
        &|a| {
            let (w, v) = linalg::eigh(a);
            vec![real(w), v]
        },
        &|a| <[Z; 2]>::from(linalg::eig(a)).into(),
        &|a| {
            let (u, s, vh) = linalg::svd(a);
            vec![u, real(s), vh]
        },
        &|a| vec![linalg::pinv(a.narrow(2, 0, side - 1))],
    ];
    for op in &ops[..if site.has_gpu() || side > 3 { 4 } else { 3 }] {
        for (found, expected) in op(mixed.clone()).into_iter().zip(op(clean.clone())) {
            let found = Matrix::all(found);
            assert_equal(&found[0].values, &Matrix::all(expected)[0].values);
            assert!(found[1..].iter().flat_map(|own| &own.values).all(|z| z.is_nan()));
        }
    }
    let attempts = |a: &Z| {
        let (eigh, eig) = (linalg::try_eigh(a.clone()).err(), linalg::try_eig(a.clone()).err());
        [eigh, eig, linalg::try_svd(a.clone(), SvdOptions::new()).err()]
    };
    assert!(attempts(&clean).iter().all(Option::is_none));
    for (name, error) in ["eigh", "eig", "svd"].into_iter().zip(attempts(&mixed)) {
        let message = error.expect("it is refused").to_string();
        assert_eq!(message, format!("{name}: the matrix at [1] of the batch is not finite"));
    }
}

/// One `b` serves a batch. Its condition number of two also doubles the bound.
fn generalized(site: &Site) {
    for side in [3, 20] {
        let all = [1, 2].map(|seed| Matrix::random(site, seed, [side; 2]));
        let b = hermitian(
            &Matrix::normal(0, side, |at| (1.0 + at as f64 / side as f64).into()).rounded(site),
        );
        let lower = |a: &Matrix| a.map(|row, column, z| if row >= column { z } else { NAN.into() });
        let (given, definite) =
            (upload(site, &all.each_ref().map(lower)), upload(site, [&lower(&b)]));
        let (w, v) =
            linalg::try_eigh_generalized(given.clone(), definite.clone()).expect("b is definite");
        for (at, (w, v)) in rows_of(w).iter().zip(Matrix::all(v)).enumerate() {
            let (a, bound) = (hermitian(&all[at]), 2.0 * bound(side));
            assert_within(
                site,
                "a v - b v w",
                at,
                (&a * &v).distance(&[&b, &scaled(&v, w)]) / a.norm(),
                bound,
            );
            let distance = Matrix::identity(side).distance(&[&v.adjoint(), &b, &v]);
            assert_within(site, "1 - v^H b v", at, distance / (side as f64).sqrt(), bound);
            assert!(w.values.is_sorted_by_key(|z| z.re));
            assert_phases(site, &v, side);
        }
        assert!(
            linalg::eigh_generalized(given.clone(), -definite.clone())
                .0
                .values()
                .iter()
                .all(|z| z.is_nan())
        );
        let error = linalg::try_eigh_generalized(given.clone(), -definite.clone()).err();
        assert!(matches!(error, Some(Error::NotPositiveDefinite { .. })), "{error:?}");
        let error = linalg::try_eigh_generalized(given.transpose(), definite).err();
        assert!(matches!(error, Some(Error::NotFinite { .. })), "{error:?}");
    }
}

fn gradients_of_values(site: &Site) {
    let of = |values: [Complex64; 4], op: fn(ComplexTensor<2>) -> ComplexTensor<2>| {
        let a = leaf(site, &values, [2, 2]);
        let output = op(a.clone());
        gradients(output.clone(), ComplexTensor::ones(output.dims(), site.options()), [&a])[0]
            .clone()
    };
    let one = [L, O, O, L];
    assert_about(
        site,
        &of(one, |a| ComplexTensor::from_real(linalg::eigvalsh(a)).powi_scalar(2)),
        &one.map(|z| 2.0 * z),
    );
    // The vectors take part, although the loss does not depend on them.
    let through_vectors = |a| {
        let (w, v) = linalg::eigh(a);
        ComplexTensor::from_real((v * w).abs()).powi_scalar(2)
    };
    assert_about(site, &of(one, through_vectors), &one.map(|z| 2.0 * z));
    let squared_norm = |a| {
        let (u, s, vh) = linalg::svd(a);
        let again = (u * s).matmul(vh);
        again.clone() * again.conj()
    };
    for values in [[O; 4], [L, I, I, -L], [O, I, L, O]] {
        let bound = bound(2) * site.epsilon();
        let found = of(values, squared_norm);
        assert!(
            found.iter().zip(values).all(|(found, z)| (found - 2.0 * z).norm() <= bound),
            "{found:?}"
        );
    }
    let nuclear = |a| ComplexTensor::from_real(linalg::matrix_norm(a, MatrixNorm::Nuclear));
    assert_about(site, &of([O, 3.0 * I, 3.0 * L, O], nuclear), &[O, I, L, O]);
}

/// Of four values, two are 2 and two are 0. The projector `p` onto the first changes by `(q da p + p da q) / 2`,
/// where `q` is `1 - p`. For the left singular vectors, `p da q` becomes `p da^H q`.
fn gradients_of_projectors(site: &Site) {
    let p = Matrix::normal(1, 4, |at| f64::from(at < 2).into());
    let (q, weights) = (&Matrix::identity(4) - &p, hermitian(&Matrix::random(site, 2, [4, 4])));
    let one_side = &(&q * &weights) * &p;
    let both_sides = one_side.map(|row, column, z| (z + one_side[(column, row)].conj()) / 2.0);
    let cases: [fn(Z) -> Z; 2] = [
        |a| linalg::eigh(a).1.narrow(2, 2, 2),
        |a| linalg::svd_with(a, SvdOptions::new().largest(2)).0,
    ];
    for (vectors, expected) in cases.into_iter().zip([both_sides, one_side]) {
        let a = upload(site, [&p.map(|_, _, z| 2.0 * z)]).autodiff().require_grad();
        let v = vectors(a.clone());
        let [found] = gradients(v.clone().matmul(v.adjoint()), upload(site, [&weights]), [&a]);
        assert_near(&found, &expected.values, bound(4) * site.epsilon(), "the gradient");
    }
}

/// At twice a unitary `q`, the factor changes by `(da - q da^H q) / 4`.
fn gradient_of_the_polar_factor(site: &Site) {
    let polar = |a: Z| {
        let (u, _, vh) = linalg::svd(a);
        u.matmul(vh)
    };
    let a = site.complex(&[2.0 * L], [1, 1, 1]).autodiff().require_grad();
    assert_about(
        site,
        &gradients(polar(a.clone()), site.complex(&[I], [1, 1, 1]), [&a])[0],
        &[0.5 * I],
    );

    let (q, weights) = (Matrix::with_spectrum(3, [4, 4], |_| 1.0), Matrix::random(site, 4, [4, 4]));
    let a = upload(site, [&q.map(|_, _, z| 2.0 * z)]).autodiff().require_grad();
    let expected = (&weights - &(&(&q * &weights.adjoint()) * &q)).map(|_, _, z| z / 4.0);
    let [found] = gradients(polar(a.clone()), upload(site, [&weights]), [&a]);
    assert_near(&found, &expected.values, bound(4) * site.epsilon(), "the gradient");
}
