//! The singular value decomposition. A matrix that is not square is first reduced to a triangle by QR.

use argand_ops::plan::linalg::Problem;

use faer::linalg::matmul::matmul;

use faer::{Accum, Par};

use super::batch::{Algorithm, Iterative};
use super::entry::{Entry, Float, Scalar};
use super::matrix::Matrix;
use super::spectrum::{decompose, fix_phases};
use crate::{QrSpec, SvdSpec};

impl Iterative for SvdSpec {
    fn decompose<F: Float>(
        &self,
        a: &mut Matrix<Scalar<F>>,
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        if a.rows == a.columns {
            return decompose(Problem::Singular, a, outputs, threads);
        }
        // The transpose of a wide matrix has the transposed factors, in the other order.
        let (is_wide, longer, side) =
            (a.rows < a.columns, a.rows.max(a.columns), a.rows.min(a.columns));
        let mut tall = Matrix::zeros([longer, side]);
        tall.view_mut().copy_from(if is_wide { a.view().transpose() } else { a.view() });
        let inner = if *self == Self::Full { longer } else { side };
        let mut factors = [[longer, inner], [inner, side]].map(Matrix::zeros);
        QrSpec { is_reduced: inner == side }.blocked(&mut [tall], &mut factors, threads);
        let [q, r] = factors.each_ref().map(Matrix::view);

        let mut found = [[1, side], [side; 2], [side; 2]].map(Matrix::zeros);
        decompose(
            Problem::Singular,
            &mut Matrix::of(r.subrows(0, side)),
            &mut found[..outputs.len()],
            threads,
        );
        outputs[0].cells.copy_from_slice(&found[0].cells);
        if let [_, u, vh] = outputs {
            let (u, vh) = (u.view_mut(), vh.view_mut());
            let (long, mut short) =
                if is_wide { (vh.transpose_mut(), u.transpose_mut()) } else { (u, vh) };
            let (first, mut rest) = long.split_at_col_mut(side);
            matmul(
                first,
                Accum::Replace,
                q.get(.., ..side),
                found[1].view(),
                Scalar::<F>::splat(1.0),
                threads,
            );
            rest.copy_from(q.get(.., side..));
            short.copy_from(found[2].view());
            fix_phases(outputs);
        }
    }
}
