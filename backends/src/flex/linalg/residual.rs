//! Checking a decomposition that `faer` has made, in quadratic time.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use argand_ops::plan::linalg::Problem;
use faer::linalg::matmul::matmul;
use faer::traits::Conjugate;
use faer::traits::math_utils::{eps, from_f64};
use faer::{Accum, Mat, MatRef, Par};

use super::entry::{Entry, Float, Scalar};
use super::matrix::Matrix;

/// The Frobenius norm of an error is estimated from its effect on so many random columns. That is within a
/// quarter or so even if the error has rank one.
const PROBES: usize = 16;

/// Whether the `outputs` are in order, and their residuals within about two thirds of the bound.
pub(super) fn is_accurate<F: Float>(
    problem: Problem,
    a: &Matrix<Scalar<F>>,
    outputs: &[Matrix<Scalar<F>>],
) -> bool {
    let [values, left, rest @ ..] = outputs else { return true };
    let (a, left, root) = (a.view(), left.view(), (a.rows as f64).sqrt());
    let (x, bound) = (probes::<F>(a.nrows()), from_f64::<F>(20.0 + 2.5 * root) * eps::<F>());
    let scaled =
        Mat::from_fn(x.nrows(), PROBES, |row, column| values.cells[row] * x[(row, column)]);
    let mixed = rest.first().map_or_else(|| times(left, &x), |vh| times(vh.view().adjoint(), &x));
    let is_near = (times(a, &mixed) - times(left, &scaled)).norm_l2() <= bound * a.norm_l2();
    let is_unitary = |q: MatRef<Scalar<F>>| {
        (times(q.adjoint(), &times(q, &x)) - &x).norm_l2() <= bound * from_f64::<F>(root)
    };
    is_near
        && match problem {
            Problem::General => left.col_iter().all(|vector| vector.norm_l2() > from_f64(0.5)),
            Problem::Hermitian => values.cells.is_sorted_by_key(|z| z.re) && is_unitary(left),
            Problem::Singular => {
                values.cells.is_sorted_by_key(|z| -z.re)
                    && is_unitary(left)
                    && is_unitary(rest[0].view())
            }
        }
}

fn times<F: Float>(
    left: MatRef<impl Conjugate<Canonical = Scalar<F>>>,
    right: &Mat<Scalar<F>>,
) -> Mat<Scalar<F>> {
    let mut product = Mat::zeros(left.nrows(), PROBES);
    matmul(&mut product, Accum::Replace, left, right, Scalar::<F>::splat(1.0), Par::Seq);
    product
}

/// Parts of one size and of pseudo-random signs, with rows of unit length.
fn probes<F: Float>(rows: usize) -> Mat<Scalar<F>> {
    let (size, hasher) =
        ((2.0 * PROBES as f64).sqrt().recip(), BuildHasherDefault::<DefaultHasher>::new());
    let signs: Vec<u64> = (0..rows).map(|row| hasher.hash_one(row)).collect();
    let part =
        |row: usize, bit: usize| from_f64(if signs[row] >> bit & 1 == 1 { size } else { -size });
    Mat::from_fn(rows, PROBES, |row, column| {
        Scalar::new(part(row, 2 * column), part(row, 2 * column + 1))
    })
}
