//! The gradient of a determinant is the conjugate of the cofactors, and exists at singular matrices
//! too.

use argand_ops::plan::linalg::Triangle::Upper;
use argand_ops::scalar::linalg::DeterminantForm::{Logarithm, Split, Value};
use argand_ops::{Fold, nodes};

use super::matrix::Matrix;
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{ComplexOps, DeterminantSpec, SubstituteSpec, System, Tensors};

impl Differentiate for DeterminantSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let [factors, pivots] = [1, 2].map(|at| Matrix::<B>::new(inputs.0[at].clone().float()));
        let outputs = inputs.run(self);
        let first = Matrix::<B>::new(outputs.0[0].clone().float());
        Vjp::joint(outputs, move |cotangents| {
            let given: Vec<_> = cotangents.into_iter().map(|own| first.cotangent(own)).collect();
            let gradient = match self.0 {
                Value => of_value(&factors, &pivots, &given[0]),
                Logarithm => of_logarithm(&factors, &pivots, &first, [&given[0], &given[1]]),
                Split => unreachable!("only a gradient asks for it"),
            };
            vec![gradient.stored()]
        })
    }
}

fn identity<B: ComplexOps>(like: &Matrix<B>) -> Matrix<B> {
    Matrix::by_triangle([like], |p, _| [0.0, 1.0, 0.0].map(|value| p.constant(value)))
}

/// The logarithm of the determinant is `log_abs + i angle(phase)`, and its gradient is `a^-H`.
fn of_logarithm<B: ComplexOps>(
    factors: &Matrix<B>,
    pivots: &Matrix<B>,
    phase: &Matrix<B>,
    [of_phase, of_log]: [&Matrix<B>; 2],
) -> Matrix<B> {
    let scaled = Matrix::map(
        [&identity(factors), phase, of_phase, of_log],
        |p, [one, phase, of_phase, of_log]| {
            nodes!(p, MulReal(Parts(of_log, Imag(Mul(Conj(phase), of_phase))), one))
        },
    );
    let spec = SubstituteSpec { system: System::Lu, is_adjoint: true };
    let [gradient] = Matrix::run(spec, &[&scaled, factors, factors, pivots]);
    gradient
}

/// The adjugate of the upper factor is its inverse times its determinant, however small the pivots are
/// (Stewart, 1998). Zero pivots are replaced by ones for both, and [`limit`] then corrects the inverse.
fn of_value<B: ComplexOps>(
    factors: &Matrix<B>,
    pivots: &Matrix<B>,
    gradient: &Matrix<B>,
) -> Matrix<B> {
    let regular = Matrix::by_triangle([factors], |p, [z]| {
        let one = p.constant(1.0);
        [z, nodes!(p, Select(Equal(z, Zero()), one, z)), z]
    });
    let inverse = limit(&regular.solve(Upper, false, &identity(factors)), &factors.diagonal());
    let [mantissa, exponent] = Matrix::run(DeterminantSpec(Split), &[&regular, &regular, pivots]);
    let unscaled = inverse.adjoint().through_lower(factors, pivots);
    // The cofactors may be in range although the determinant is not.
    Matrix::map(
        [&unscaled, &mantissa, &exponent, gradient],
        |p, [z, mantissa, exponent, gradient]| {
            let half = p.constant(0.5);
            let first = nodes!(p, Floor(MulReal(exponent, half)));
            let scaled =
                nodes!(p, MulReal(MulReal(z, Exp2(first)), Exp2(Add(exponent, Neg(first)))));
            nodes!(p, Mul(Select(Equal(z, Zero()), z, scaled), Mul(Conj(mantissa), gradient)))
        },
    )
}

/// What the `inverse` times the replaced pivots tends to, as those return to zero.
///
/// Only paths through every zero pivot survive. They end in the inverse's column of the first such
/// pivot, start from its row of the last, and pass through its elements that link each to the next.
fn limit<B: ComplexOps>(inverse: &Matrix<B>, diagonal: &Matrix<B>) -> Matrix<B> {
    let is_zero = Matrix::map([diagonal], |p, [z]| nodes!(p, Equal(z, Zero())));
    let count = is_zero.fold_rows(Fold::Sum);
    // The zero pivots are numbered from one, and the others have zero.
    let number = Matrix::map([&is_zero, &is_zero.cumsum()], |p, [is_zero, before]| {
        nodes!(p, MulReal(before, is_zero))
    });
    let line = |all: &Matrix<B>, wanted: &Matrix<B>| {
        Matrix::map([all, &number, wanted], |p, [z, own, wanted]| {
            nodes!(p, Select(Equal(own, wanted), z, Zero()))
        })
        .fold_rows(Fold::Sum)
    };
    let (column, row) =
        (line(inverse, &count.filled([1, 1], 1.0)), line(&inverse.transposed(), &count));
    let links = Matrix::map([inverse, &number.transposed(), &number], |p, [z, own, next]| {
        let one = p.constant(1.0);
        nodes!(p, Select(Select(own, Equal(Add(own, one), next), own), z, one))
    });
    let inputs = [inverse, &column, &row.transposed(), &links.fold(Fold::Product), &count];
    Matrix::map(inputs, |p, [z, column, row, links, count]| {
        nodes!(p, Select(count, Mul(Mul(column, links), row), z))
    })
}
