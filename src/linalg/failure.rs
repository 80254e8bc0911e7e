//! Finding the first matrix of a batch that a `try_` form refuses. It waits for the device.

use argand_backends::{Error, raise};
use argand_ops::expr::Op;
use burn_core::tensor::{Bool, Tensor};

use super::operands::{Factored, resized};
use crate::{ComplexTensor, Order, check};

/// Reads a flag for each of the matrices `a`, and makes an error of the first that is not set.
#[track_caller]
pub(super) fn check_all<const D: usize>(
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

/// The largest sum of the moduli in a column.
fn one_norm<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    a.then(Op::Abs).sum_dim(-2).max_dim(-1, Order::Lexicographic)
}
