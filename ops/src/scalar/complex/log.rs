//! The logarithms.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{
    Path, Real, atan::Angle, bits::*, log::Logarithm, pair::Pair, rounded::*, tables,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LogBase {
    E,
    Two,
    Ten,
}

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn log_on(self, #[comptime] base: LogBase, #[comptime] path: Path) -> Attempt<F> {
        let (norm, angle) = self.log_parts(path);
        let value = match base {
            LogBase::E => Complex::<F>::new(norm.natural(), angle.radians()),
            LogBase::Two => {
                let two = Pair::<F>::exact(F::new(1.0));
                in_base::<F>(norm, angle, two, Pair::<F>::constant(tables::LOG2_E))
            }
            LogBase::Ten => {
                let two = Pair::<F>::constant(tables::LOG10_2);
                in_base::<F>(norm, angle, two, Pair::<F>::constant(tables::LOG10_E))
            }
        };
        let finite =
            Complex::<F>::new(value.re.times(F::new(0.5)), copy_sign::<F>(value.im, self.im));
        match path {
            Path::Common => Attempt::<F>::new(finite, self.is_tame()),
            Path::Rare => Attempt::<F>::new(self.with_special_logs(finite), true),
        }
    }

    #[inline(always)]
    pub(crate) fn log1p_on(self, #[comptime] path: Path) -> Attempt<F> {
        let sum = Pair::<F>::sum(F::new(1.0), self.re);
        let shifted = Complex::<F>::new(sum.hi, self.im);
        match path {
            Path::Common => {
                let run = Pair::<F>::new(magnitude::<F>(sum.hi), flip_sign::<F>(sum.lo, sum.hi));
                let rise = Pair::<F>::exact(magnitude::<F>(self.im));
                let angle = Angle::<F>::of(run, rise, has_sign::<F>(sum.hi)).radians();
                let norm = Logarithm::<F>::of_shifted_norm(self.re, self.im).natural();
                let value =
                    Complex::<F>::new(norm.times(F::new(0.5)), copy_sign::<F>(angle, self.im));
                Attempt::<F>::new(value, shifted.is_tame())
            }
            // The sum is exact, or its rounding error is negligible beside a huge part.
            Path::Rare => shifted.log_on(LogBase::E, path),
        }
    }

    /// The logarithm of the squared modulus, and the magnitude of the argument. The common path
    /// takes tame numbers. On the rare one, zero and infinity count as very small and very large.
    #[inline(always)]
    pub(super) fn log_parts(self, #[comptime] path: Path) -> (Logarithm<F>, Angle<F>) {
        let (z, e) = match path {
            Path::Common => (self, 0i32.runtime()),
            Path::Rare => self.normalized(),
        };
        let parts = z.sorted();
        (Logarithm::<F>::of_norm(parts.re, parts.im).shifted(2 * e), z.upper_angle())
    }

    /// `log`, replaced as C99 Annex G says if `self` is zero or not finite.
    pub(super) fn with_special_logs(self, log: Complex<F>) -> Complex<F> {
        let defined = Complex::<F>::choose(self.is_nan(), Complex::<F>::nan(), log);
        let bounded = select(self.is_zero(), negate::<F>(infinity::<F>()), defined.re);
        Complex::<F>::new(select(self.is_inf(), infinity::<F>(), bounded), defined.im)
    }
}

/// Both parts in the base in which `two` and `e` are the logarithms of those numbers.
#[cube]
#[inline(always)]
fn in_base<F: Real>(norm: Logarithm<F>, angle: Angle<F>, two: Pair<F>, e: Pair<F>) -> Complex<F> {
    let radians = angle.radians();
    Complex::<F>::new(norm.in_base(two, e), radians.times_plus(e.hi, radians.times(e.lo)))
}
