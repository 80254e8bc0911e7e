//! Making the two parts uncorrelated, with a variance of one, as in Trabelsi et al. (2018).
//!
//! The entries of a covariance overflow long before the values do, and for values near a line they round
//! away its smaller eigenvalue. So values are turned until such a line is the real axis, and the
//! covariance is kept as two deviations and a correlation.

use argand_ops::expr::Op;
use burn_core::tensor::Tensor;

use crate::pending::Pending;
use crate::{Complex, ComplexTensor, Order};

/// Values are multiplied by this first, so that no difference or modulus overflows.
const SHRINK: f64 = 0.125;

/// A real 2x2 matrix for each place, by its columns: what it makes of 1 and of `i`.
#[derive(Clone)]
pub(super) struct RealMatrices<const D: usize>([ComplexTensor<D>; 2]);

impl<const D: usize> RealMatrices<D> {
    /// Lays `[count, 2]` out in `shape`. Each element is a row.
    pub(super) fn from_rows(rows: ComplexTensor<2>, shape: [usize; D]) -> Self {
        let [top, bottom] = [0, 1].map(|row| rows.clone().narrow(1, row, 1).reshape(shape));
        Self([parts(top.clone(), bottom.clone()), parts(top.im(), bottom.im())])
    }

    /// The inverse of [`Self::from_rows`] for symmetric matrices, as `[count, 2, 2]`.
    pub(super) fn into_tensor(self) -> Tensor<3> {
        let Self([first, second]) = self;
        let rows = [first.clone(), parts(first.im(), second.im())].map(|row| row.reshape([-1, 1]));
        ComplexTensor::cat(rows.into(), 1).view_as_real()
    }

    pub(super) fn times(self, z: ComplexTensor<D>) -> ComplexTensor<D> {
        let Self([first, second]) = self;
        first.mul_real(z.clone()) + second.mul_real(z.im())
    }

    /// Applies `inner` first.
    pub(super) fn after(self, inner: Self) -> Self {
        Self(inner.0.map(|column| self.clone().times(column)))
    }
}

/// `real(re) + real(im) i`.
fn parts<const D: usize>(re: ComplexTensor<D>, im: ComplexTensor<D>) -> ComplexTensor<D> {
    ComplexTensor::binary("whiten", Op::Parts, re, im)
}

/// Values with their moments, in a frame whose real axis is `direction`.
pub(super) struct Whitening<const D: usize> {
    /// The values, from any origin.
    turned: ComplexTensor<D>,
    mean: ComplexTensor<D>,
    direction: ComplexTensor<D>,
    /// The root of each part's variance, as that part.
    deviations: ComplexTensor<D>,
    /// The same, with epsilon added to the variances.
    scales: ComplexTensor<D>,
    /// The covariance of the two parts, over both scales.
    correlation: ComplexTensor<D>,
}

impl<const D: usize> Whitening<D> {
    /// By the moments of `z` over `axes`.
    pub(super) fn of_batch(z: ComplexTensor<D>, axes: &[usize], epsilon: f64) -> Self {
        // The result depends on neither the origin nor the direction, so they have no gradient.
        let constant = z.clone().without_autodiff();
        let first = axes.iter().fold(constant.clone(), |z, &axis| z.narrow(axis, 0, 1));
        let origin = (first * SHRINK).eval();
        let farthest = (constant * SHRINK - origin.clone()).max_dims(axes, Order::Magnitude);
        let farthest = farthest.clone().select_if(farthest, 1).eval();
        let terms = [z * SHRINK, origin, farthest.clone()].map(|tensor| tensor.pending.into());
        let turned = ComplexTensor::new(Pending::apply("whiten", Op::Rotated, terms)).eval();

        let mean = turned.clone().mean_dims(axes);
        let centred = || turned.clone() - mean.clone();
        let deviations =
            parts(centred().re().root_mean_square(axes), centred().im().root_mean_square(axes))
                .eval();
        let scales = padded(&deviations, epsilon.sqrt() * SHRINK);
        let standard = standardised(centred(), &scales);
        let correlation = standard.clone().re().mul_real(standard.im()).mean_dims(axes);
        Self { turned, mean, direction: farthest.sign().eval(), deviations, scales, correlation }
    }

