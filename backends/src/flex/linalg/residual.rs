//! Checking a decomposition that `faer` has made.

use argand_ops::plan::linalg::Problem;
use faer::linalg::matmul::matmul;
use faer::traits::math_utils::{eps, from_f64};
use faer::{Accum, Par};

use super::entry::{Entry, Float, Scalar, dot};
use super::matrix::Matrix;

/// Whether the `outputs` are in order, and their residuals well within the bound. The eigenvalues of a
/// Hermitian matrix are also refined to their Rayleigh quotients.
pub(super) fn is_accurate<F: Float>(
    problem: Problem,
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) -> bool {
    let [values, factors @ ..] = outputs else { unreachable!("there are values") };
    let (Some(left), root) = (factors.first(), (a.rows as f64).sqrt()) else { return true };
    let (bound, minus) = (from_f64::<F>(20.0 + 3.0 * root) * eps::<F>(), Scalar::<F>::splat(-1.0));
    let mut residual = Matrix::of(left.view());
    for (column, &value) in residual.columns_mut().zip(&values.cells) {
        column.iter_mut().for_each(|z| *z *= value);
    }
    match factors.get(1) {
        Some(vh) => {
            matmul(residual.view_mut(), Accum::Add, a.view(), vh.view().adjoint(), minus, threads)
        }
        None => matmul(residual.view_mut(), Accum::Add, a.view(), left.view(), minus, threads),
    }
    let is_near = residual.view().norm_l2() <= bound * a.view().norm_l2();
    match problem {
        Problem::General => {
            return is_near && (0..a.rows).all(|at| left.view().col(at).norm_l2() > from_f64(0.5));
        }
        Problem::Singular if !values.cells.is_sorted_by_key(|z| -z.re) => return false,
        Problem::Singular => {}
        Problem::Hermitian if !values.cells.is_sorted_by_key(|z| z.re) => return false,
        Problem::Hermitian => {
            let mut before = from_f64::<F>(f64::NEG_INFINITY);
            for (at, value) in values.cells.iter_mut().enumerate() {
                let refined = value.re - dot(left.column(at), residual.column(at)).re;
                value.re = if refined < before { before } else { refined };
                before = value.re;
            }
        }
    }
    is_near
        && factors.iter().all(|q| {
            matmul(
                residual.view_mut(),
                Accum::Replace,
                q.view().adjoint(),
                q.view(),
                minus,
                threads,
            );
            (0..a.rows).for_each(|at| residual[(at, at)] -= minus);
            residual.view().norm_l2() <= bound * from_f64::<F>(root)
        })
}
