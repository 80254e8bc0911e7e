//! The singular value decomposition.

use argand_backends::{Error, SvdSpec};
use burn_core::tensor::{DType, Tensor};

use super::failure::check_converged;
use super::operands::{check_room, identity, resized, run, widened};
use crate::ComplexTensor;
use crate::check::{self, or_panic};
use crate::readback::{Unverified, Verify};

/// `u`, `s` and `vh`.
type Factors<const D: usize> = (ComplexTensor<D>, Tensor<D>, ComplexTensor<D>);

/// Which singular vectors [`svd_with`] gives. The default is one pair for each singular value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct SvdOptions {
    is_full: bool,
    largest: Option<usize>,
}

impl SvdOptions {
    /// The reduced factors, as [`svd`] gives them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Square factors, whose further vectors complete the bases and pass on no gradient. This replaces
    /// [`Self::largest`].
    #[doc(alias = "full_matrices")]
    pub fn full(self) -> Self {
        Self { is_full: true, largest: None }
    }

    /// Only the `count` largest values with their vectors, or all if there are fewer. This replaces
    /// [`Self::full`].
    ///
    /// They are cut from the whole decomposition, so they take as long, and their gradient is exact.
    #[doc(alias = "truncated")]
    pub fn largest(self, count: usize) -> Self {
        Self { is_full: false, largest: Some(count) }
    }
}

/// The factors `(u, s, vh)` of `a = (u * s) vh`.
///
/// For `[.., m, n]` they are `[.., m, k]`, `[.., 1, k]` and `[.., k, n]`, where `k` is the smaller of `m` and
/// `n`. `s` descends, and the vectors are orthonormal at any rank. In each column of `u`, the first component
/// whose modulus is within 1% of the largest is real and positive. A matrix that is not finite gives NaN, in
/// its own result alone.
///
/// At repeated and zero values the gradient stays finite. It is right for a loss that is symmetric in those
/// values, for the projectors onto their vectors, and at full rank for `u vh`.
#[track_caller]
pub fn svd<const D: usize>(a: ComplexTensor<D>) -> Factors<D> {
    svd_with(a, SvdOptions::default())
}

/// [`svd`] with full factors, or with only the largest values.
///
/// ```
/// # use burn_argand::ComplexTensor;
/// use burn_argand::linalg::{self, SvdOptions};
///
/// let a = ComplexTensor::<2>::random_normal([6, 4], &burn::tensor::Device::flex());
/// let (u, s, vh) = linalg::svd_with(a, SvdOptions::new().largest(2));
/// assert_eq!([u.dims(), s.dims(), vh.dims()], [[6, 2], [1, 2], [2, 4]]);
/// ```
#[track_caller]
pub fn svd_with<const D: usize>(a: ComplexTensor<D>, options: SvdOptions) -> Factors<D> {
    narrowed(a.dtype(), or_panic(factors("svd", a, options)))
}

/// [`svd_with`], but a matrix that would give NaN is an error that names it. It waits for the device.
#[track_caller]
pub fn try_svd<const D: usize>(
    a: ComplexTensor<D>,
    options: SvdOptions,
) -> Result<Factors<D>, Error> {
    checked_svd(a, options).verify()
}

/// The async twin of [`try_svd`].
#[track_caller]
pub fn try_svd_async<const D: usize>(
    a: ComplexTensor<D>,
    options: SvdOptions,
) -> impl Future<Output = Result<Factors<D>, Error>> + Send {
    checked_svd(a, options).verify_async()
}

#[track_caller]
fn checked_svd<const D: usize>(
    a: ComplexTensor<D>,
    options: SvdOptions,
) -> Result<Unverified<Factors<D>>, Error> {
    let (dtype, all) = (a.dtype(), factors("svd", a.clone(), options)?);
    let check = check_converged("svd", &all[0], || a)?;
    Ok(Unverified::new(narrowed(dtype, all), check))
}

/// The singular values of [`svd`] alone, which take less time.
#[track_caller]
pub fn svdvals<const D: usize>(a: ComplexTensor<D>) -> Tensor<D> {
    let dtype = a.dtype();
    singular_values("svdvals", a).cast(dtype).real()
}

/// As complex numbers, in the precision that they are computed in.
#[track_caller]
pub(super) fn singular_values<const D: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
) -> ComplexTensor<D> {
    check::matrices(op, &a.dims());
    let [s] = run(SvdSpec::Values, &[&or_panic(widened(op, a))]);
    s
}

/// `s`, `u` and `vh`, likewise.
#[track_caller]
pub(super) fn factors<const D: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
    SvdOptions { is_full, largest }: SvdOptions,
) -> Result<[ComplexTensor<D>; 3], Error> {
    let [rows, columns] = check::matrices(op, &a.dims());
    if is_full {
        check_room(op, &a, &resized(&a, [rows.max(columns); 2]))?;
    }
    let spec = if is_full { SvdSpec::Full } else { SvdSpec::Reduced };
    let [s, u, vh] = run(spec, &[&widened(op, a)?]);
    Ok(match largest.filter(|&count| count < rows.min(columns)) {
        Some(count) => [s.narrow(-1, 0, count), u.narrow(-1, 0, count), vh.narrow(-2, 0, count)],
        None if is_full && rows.min(columns) == 0 => {
            [s, identity(&u, [rows; 2]) + u, identity(&vh, [columns; 2]) + vh]
        }
        None => [s, u, vh],
    })
}

fn narrowed<const D: usize>(dtype: DType, all: [ComplexTensor<D>; 3]) -> Factors<D> {
    let [s, u, vh] = all.map(|factor| factor.cast(dtype));
    (u, s.real(), vh)
}
