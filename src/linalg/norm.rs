//! Norms of matrices.

use burn_core::tensor::Tensor;

use super::operands::{one_norm, widened};
use super::svd::singular_values;
use crate::ComplexTensor;
use crate::check::{self, or_panic};

/// What [`matrix_norm`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixNorm {
    /// The root of the sum of the squared moduli.
    Frobenius,
    /// The largest singular value, which is the 2-norm.
    Spectral,
    /// The sum of the singular values.
    Nuclear,
    /// The largest sum of the moduli in a column.
    One,
    /// The largest sum of the moduli in a row.
    Infinity,
}

/// The `norm` of each matrix: `[.., m, n]` gives `[.., 1, 1]`. That of an empty matrix is zero.
#[track_caller]
pub fn matrix_norm<const D: usize>(a: ComplexTensor<D>, norm: MatrixNorm) -> Tensor<D> {
    let (op, dtype) = ("matrix_norm", a.dtype());
    let is_empty = check::matrices(op, &a.dims()).contains(&0);
    let wide = match norm {
        _ if is_empty => a.sum_dims(&[-2, -1]),
        MatrixNorm::Frobenius => return a.norm_over(op, &[-2, -1]),
        MatrixNorm::Spectral => singular_values(op, a).narrow(-1, 0, 1),
        MatrixNorm::Nuclear => singular_values(op, a).sum_dim(-1),
        MatrixNorm::One => one_norm(or_panic(widened(op, a))),
        MatrixNorm::Infinity => one_norm(or_panic(widened(op, a)).transpose()),
    };
    wide.cast(dtype).real()
}
