//! What the gradients of eigenvectors and singular vectors share.

use argand_ops::expr::{Program, Value};
use argand_ops::scalar::linalg::LEADING;
use argand_ops::{Fold, Order, nodes};
use burn_core::backend::tensor::FloatTensor;

use super::matrix::Matrix;
use crate::autodiff::vjp::Vjp;
use crate::{ComplexOps, Tensors};

/// The computed copies of a repeated value lie a few epsilons apart, however small the matrix is.
const MIN_EPSILONS: usize = 16;

/// Gives the first so many `outputs` of `a`, and takes any others as having no cotangent.
pub(super) fn vjp_of<B: ComplexOps, const N: usize>(
    a: Matrix<B>,
    outputs: &[Matrix<B>; N],
    count: usize,
    rule: impl FnOnce([Option<Matrix<B>>; N]) -> Matrix<B> + Send + 'static,
) -> Vjp<B> {
    let given = Tensors::floats(outputs[..count].iter().map(Matrix::stored));
    if a.shape().contains(&0) {
        return Vjp::joint(given, move |_| vec![a.stored()]);
    }
    Vjp::joint(given, move |cotangents: Vec<Option<FloatTensor<B>>>| {
        let mut cotangents = cotangents.into_iter();
        vec![rule(core::array::from_fn(|_| cotangents.next()?.map(Matrix::new))).stored()]
    })
}

/// That of each row.
fn largest_modulus<B: ComplexOps>(a: &Matrix<B>) -> Matrix<B> {
    Matrix::map([a], |p, [z]| nodes!(p, Abs(z))).fold_rows(Fold::Max(Order::Lexicographic))
}

/// The distance up to which `values` count as repeated, and singular values as zero.
pub(super) fn resolution<B: ComplexOps>(values: &Matrix<B>) -> Matrix<B> {
    let [_, count] = values.sides();
    let largest = largest_modulus(values);
    let share = values.filled([1, 1], count.max(MIN_EPSILONS) as f64 * values.epsilon());
    Matrix::map([&largest, &share], |p, [largest, share]| nodes!(p, MulReal(largest, share)))
}

/// `z` over a real `gap`, or zero if that is within the `resolution`.
pub(super) fn over_gap(p: &mut Program, z: Value, gap: Value, resolution: Value) -> Value {
    nodes!(p, Select(GreaterMagnitude(gap, resolution), DivReal(z, gap), Zero()))
}

/// `(z - z^H) / 2` of a square matrix.
pub(super) fn skew<B: ComplexOps>(z: &Matrix<B>) -> Matrix<B> {
    Matrix::map([z, &z.adjoint()], |p, [z, mirrored]| {
        let half = p.constant(0.5);
        nodes!(p, MulReal(Add(z, Neg(mirrored)), half))
    })
}

/// The `off_diagonal` with a row of `values` on its diagonal.
pub(super) fn with_diagonal<B: ComplexOps>(
    off_diagonal: &Matrix<B>,
    values: &Matrix<B>,
) -> Matrix<B> {
    Matrix::by_triangle([off_diagonal, values], |_, [z, value]| [z, value, z])
}

/// `v^H g` for each pair of columns, as a column.
pub(super) fn projections<B: ComplexOps>(vectors: &Matrix<B>, cotangent: &Matrix<B>) -> Matrix<B> {
    vectors.adjoint().times(&cotangent.transposed()).fold_rows(Fold::Sum)
}

/// For each column, how the loss changes as the vector turns in phase, as a column.
pub(super) fn torque<B: ComplexOps>(vectors: &Matrix<B>, cotangent: &Matrix<B>) -> Matrix<B> {
    Matrix::map([&projections(vectors, cotangent)], |p, [z]| nodes!(p, Imag(z)))
}

/// A change of the matrix also turns each vector, so that its leading component stays real. This adds that
/// to the `cotangent`, which then has no [`torque`] left.
pub(super) fn through_phases<B: ComplexOps>(
    vectors: &Matrix<B>,
    cotangent: &Matrix<B>,
    torque: &Matrix<B>,
) -> Matrix<B> {
    let rows = vectors.transposed();
    let largest = largest_modulus(&rows);
    // The leading component is exactly real, which settles what rounding leaves open at the margin.
    let margin = rows.filled([1, 1], LEADING * (1.0 - 8.0 * rows.epsilon()));
    let may_lead = Matrix::map([&rows, &largest, &margin], |p, [z, largest, margin]| {
        nodes!(
            p,
            Select(Equal(z, Real(z)), GreaterLexicographic(z, MulReal(largest, margin)), Zero())
        )
    });
    let leads = Matrix::map([&may_lead, &may_lead.cumsum()], |p, [may_lead, count]| {
        nodes!(p, Select(may_lead, Equal(may_lead, count), may_lead))
    });
    let turn = Matrix::map([&rows, &leads, torque], |p, [z, leads, torque]| {
        nodes!(p, Select(leads, Parts(Zero(), DivReal(torque, z)), Zero()))
    });
    cotangent.minus(&turn.transposed())
}