    /// By a given `mean` and `covariance`.
    pub(super) fn of_moments(
        z: ComplexTensor<D>,
        mean: ComplexTensor<D>,
        RealMatrices([first, second]): RealMatrices<D>,
        epsilon: f64,
    ) -> Self {
        let deviations = parts(first.clone().re().sqrt(), second.im().sqrt()).eval();
        let scales = padded(&deviations, epsilon.sqrt());
        let correlation = first.im().div_real(scales.clone()).div_real(scales.clone().im()).eval();
        Self { turned: z, direction: mean.ones_like(), mean, deviations, scales, correlation }
    }

    /// The covariance of a batch, without epsilon.
    pub(super) fn covariance(&self) -> RealMatrices<D> {
        let [direction, deviations, scales, correlation] =
            [&self.direction, &self.deviations, &self.scales, &self.correlation]
                .map(|moment| moment.clone().without_autodiff());
        let [deviations, scales] = [deviations, scales].map(|root| (root / SHRINK).eval());
        let variances =
            ComplexTensor::binary("whiten", Op::MulParts, deviations.clone(), deviations);
        let both = correlation.mul_real(scales.clone()).mul_real(scales.im());
        let turned =
            RealMatrices([parts(variances.clone(), both.clone()), parts(both, variances.im())]);
        let axes = [direction.clone().conj(), direction.clone().conj() * Complex::new(0.0, 1.0)];
        RealMatrices(turned.after(RealMatrices(axes)).0.map(|column| column * direction.clone()))
    }

    /// `(V + epsilon)^(-1/2) * (z - mean)`, as matrices and the values to apply them to.
    ///
    /// The inverse root of `V` is `(adj(V) + d) / (d * sqrt(trace(V) + 2d))`, where `d^2` is its
    /// determinant. Here it is applied to values over their scales, so that every term is near one.
    pub(super) fn into_factors(self) -> (RealMatrices<D>, ComplexTensor<D>) {
        let Self { turned, mean, direction, scales, correlation: rho, .. } = self;
        let unit = scales.clone().sign();
        let (cos, sin) = (unit.clone().re(), unit.im());
        // The correlation of given moments may round to one, or past it.
        let least = turned.dtype().finfo().expect("it is a float").epsilon;
        let square = (1 - rho.clone()).mul_real(rho.clone() + 1).re();
        let delta = square.max_pair(least, Order::Lexicographic).sqrt().eval();
        let trace = cos.clone().mul_real(sin.clone()).mul_real(delta.clone()) * 2 + 1;
        let factor = direction.div_real(trace.sqrt().mul_real(delta.clone())).eval();
        let first = parts(
            sin.clone() + cos.clone().mul_real(delta.clone()),
            -cos.clone().mul_real(rho.clone()),
        );
        let second = parts(-sin.clone().mul_real(rho), cos + sin.mul_real(delta));
        let columns = [first, second].map(|column| (column * factor.clone()).eval());
        (RealMatrices(columns), standardised(turned - mean, &scales))
    }
}

/// The hypotenuse of each part and `floor`.
fn padded<const D: usize>(deviations: &ComplexTensor<D>, floor: f64) -> ComplexTensor<D> {
    let padded = |part| ComplexTensor::binary("whiten", Op::Parts, part, floor).then(Op::Abs);
    parts(padded(deviations.clone()), padded(deviations.clone().im())).eval()
}

/// Each part over that of `scales`.
fn standardised<const D: usize>(
    z: ComplexTensor<D>,
    scales: &ComplexTensor<D>,
) -> ComplexTensor<D> {
    parts(z.clone().div_real(scales.clone()), z.im().div_real(scales.clone().im()))
}
