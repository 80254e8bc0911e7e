//! Finding the first matrix of a batch that a `try_` form refuses. It waits for the device.

use argand_backends::{Error, raise};
use argand_ops::expr::Op;
use burn_core::tensor::{Bool, Tensor};

use super::operands::{Factored, one_norm, resized};
use crate::{ComplexTensor, Order, check};

/// Reads a flag for each of the matrices `a`, and makes an error of the first that is not set.
#[track_caller]
fn check_all<const D: usize>(
    op: &'static str,
    a: &ComplexTensor<D>,
    is_good: impl FnOnce() -> Tensor<D, Bool>,
    error: fn(&'static str, Vec<usize>) -> Error,
) -> Result<(), Error> {
    let dims = a.dims();
    if dims.contains(&0) {
        return Ok(());
    }
    check::outside_capture(op, a.pending.placement().table, "use the form without `try_`")?;
    let flags = crate::data::read(op, is_good())?;
    let Some(mut position) = flags.iter::<bool>().position(|is_good| !is_good) else {
        return Ok(());
    };
    let mut index = dims[..D - 2].to_vec();
    for len in index.iter_mut().rev() {
        (position, *len) = (position / *len, position % *len);
    }
    Err(error(op, index))
}

/// Refuses a matrix whose Cholesky factor `l` is not finite.
#[track_caller]
pub(super) fn check_definite<const D: usize>(
    op: &'static str,
    l: &ComplexTensor<D>,
) -> Result<(), Error> {
    // Its elements are no larger than roots, so their sum cannot overflow.
    let is_finite = || l.clone().without_autodiff().sum_dims(&[-2, -1]).is_finite();
    check_all(op, l, is_finite, raise::not_positive_definite)
}

/// Refuses a matrix whose eigenvalues or singular `values` are NaN. It is told from what was `read` of it
/// whether the iteration is to blame.
#[track_caller]
pub(super) fn check_converged<const D: usize>(
    op: &'static str,
    values: &ComplexTensor<D>,
    read: impl FnOnce() -> ComplexTensor<D>,
) -> Result<(), Error> {
    let has_values = || values.clone().without_autodiff().narrow(-1, 0, 1).then(Op::IsNan).equal(0);
    check_all(op, values, has_values, raise::no_convergence).map_err(|failure| {
        let is_finite = || {
            (read().without_autodiff().then(Op::IsFinite).then(Op::Not))
                .sum_dims(&[-2, -1])
                .equal(0)
        };
        check_all(op, values, is_finite, raise::not_finite).err().unwrap_or(failure)
    })
}

/// Zero for each matrix whose substitution takes zero to zero, and NaN where it divides by zero or
/// meets an element that is not finite.
pub(super) fn failures<const D: usize>(factored: &Factored<D>) -> ComplexTensor<D> {
    let factors = factored.factors();
    let zeros = ComplexTensor::zeros(
        resized(factors, [factors.dims()[D - 1], 1]),
        (&factors.device(), factors.dtype()),
    );
    factored.substitute(zeros, false).without_autodiff().sum_dim(-2).re()
}

/// Refuses a matrix that is singular to working precision. It is `factored` as it stands, and
/// `factorize` is given it with its rows and columns scaled.
#[track_caller]
pub(super) fn check_regular<const D: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
    factored: &Factored<D>,
    factorize: impl FnOnce(ComplexTensor<D>) -> Factored<D>,
) -> Result<(), Error> {
    let dtype = factored.factors().dtype();
    let is_regular = || {
        let scaled = equilibrated(a.clone().without_autodiff().cast(dtype)).eval();
        let inverse = factorize(scaled.clone()).inverse();
        let condition = one_norm(scaled).mul_real(one_norm(inverse)) + failures(factored);
        let limit = 2.0 / dtype.finfo().expect("it is a float").epsilon;
        condition.re().lower_equal(limit, Order::Lexicographic)
    };
    check_all(op, &a, is_regular, raise::singular)
}

/// Scales each row, and then each column, by a power of two, so that its largest entry is near one.
///
/// The scales are found as exponents, and applied in two halves, since they may be out of range.
fn equilibrated<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let exponents = a.clone().log2().re().floor().eval();
    let of_rows = exponents.clone().max_dim(-1, Order::Lexicographic);
    let of_columns = (exponents - of_rows.clone()).re().max_dim(-2, Order::Lexicographic);
    let both = (-(of_rows + of_columns)).eval();
    let half = (both.clone() * 0.5).floor().eval();
    let scaled = a.clone().mul_real(half.clone().exp2()).mul_real((both - half).exp2());
    scaled.select_if(a, 0)
}
