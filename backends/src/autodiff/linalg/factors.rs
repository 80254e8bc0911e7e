//! The gradients of the factors of LU, Cholesky and QR. The wide and tall cases split off a square
//! block, as in Roberts and Roberts (2020).

use argand_ops::nodes;
use argand_ops::plan::linalg::Triangle::{Lower, Upper};

use super::matrix::Matrix;
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{CholeskySpec, ComplexOps, LuSpec, QrSpec, Tensors};

impl Differentiate for CholeskySpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let l = Matrix::<B>::new(inputs.run(self).into_single());
        Vjp::single(Tensors::floats([l.stored()]), move |gradient| {
            let inner = hermitian(&l.adjoint().dot(&Matrix::new(gradient)));
            let twice = l.solve(Lower, true, &l.solve(Lower, true, &inner).adjoint());
            // That is Hermitian but for rounding.
            vec![twice.hermitian_part(0.5).stored()]
        })
    }
}

impl Differentiate for QrSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let [q, r] = Matrix::<B>::run(self, &[&Matrix::new(inputs.into_single())]);
        Vjp::joint(Tensors::floats([q.stored(), r.stored()]), move |mut cotangents| {
            let (of_r, of_q) =
                (r.cotangent(cotangents.remove(1)), q.cotangent(cotangents.remove(0)));
            let ([rows, _], [_, columns]) = (q.sides(), r.sides());
            // The further columns of a full `q` are not determined by the matrix.
            let (square, rest) = (0..rows.min(columns), rows.min(columns)..columns);
            let [q, mut of_q] = [q, of_q].map(|all| all.block(0..rows, square.clone()));
            let [[r, r_rest], [of_r, of_rest]] = [r, of_r]
                .map(|all| [&square, &rest].map(|part| all.block(square.clone(), part.clone())));
            if !rest.is_empty() {
                of_q = of_q.plus(&q.dot(&r_rest.dot(&of_rest.adjoint())));
            }
            let inner = hermitian(&r.dot(&of_r.adjoint()).minus(&of_q.adjoint().dot(&q)));
            let of_square = over_adjoint(&of_q.plus(&q.dot(&inner)), &r);
            let all =
                if rest.is_empty() { of_square } else { of_square.joined(&q.dot(&of_rest), false) };
            vec![all.stored()]
        })
    }
}

impl Differentiate for LuSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        assert!(!self.is_scaled, "scaled factors are never tracked");
        let [factors, pivots] = Matrix::<B>::run(self, &[&Matrix::new(inputs.into_single())]);
        Vjp::joint(Tensors::floats([factors.stored(), pivots.stored()]), move |mut cotangents| {
            vec![of_lu(&factors, &pivots, &factors.cotangent(cotangents.remove(0))).stored()]
        })
    }
}

fn of_lu<B: ComplexOps>(
    factors: &Matrix<B>,
    pivots: &Matrix<B>,
    gradient: &Matrix<B>,
) -> Matrix<B> {
    let [rows, columns] = factors.sides();
    let side = rows.min(columns);
    let [square, of_square] = [factors, gradient].map(|all| all.block(0..side, 0..side));
    let lower = |all, diagonal| {
        Matrix::by_triangle([all], |p, [z]| [z, p.constant(diagonal), p.constant(0.0)])
    };
    let upper = |all| Matrix::by_triangle([all], |p, [z]| [p.constant(0.0), z, z]);
    let mut below = lower(&square, 1.0).adjoint().dot(&lower(&of_square, 0.0));
    let mut above = upper(&of_square).dot(&upper(&square).adjoint());

    let (is_tall, is_wide) = (rows > side, columns > side);
    let [rest, of_rest] = [factors, gradient].map(|all| {
        if is_tall { all.block(side..rows, 0..side) } else { all.block(0..side, side..columns) }
    });
    if is_tall {
        above = above.minus(&rest.adjoint().dot(&of_rest));
    } else if is_wide {
        below = below.minus(&of_rest.dot(&rest.adjoint()));
    }
    let inner = Matrix::by_triangle([&below, &above], |_, [below, above]| [below, above, above]);
    if is_tall {
        // The further rows are only permuted, so the lower factor is padded with the identity.
        let padded = square.joined(&square.filled([side, rows - side], 0.0), false);
        let padded = padded.joined(&square.filled([rows - side, rows], 0.0), true);
        return over_adjoint(&inner.joined(&of_rest, true), &square).through_lower(&padded, pivots);
    }
    let first = over_adjoint(&inner, &square);
    (if is_wide { first.joined(&of_rest, false) } else { first }).through_lower(&square, pivots)
}

/// The Hermitian matrix with this lower triangle.
fn hermitian<B: ComplexOps>(a: &Matrix<B>) -> Matrix<B> {
    Matrix::by_triangle([a, &a.adjoint()], |p, [z, mirrored]| [z, nodes!(p, Real(z)), mirrored])
}

/// `a * upper^-H`.
fn over_adjoint<B: ComplexOps>(a: &Matrix<B>, upper: &Matrix<B>) -> Matrix<B> {
    upper.solve(Upper, false, &a.adjoint()).adjoint()
}
