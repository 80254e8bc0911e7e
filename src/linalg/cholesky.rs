//! Cholesky factorisation.

use argand_backends::{CholeskySpec, Error, System};

use super::failure::check_definite;
use super::operands::{Factored, run, side, widened};
use crate::check::or_panic;
use crate::readback::{Unverified, Verify};
use crate::{ComplexTensor, TensorOperand};

/// The lower triangular `l` for which `a = l l^H`, or if `upper` its adjoint.
///
/// Either way it reads the lower triangle of `[.., n, n]`, and the real parts of the diagonal. The
/// gradient is Hermitian. A matrix that is not positive definite gives NaN, in its own result
/// alone.
#[track_caller]
pub fn cholesky<const D: usize>(a: ComplexTensor<D>, upper: bool) -> ComplexTensor<D> {
    let dtype = a.dtype();
    oriented(or_panic(lower(a)), upper).cast(dtype)
}

/// [`cholesky`], but a matrix that is not positive definite is an error that names it. It waits for
/// the device.
#[track_caller]
pub fn try_cholesky<const D: usize>(
    a: ComplexTensor<D>,
    upper: bool,
) -> Result<ComplexTensor<D>, Error> {
    checked_cholesky(a, upper).verify()
}

/// The async twin of [`try_cholesky`].
#[track_caller]
pub fn try_cholesky_async<const D: usize>(
    a: ComplexTensor<D>,
    upper: bool,
) -> impl Future<Output = Result<ComplexTensor<D>, Error>> + Send {
    checked_cholesky(a, upper).verify_async()
}

#[track_caller]
fn checked_cholesky<const D: usize>(
    a: ComplexTensor<D>,
    upper: bool,
) -> Result<Unverified<ComplexTensor<D>>, Error> {
    let (dtype, l) = (a.dtype(), lower(a)?);
    let check = check_definite("cholesky", &l)?;
    Ok(Unverified::new(oriented(l, upper).cast(dtype), check))
}

#[track_caller]
fn lower<const D: usize>(a: ComplexTensor<D>) -> Result<ComplexTensor<D>, Error> {
    side("cholesky", &a.dims());
    let [l] = run(CholeskySpec, &[&widened("cholesky", a)?]);
    Ok(l)
}

fn oriented<const D: usize>(l: ComplexTensor<D>, upper: bool) -> ComplexTensor<D> {
    if upper { l.adjoint() } else { l }
}

/// The Cholesky factorisation of Hermitian positive definite matrices, for solving with them many
/// times.
///
/// It takes half the work of [`Lu`](super::Lu). Gradients reach the matrices through each solve,
/// and reuse the factor.
#[doc(alias = "cho_factor")]
#[derive(Clone, Debug)]
pub struct Cholesky<const D: usize>(Factored<D>);

impl<const D: usize> Cholesky<D> {
    /// Factorises `[.., n, n]`, as [`cholesky`] does.
    #[track_caller]
    pub fn new(a: ComplexTensor<D>) -> Self {
        or_panic(Self::unchecked(a))
    }

    /// [`Self::new`], but it refuses what [`try_cholesky`] does.
    #[track_caller]
    pub fn try_new(a: ComplexTensor<D>) -> Result<Self, Error> {
        Self::checked(a).verify()
    }

    /// The async twin of [`Self::try_new`].
    #[track_caller]
    pub fn try_new_async(a: ComplexTensor<D>) -> impl Future<Output = Result<Self, Error>> + Send {
        Self::checked(a).verify_async()
    }

    #[track_caller]
    fn checked(a: ComplexTensor<D>) -> Result<Unverified<Self>, Error> {
        let own = Self::unchecked(a)?;
        let check = check_definite("Cholesky::new", own.0.factors())?;
        Ok(Unverified::new(own, check))
    }

    /// The `x` for which `a * x = b`. `b` is `[.., n, k]`, or with one axis fewer `[.., n]`.
    #[doc(alias = "cholesky_solve")]
    #[track_caller]
    pub fn solve<const DB: usize>(&self, b: impl TensorOperand<DB>) -> ComplexTensor<DB> {
        or_panic(self.0.solve("Cholesky::solve", b, false))
    }

    #[track_caller]
    fn unchecked(a: ComplexTensor<D>) -> Result<Self, Error> {
        Factored::new("Cholesky::new", System::Cholesky, a, |a| run::<D, 1>(CholeskySpec, &[&a]))
            .map(Self)
    }
}
