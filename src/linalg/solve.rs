//! Linear systems and inverses, in one call.

use argand_backends::{Error, System};

use super::Triangle;
use super::failure::check_regular;
use super::lu::Lu;
use super::operands::Factored;
use crate::check::or_panic;
use crate::readback::{Unverified, Verify};
use crate::{ComplexTensor, TensorOperand};

/// The `x` for which `a * x = b`, by Gaussian elimination with partial pivoting.
///
/// `a` is `[.., n, n]`. `b` is `[.., n, k]`, or with one axis fewer `[.., n]`. [`Lu`] keeps the
/// factors for more.
///
/// As in LAPACK, a pivot of exactly zero gives values that are not finite, in that matrix's result
/// alone. A singular matrix that rounding has made regular gives huge finite ones. [`try_solve`]
/// refuses both.
#[track_caller]
pub fn solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
) -> ComplexTensor<DB> {
    or_panic(or_panic(Lu::named("solve", a)).0.solve("solve", b, false))
}

/// [`solve`], but a matrix that is singular to working precision is an error that names it.
///
/// That is one whose reciprocal condition number in the 1-norm, after its rows and columns are scaled,
/// is below half an epsilon. Half precision is solved, and judged, in `f32`. It waits for the device.
#[track_caller]
pub fn try_solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
) -> Result<ComplexTensor<DB>, Error> {
    checked_solve(a, b).verify()
}

/// The async twin of [`try_solve`].
#[track_caller]
pub fn try_solve_async<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
) -> impl Future<Output = Result<ComplexTensor<DB>, Error>> + Send {
    checked_solve(a, b).verify_async()
}

#[track_caller]
fn checked_solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
) -> Result<Unverified<ComplexTensor<DB>>, Error> {
    let lu = Lu::named("solve", a.clone())?;
    let x = lu.0.solve("solve", b, false)?;
    Ok(Unverified::new(x, lu.check("solve", a)?))
}

/// The inverse of each matrix. A singular one is treated as by [`solve`].
#[doc(alias = "inv")]
#[track_caller]
pub fn inverse<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let Lu(factored) = or_panic(Lu::named("inverse", a));
    factored.inverse().cast(factored.dtype())
}

/// [`inverse`], but it refuses what [`try_solve`] does.
#[track_caller]
pub fn try_inverse<const D: usize>(a: ComplexTensor<D>) -> Result<ComplexTensor<D>, Error> {
    checked_inverse(a).verify()
}

/// The async twin of [`try_inverse`].
#[track_caller]
pub fn try_inverse_async<const D: usize>(
    a: ComplexTensor<D>,
) -> impl Future<Output = Result<ComplexTensor<D>, Error>> + Send {
    checked_inverse(a).verify_async()
}

#[track_caller]
fn checked_inverse<const D: usize>(
    a: ComplexTensor<D>,
) -> Result<Unverified<ComplexTensor<D>>, Error> {
    Ok(Lu::checked("inverse", a)?.map(|Lu(factored)| factored.inverse().cast(factored.dtype())))
}

/// [`solve`] for matrices that are zero outside one `triangle`. What they hold there is ignored.
///
/// A zero on the diagonal gives values that are not finite, in that matrix's result alone.
#[track_caller]
pub fn solve_triangular<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
    triangle: Triangle,
) -> ComplexTensor<DB> {
    or_panic(or_panic(triangular(a, triangle)).solve(TRIANGULAR, b, false))
}

/// [`solve_triangular`], but it refuses what [`try_solve`] does.
#[track_caller]
pub fn try_solve_triangular<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
    triangle: Triangle,
) -> Result<ComplexTensor<DB>, Error> {
    checked_solve_triangular(a, b, triangle).verify()
}

/// The async twin of [`try_solve_triangular`].
#[track_caller]
pub fn try_solve_triangular_async<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
    triangle: Triangle,
) -> impl Future<Output = Result<ComplexTensor<DB>, Error>> + Send {
    checked_solve_triangular(a, b, triangle).verify_async()
}

#[track_caller]
fn checked_solve_triangular<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: impl TensorOperand<DB>,
    triangle: Triangle,
) -> Result<Unverified<ComplexTensor<DB>>, Error> {
    let factored = triangular(a.clone(), triangle)?;
    let x = factored.solve(TRIANGULAR, b, false)?;
    let read = if triangle == Triangle::Lower { a.tril(0) } else { a.triu(0) };
    let factorize = |scaled| or_panic(triangular(scaled, triangle));
    Ok(Unverified::new(x, check_regular(TRIANGULAR, read, &factored, factorize)?))
}

const TRIANGULAR: &str = "solve_triangular";

#[track_caller]
fn triangular<const D: usize>(
    a: ComplexTensor<D>,
    triangle: Triangle,
) -> Result<Factored<D>, Error> {
    Factored::new(TRIANGULAR, System::Triangular(triangle), a, |a| [a])
}
