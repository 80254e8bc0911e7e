//! Pseudoinverses, ranks and norms, of matrices whose singular values and vectors are known.

use burn::tensor::DType;
use burn_argand::ComplexTensor;
use burn_argand::linalg::{self, MatrixNorm};

use super::bound;
use super::cases::{I, L, O, assert_about};
use super::matrix::{Matrix, upload};
use crate::Tests;
use crate::site::{NAN, Site, Values, assert_near, gradients};

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        return;
    }
    let is_single = tests.site.dtype == DType::F32;
    for sides @ [rows, columns] in [[12, 3], [3, 12], [6, 6], [30, 20], [66, 70]] {
        let name = format!("linalg::least_squares::any_rank_{rows}x{columns}");
        tests.add_thorough(!(is_single && rows == 12), &name, move |site| any_rank(site, sides));
    }
    tests.add_thorough(true, "linalg::least_squares::deficient_rank", deficient_rank);
    tests.add_thorough(true, "linalg::least_squares::norms", norms);
    tests.add_thorough(
        true,
        "linalg::least_squares::gradient_at_repeated_values",
        gradient_at_repeated_values,
    );
}

/// The values that are kept lie from one to two, at either end of the range too.
fn any_rank(site: &Site, sides @ [rows, columns]: [usize; 2]) {
    let side = rows.min(columns);
    let cases = [(side, 1.0), (1, 2f64.powi(90)), (side / 2 + 1, 2f64.powi(-90)), (0, 1.0)];
    let with_power = |power: i32| {
        cases.map(|(rank, scale)| {
            let value = |at: usize| {
                if at < rank { ((1.0 + at as f64 / side as f64) * scale).powi(power) } else { 0.0 }
            };
            Matrix::with_spectrum(7, sides, value)
        })
    };
    let (a, b) = (upload(site, &with_power(1)), Matrix::random(site, 1, [rows, 1]));
    let ranks: Vec<i64> = linalg::matrix_rank(a.clone()).into_data().iter().collect();
    assert_eq!(ranks, cases.map(|(rank, _)| rank as i64));
    let x = linalg::lstsq(a.clone(), site.complex(&b.values, [1, rows]));
    assert_eq!(x.dims(), [cases.len(), columns]);
    let (inverses, x) = (Matrix::all(linalg::pinv(a)), x.values());
    for ((found, x), expected) in inverses.iter().zip(x.chunks(columns)).zip(with_power(-1)) {
        let (expected, bound) = (expected.adjoint(), 2.0 * bound(side) * site.epsilon());
        assert!((found - &expected).norm() <= bound * expected.norm());
        let x = Matrix { values: x.to_vec(), rows: columns, columns: 1 };
        assert!(x.distance(&[&expected, &b]) <= bound * expected.norm() * b.norm());
    }
}

fn deficient_rank(site: &Site) {
    let a = site.complex(&[L, I, L, I], [2, 2]);
    assert_about(site, &linalg::lstsq(a, site.vector(&[2.0 * L, 2.0 * L])).values(), &[L, -I]);
    assert_about(site, &linalg::pinv(site.complex(&[L, I], [1, 2])).values(), &[0.5 * L, -0.5 * I]);
    let a = site.complex(&[L, I, L, I, L, O, O, L * NAN], [2, 2, 2]);
    assert_eq!(linalg::matrix_rank(a).into_data().iter().collect::<Vec<i64>>(), [1, -1]);
}

/// The rows are orthogonal, with lengths of 13 and 5.
fn norms(site: &Site) {
    let a = site.complex(&[5.0 * I, O, -12.0 * L, O, 3.0 * L + 4.0 * I, O], [2, 3]);
    let all = [
        (MatrixNorm::Frobenius, 194f64.sqrt()),
        (MatrixNorm::Spectral, 13.0),
        (MatrixNorm::Nuclear, 18.0),
        (MatrixNorm::One, 12.0),
        (MatrixNorm::Infinity, 17.0),
    ];
    for (norm, expected) in all {
        let found = linalg::matrix_norm(a.clone(), norm);
        assert_eq!(found.dims(), [1, 1]);
        assert_about(site, &found.values(), &[expected.into()]);
        assert_eq!(linalg::matrix_norm(a.clone().narrow(1, 0, 0), norm).values(), [O]);
    }
}

/// `a` is a partial isometry `q`, times a scale whose square is out of range in `f32`. So its pseudoinverse
/// changes by `-q^H da q^H + q^H q da^H (1 - q q^H) + (1 - q^H q) da^H q q^H`, over that square.
fn gradient_at_repeated_values(site: &Site) {
    let (q, scale) = (Matrix::with_spectrum(5, [5, 4], |at| f64::from(at < 2)), 2f64.powi(-70));
    let (g, left, right) = (Matrix::random(site, 6, [4, 5]), &q * &q.adjoint(), &q.adjoint() * &q);
    let terms = [
        &(&q * &g) * &q,
        &(&(&Matrix::identity(5) - &left) * &g.adjoint()) * &right,
        &(&left * &g.adjoint()) * &(&Matrix::identity(4) - &right),
    ];
    let expected = terms[0]
        .map(|row, column, z| (terms[1][(row, column)] + terms[2][(row, column)] - z) / scale);
    let a: ComplexTensor<3> = upload(site, [&q.map(|_, _, z| z * scale)]).autodiff().require_grad();
    let [found] =
        gradients(linalg::pinv(a.clone()), upload(site, [&g.map(|_, _, z| z * scale)]), [&a]);
    assert_near(&found, &expected.values, bound(4) * site.epsilon(), "the gradient");
}
