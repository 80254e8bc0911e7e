//! Making the two parts uncorrelated, with a variance of one, as in Trabelsi et al. (2018).

use burn_core::tensor::Tensor;

use crate::{Complex, ComplexTensor, RealTensorExt};

/// A real 2x2 matrix for each place, by its columns: what it makes of 1 and of `i`.
#[derive(Clone)]
pub(super) struct Matrices<const D: usize>([ComplexTensor<D>; 2]);

impl<const D: usize> Matrices<D> {
    /// Lays `[count, 2, 2]` out in `shape`.
    pub(super) fn from_tensor(matrices: Tensor<3>, shape: [usize; D]) -> Self {
        let rows = ComplexTensor::<2>::view_as_complex(matrices);
        let row = |row| rows.clone().narrow(1, row, 1).reshape(shape).into_parts();
        let ((a, b), (c, d)) = (row(0), row(1));
        Self([ComplexTensor::from_parts(a, c), ComplexTensor::from_parts(b, d)])
    }

    /// As `[count, 2, 2]`. They must be symmetric.
    pub(super) fn into_tensor(self) -> Tensor<3> {
        let rows = self.0.map(|column| column.reshape([-1, 1]));
        ComplexTensor::cat(rows.into(), 1).view_as_real()
    }

    /// The covariances over `axes` of the parts of values whose mean is zero.
    pub(super) fn covariance((re, im): &(Tensor<D>, Tensor<D>), axes: &[usize]) -> Self {
        let column = |part: &Tensor<D>| {
            (ComplexTensor::from_parts(re.clone(), im.clone()) * part.clone()).mean_dims(axes)
        };
        Self([column(re), column(im)])
    }

    /// Applies them to the values with these parts.
    pub(super) fn times(self, (re, im): (Tensor<D>, Tensor<D>)) -> ComplexTensor<D> {
        let Self([first, second]) = self;
        first * re + second * im
    }

    /// Applies `inner` first.
    pub(super) fn after(self, inner: Self) -> Self {
        Self(inner.0.map(|column| self.clone().times(column.into_parts())))
    }

    /// `(V + epsilon)^(-1/2)` of covariances `V`.
    ///
    /// For a trace of one and the determinant `s^2`, that is `(adj(V) + s) / (s * sqrt(1 + 2s))`.
    /// Scaling to that trace keeps the determinant in range.
    ///
    /// Roots and quotients are this crate's. Burn's gradients of them call `pow`, which in `f64` takes
    /// down NVIDIA's Vulkan driver.
    pub(super) fn inverse_root(self, epsilon: f64) -> Self {
        let Self([first, second]) = self;
        let ii = second.imag();
        let trace = first.clone().real() + ii.clone() + 2.0 * epsilon;
        let (rr, ri) = (first / trace.clone()).into_parts();
        let (ii, epsilon) =
            ComplexTensor::into_parts((ii.complex() + Complex::new(0.0, epsilon)) / trace.clone());
        // Values on a line have a determinant of zero, which may round to less.
        let own = (rr.clone() * ii.clone() - ri.clone() * ri.clone()).clamp_min(0.0);
        let root = (own + epsilon.clone() * (-epsilon.clone() + 1.0)).complex().sqrt().real();
        let rest = ((root.clone().complex() * 2 + 1) * trace).sqrt();
        let (shift, divisor) = (epsilon + root.clone(), (rest * root).real());
        let (first, second) = ((ii + shift.clone(), -ri.clone()), (-ri, rr + shift));
        Self([first, second].map(|(re, im)| ComplexTensor::from_parts(re, im) / divisor.clone()))
    }
}
