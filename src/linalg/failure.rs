//! Finding the first matrix of a batch that a `try_` form refuses.

use argand_backends::{Error, raise};
use argand_ops::expr::Op;
use burn_core::tensor::{Bool, Tensor};

use super::operands::{Factored, one_norm, resized};
use crate::readback::{Check, download};
use crate::{ComplexTensor, Order, check};

/// A check of the matrices `a`, unless there are none.
fn check_of<const D: usize, F>(
    op: &'static str,
    a: &ComplexTensor<D>,
    outcome: impl FnOnce() -> F,
) -> Result<Option<Check>, Error>
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    if a.dims().contains(&0) {
        return Ok(None);
    }
    let table = a.pending.placement().table;
    check::outside_capture(op, table, "use the form without `try_`")?;
    Ok(Some(Check::new(op, table, outcome())))
}

/// Reads a flag for each matrix, and makes an error of the first that is not set.
async fn require<const D: usize>(
    op: &'static str,
    is_good: Tensor<D, Bool>,
    error: fn(&'static str, Vec<usize>) -> Error,
) -> Result<(), Error> {
    let mut index = is_good.dims()[..D - 2].to_vec();
    let flags = download(op, is_good).await?;
    let Some(mut position) = flags.iter::<bool>().position(|is_good| !is_good) else {
        return Ok(());
    };
    for len in index.iter_mut().rev() {
        (position, *len) = (position / *len, position % *len);
    }
    Err(error(op, index))
}

/// Refuses a matrix whose Cholesky factor `l` is not finite.
pub(super) fn check_definite<const D: usize>(
    op: &'static str,
    l: &ComplexTensor<D>,
) -> Result<Option<Check>, Error> {
    // Its elements are no larger than roots, so their sum cannot overflow.
    let is_finite = || l.clone().without_autodiff().sum_dims(&[-2, -1]).is_finite();
    check_of(op, l, || require(op, is_finite(), raise::not_positive_definite))
}

/// Refuses a matrix whose eigenvalues or singular `values` are NaN. It is told from what was `read` of it
/// whether the iteration is to blame.
pub(super) fn check_converged<const D: usize>(
    op: &'static str,
    values: &ComplexTensor<D>,
    read: impl FnOnce() -> ComplexTensor<D> + Send + 'static,
) -> Result<Option<Check>, Error> {
    check_of(op, values, || {
        let first = values.clone().without_autodiff().narrow(-1, 0, 1);
        let has_values = first.then(Op::IsNan).equal(0);
        async move {
            let Err(failure) = require(op, has_values, raise::no_convergence).await else {
                return Ok(());
            };
            let is_bad = read().without_autodiff().then(Op::IsFinite).then(Op::Not);
            require(op, is_bad.sum_dims(&[-2, -1]).equal(0), raise::not_finite).await?;
            Err(failure)
        }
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
) -> Result<Option<Check>, Error> {
    let dtype = factored.factors().dtype();
    let is_regular = || {
        let scaled = equilibrated(a.clone().without_autodiff().cast(dtype)).eval();
        let inverse = factorize(scaled.clone()).inverse();
        let condition = one_norm(scaled).mul_real(one_norm(inverse)) + failures(factored);
        let limit = 2.0 / dtype.finfo().expect("it is a float").epsilon;
        condition.re().lower_equal(limit, Order::Lexicographic)
    };
    check_of(op, &a, || require(op, is_regular(), raise::singular))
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
