//! Functions of square matrices.

use argand_backends::{DeterminantSpec, ExpmSpec};
use argand_ops::scalar::linalg::DeterminantForm;
use burn_core::tensor::Tensor;

use super::lu::Lu;
use super::operands::{identity, run, side, widened};
use crate::ComplexTensor;
use crate::check::or_panic;

/// The determinant of each matrix: `[.., n, n]` gives `[.., 1, 1]`.
///
/// That of a large matrix is often out of range, which [`slogdet`] avoids. The gradient is right at a
/// singular matrix too.
#[track_caller]
pub fn det<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let [value] = determinant("det", a, DeterminantForm::Value);
    value
}

/// The phase of each determinant, and the logarithm of its modulus. Both are `[.., 1, 1]`.
///
/// An exactly singular matrix gives zero and negative infinity.
#[track_caller]
pub fn slogdet<const D: usize>(a: ComplexTensor<D>) -> (ComplexTensor<D>, Tensor<D>) {
    let [phase, log_abs] = determinant("slogdet", a, DeterminantForm::Logarithm);
    (phase, log_abs.real())
}

#[track_caller]
fn determinant<const D: usize, const N: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
    form: DeterminantForm,
) -> [ComplexTensor<D>; N] {
    let Lu(factored) = or_panic(Lu::named(op, a));
    let mut outputs =
        run::<D, N>(DeterminantSpec(form), &factored.parts.iter().collect::<Vec<_>>());
    if factored.factors().dims()[D - 1] == 0 {
        outputs[0] = outputs[0].clone() + 1;
    }
    outputs.map(|output| output.cast(factored.dtype()))
}

/// The exponential of each matrix, by scaling and squaring.
///
/// On a CubeCL device, matrices too large for one cube are squared at most 32 times, or 64 in
/// `f64`. Past a norm of about two to that power, elements that have not settled by then are NaN.
#[doc(alias = "matrix_exp")]
#[track_caller]
pub fn expm<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    side("expm", &a.dims());
    let dtype = a.dtype();
    let [exponential] = run(ExpmSpec, &[&or_panic(widened("expm", a))]);
    exponential.cast(dtype)
}

/// Each matrix to an integer `power`, by repeated squaring. A negative one is that of the
/// [`inverse`](super::inverse), and zero gives the identity.
#[track_caller]
pub fn matrix_power<const D: usize>(a: ComplexTensor<D>, power: i64) -> ComplexTensor<D> {
    let (op, dtype) = ("matrix_power", a.dtype());
    let side = side(op, &a.dims());
    let base =
        if power < 0 { or_panic(Lu::named(op, a)).0.inverse() } else { or_panic(widened(op, a)) };
    let power = power.unsigned_abs();
    let Some(top) = power.checked_ilog2() else {
        // This keeps the batch, and gives the matrices a gradient of zero.
        let never = ComplexTensor::zeros([1; D], (&base.device(), base.dtype()));
        return base.clone().select_if(never, identity(&base, [side; 2])).cast(dtype);
    };
    let step = |result: ComplexTensor<D>, bit: u32| {
        let square = result.clone().matmul(result);
        if power >> bit & 1 == 1 { square.matmul(base.clone()) } else { square }
    };
    (0..top).rev().fold(base.clone(), step).cast(dtype)
}
