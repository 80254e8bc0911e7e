//! Products with vectors.

use argand_backends::MatmulMethod;

use crate::check;
use crate::matmul::{Labelled, apart, batch, check_inner};
use crate::{ComplexTensor, TensorOperand};

/// Multiplies matrices by vectors: `[.., m, n]` times `[.., n]` is `[.., m]`.
#[doc(alias = "mv")]
#[track_caller]
pub fn matvec<const DM: usize, const DV: usize>(
    matrix: ComplexTensor<DM>,
    vector: impl TensorOperand<DV>,
) -> ComplexTensor<DV> {
    let (op, a, b) = ("matvec", matrix.dims(), vector.lengths());
    let sides = check::matrices(op, &a);
    let lens = [batch(op, [&a, &b], [2, 1]), sides.to_vec()].concat();
    check_inner(op, [&a, &b], [DM - 1, DV - 1]);
    let vector = Labelled::new(op, vector, (0..DV - 1).chain([DV]));
    Labelled::new(op, matrix, 0..DM)
        .times(op, vector, apart(0..DV), &lens, MatmulMethod::default())
        .into_tensor()
}

/// Multiplies every element of one vector by every element of another, and conjugates neither:
/// `[.., m]` and `[.., n]` give `[.., m, n]`.
#[track_caller]
pub fn outer<const D: usize, const R: usize>(
    lhs: ComplexTensor<D>,
    rhs: impl TensorOperand<D>,
) -> ComplexTensor<R> {
    let (op, a, b) = ("outer", lhs.dims(), rhs.lengths());
    let lens = [batch(op, [&a, &b], [1, 1]), vec![a[D - 1], b[D - 1]]].concat();
    check::rank(op, &lens, R);
    let rhs = Labelled::new(op, rhs, (0..D - 1).chain([D]));
    Labelled::new(op, lhs, 0..D)
        .times(op, rhs, apart(0..R), &lens, MatmulMethod::default())
        .into_tensor()
}
