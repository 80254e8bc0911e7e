//! What follows from the singular values that are not negligible.

use argand_ops::expr::Op;
use burn_core::tensor::{Int, Tensor};

use super::operands::{solve_for, tangent, widened};
use super::svd::{SvdOptions, factors, singular_values};
use crate::check::{self, or_panic};
use crate::{ComplexTensor, Order, TensorOperand};

/// The Moore-Penrose pseudoinverse: `[.., m, n]` gives `[.., n, m]`.
///
/// Singular values up to `max(m, n)` epsilons of the largest are dropped, and the gradient takes the rank as
/// constant. Half precision is computed, and judged, in `f32`.
#[track_caller]
pub fn pinv<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let dtype = a.dtype();
    pseudoinverse_times("pinv", a, |columns| columns.adjoint()).cast(dtype)
}

/// Of all `x` that bring `a * x` nearest to `b`, the one of least norm, at any rank.
///
/// `a` is `[.., m, n]`. `b` is `[.., m, k]`, or with one axis fewer `[.., m]`. It drops the singular values
/// that [`pinv`] does.
#[track_caller]
pub fn lstsq<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
) -> ComplexTensor<DB> {
    let (op, placement, shape) = ("lstsq", a.pending.placement().clone(), a.dims());
    check::matrices(op, &shape);
    let solve = |b: ComplexTensor<DA>| {
        pseudoinverse_times(op, a, |columns| columns.adjoint().matmul(b.clone()))
    };
    or_panic(solve_for(op, (&placement, shape), b, solve))
}

/// How many singular values [`pinv`] keeps of each matrix, as `[.., 1, 1]`. One that is not finite gives -1.
#[track_caller]
pub fn matrix_rank<const D: usize>(a: ComplexTensor<D>) -> Tensor<D, Int> {
    let (op, shape) = ("matrix_rank", a.dims());
    let s = singular_values(op, a.without_autodiff());
    let count = is_kept(&s, &shape).select_if(s.then(Op::IsFinite), f64::NAN).sum_dim(-1);
    count.clone().select_if(count.then(Op::IsFinite), -1).int()
}

/// One for each of the singular values `s` of matrices of a `shape` that is not negligible, and else zero.
fn is_kept<const D: usize>(s: &ComplexTensor<D>, shape: &[usize; D]) -> ComplexTensor<D> {
    let epsilon = s.dtype().finfo().expect("it is a float").epsilon;
    let largest = s.clone().narrow(-1, 0, s.dims()[D - 1].min(1));
    let least = largest * (epsilon * shape[D - 2].max(shape[D - 1]) as f64);
    s.clone().max_pair(least.clone(), Order::Lexicographic).same(least).then(Op::Not).eval()
}

/// `pinv(a) * b`, where `project` multiplies the adjoint of some columns by `b`.
///
/// The gradients of the singular vectors would not do at repeated values. So they are constants, and the
/// derivative of the pseudoinverse (Golub and Pereyra, 1973) is added as a term whose value is zero.
#[track_caller]
fn pseudoinverse_times<const D: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
    project: impl Fn(ComplexTensor<D>) -> ComplexTensor<D>,
) -> ComplexTensor<D> {
    let a = or_panic(widened(op, a));
    let [s, u, vh] = or_panic(factors(op, a.clone().without_autodiff(), SvdOptions::default()));
    let kept = is_kept(&s, &a.dims());
    // A largest value that has overflowed spoils the result, where it would drop all others.
    let divisors = (s.clone().select_if(kept.clone(), 1) + (s.clone() - s)).transpose().eval();
    let divided = |z: ComplexTensor<D>| z.div_real(divisors.clone());
    let (u, v) = (u.mul_real(kept.clone()).eval(), vh.adjoint().mul_real(kept).eval());
    let projected = project(u.clone());
    let weights = divided(projected.clone());
    if !a.is_autodiff() {
        return v.matmul(weights);
    }
    let change = tangent(a);
    let (of_v, of_u) = (change.clone().matmul(v.clone()), change.adjoint().matmul(u.clone()));
    let inner = u.adjoint().matmul(of_v.clone());
    let outside_u = project(of_v) - inner.clone().adjoint().matmul(projected);
    let outside_v = of_u - v.clone().matmul(inner.clone().adjoint());
    let within = divided(divided(outside_u) - inner.matmul(weights.clone()));
    // Each factor is divided once, since the square of a value may be out of range.
    v.matmul(weights.clone() + within) + divided(outside_v.transpose()).transpose().matmul(weights)
}
