//! Covariances and correlations.

use argand_backends::wide;
use argand_ops::expr::Op;
use burn_core::tensor::AsIndex;

use crate::{ComplexTensor, Order, check};

/// The observations run along `dim`, which is one of the last two axes, and the variables along the other. Any
/// axes before those are a batch. The result is exactly Hermitian, and half precision is computed in `f32`.
impl<const D: usize> ComplexTensor<D> {
    /// The covariance matrix: entry `[i, j]` is the sum of `(z[i] - mean[i]) * conj(z[j] - mean[j])`, over
    /// `n - correction_factor`. NumPy's default is `z.cov(1, 1)`.
    #[track_caller]
    pub fn cov(self, dim: impl AsIndex, correction_factor: usize) -> Self {
        let (dtype, rows) = (self.dtype(), self.centred_rows("cov", dim));
        let divisor = rows.dims()[D - 1].saturating_sub(correction_factor) as f64;
        // Each factor is scaled, since the sum could overflow where the result does not.
        (rows * divisor.sqrt().recip()).gram().cast(dtype)
    }

    /// [`Self::cov`] over the deviations of both variables. As in NumPy, each part is clipped to -1 and 1.
    #[track_caller]
    pub fn corrcoef(self, dim: impl AsIndex) -> Self {
        let (dtype, rows) = (self.dtype(), self.centred_rows("corrcoef", dim));
        let norms = rows.clone().l2_norm(-1);
        let unclipped = (rows / norms).gram();
        let clipped =
            |part: Self| part.min_pair(1, Order::Lexicographic).max_pair(-1, Order::Lexicographic);
        let (re, im) = (clipped(unclipped.clone().re()), clipped(unclipped.im()));
        Self::binary("corrcoef", Op::Parts, re, im).cast(dtype)
    }

    /// A row for each variable. Measuring from its first value makes a constant one exactly zero.
    #[track_caller]
    fn centred_rows(self, op: &'static str, dim: impl AsIndex) -> Self {
        let (axis, shape, precision) = (check::axis(op, dim, D), self.dims(), wide(self.dtype()));
        check::matrices(op, &shape);
        assert!(
            axis + 2 >= D,
            "{op}: the observations must run along one of the last two axes of {shape:?}, not along axis {axis}"
        );
        let rows = self.cast(precision).swap_dims(axis, -1);
        let first = rows.clone().without_autodiff().narrow(-1, 0, shape[axis].min(1));
        let moved = (rows - first).eval();
        moved.clone() - moved.mean_dim(-1)
    }

    /// The products of its rows with their conjugates.
    fn gram(self) -> Self {
        let halves = self.clone().matmul(self.adjoint()) * 0.5;
        (halves.clone().adjoint() + halves).eval()
    }
}
