//! LU factorisation.

use argand_backends::{Error, LuSpec, System};

use super::failure::check_regular;
use super::operands::{Factored, check_room, counting, identity, resized, run, widened};
use crate::check::{self, or_panic};
use crate::readback::{Check, Unverified, Verify};
use crate::{ComplexTensor, TensorOperand};

/// The factors of `a = p l u`, by Gaussian elimination with partial pivoting.
///
/// For `[.., m, n]`, the permutation `p` is `[.., m, m]`, `l` is `[.., m, k]` with ones on its
/// diagonal, and `u` is `[.., k, n]`, where `k` is the smaller of `m` and `n`. A singular matrix
/// has finite factors too. To solve with the factors, use [`Lu`].
#[track_caller]
pub fn lu<const D: usize>(
    a: ComplexTensor<D>,
) -> (ComplexTensor<D>, ComplexTensor<D>, ComplexTensor<D>) {
    let (op, dtype) = ("lu", a.dtype());
    let [rows, columns] = check::matrices(op, &a.dims());
    or_panic(check_room(op, &a, &resized(&a, [rows; 2])));
    let (inner, a) = (rows.min(columns), or_panic(widened(op, a)));
    let [factors, pivots] = run(LuSpec { is_scaled: false }, &[&a]);
    let order = match columns {
        0 => counting(&a, rows).expand(resized(&a, [1, rows])),
        _ => pivots.detach().narrow(-2, 0, rows).transpose() + 1,
    };
    let p = counting(&a, rows).transpose().same(order);
    let l = factors.clone().narrow(-1, 0, inner).tril(-1) + identity(&a, [rows, inner]);
    (p.cast(dtype), l.cast(dtype), factors.narrow(-2, 0, inner).triu(0).cast(dtype))
}

/// The LU factorisation of square matrices, for solving with them many times.
///
/// Gradients reach the matrices through each solve, and reuse the factors.
#[doc(alias = "lu_factor")]
#[derive(Clone, Debug)]
pub struct Lu<const D: usize>(pub(super) Factored<D>);

impl<const D: usize> Lu<D> {
    /// Factorises `[.., n, n]`. A singular matrix is treated as by [`solve`](super::solve()).
    #[track_caller]
    pub fn new(a: ComplexTensor<D>) -> Self {
        or_panic(Self::named("Lu::new", a))
    }

    /// [`Self::new`], but it refuses what [`try_solve`](super::try_solve) does.
    #[track_caller]
    pub fn try_new(a: ComplexTensor<D>) -> Result<Self, Error> {
        Self::checked("Lu::new", a).verify()
    }

    /// The async twin of [`Self::try_new`].
    #[track_caller]
    pub fn try_new_async(a: ComplexTensor<D>) -> impl Future<Output = Result<Self, Error>> + Send {
        Self::checked("Lu::new", a).verify_async()
    }

    /// The `x` for which `a * x = b`. `b` is `[.., n, k]`, or with one axis fewer `[.., n]`.
    #[doc(alias = "lu_solve")]
    #[track_caller]
    pub fn solve<const DB: usize>(&self, b: impl TensorOperand<DB>) -> ComplexTensor<DB> {
        or_panic(self.0.solve("Lu::solve", b, false))
    }

    /// The `x` for which `a.adjoint() * x = b`.
    #[track_caller]
    pub fn solve_adjoint<const DB: usize>(&self, b: impl TensorOperand<DB>) -> ComplexTensor<DB> {
        or_panic(self.0.solve("Lu::solve_adjoint", b, true))
    }

    #[track_caller]
    pub(super) fn named(op: &'static str, a: ComplexTensor<D>) -> Result<Self, Error> {
        Factored::new(op, System::Lu, a, |a| run::<D, 2>(LuSpec { is_scaled: true }, &[&a]))
            .map(Self)
    }

    #[track_caller]
    pub(super) fn checked(
        op: &'static str,
        a: ComplexTensor<D>,
    ) -> Result<Unverified<Self>, Error> {
        let lu = Self::named(op, a.clone())?;
        let check = lu.check(op, a)?;
        Ok(Unverified::new(lu, check))
    }

    /// Refuses the first of its matrices `a` that is singular to working precision.
    #[track_caller]
    pub(super) fn check(
        &self,
        op: &'static str,
        a: ComplexTensor<D>,
    ) -> Result<Option<Check>, Error> {
        check_regular(op, a, &self.0, |scaled| Self::new(scaled).0)
    }
}
