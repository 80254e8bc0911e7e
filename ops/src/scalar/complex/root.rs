//! The square root and its reciprocal, after Kahan's "Branch Cuts for Complex Elementary Functions".

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{Path, Real, bits::*, pair::Pair, rounded::*, wide::*};

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn sqrt_on(self, #[comptime] path: Path) -> Attempt<F> {
        let parts = match path {
            Path::Common => self.with_minor(self.modulus_and_major().1.hi),
            Path::Rare => {
                let (z, half) = self.evenly_normalized();
                let finite = self.with_minor(scale::<F>(z.modulus_and_major().1.hi, half));
                self.with_special_roots(finite, zero::<F>(), infinity::<F>())
            }
        };
        Attempt::<F>::new(self.oriented(parts), self.is_tame())
    }

    /// `conj(sqrt(z)) / |z|`.
    #[inline(always)]
    pub(crate) fn rsqrt_on(self, #[comptime] path: Path) -> Attempt<F> {
        let parts = match path {
            Path::Common => self.reciprocal_root(magnitude::<F>(self.im)),
            Path::Rare => {
                let (z, half) = self.evenly_normalized();
                let im = split::<F>(magnitude::<F>(self.im));
                let scaled = z.reciprocal_root(im.mantissa);
                let finite = Complex::<F>::new(
                    scale::<F>(scaled.re, -half),
                    scale::<F>(scaled.im, im.exponent - 3 * half),
                );
                let value = self.with_special_roots(finite, infinity::<F>(), zero::<F>());
                Complex::<F>::choose(self.is_inf(), Complex::<F>::zero(), value)
            }
        };
        Attempt::<F>::new(self.oriented(parts).conj(), self.is_tame())
    }

    /// The modulus, and the larger part of the square root, if the squared modulus is normal.
    #[inline(always)]
    pub(super) fn modulus_and_major(self) -> (Pair<F>, Pair<F>) {
        let modulus = Pair::<F>::exact(self.norm()).root();
        let sum = Pair::<F>::ordered_sum(modulus.hi, magnitude::<F>(self.re)).corrected(modulus.lo);
        (modulus, sum.scaled(F::new(0.5)).root())
    }

    /// The larger and the smaller part of the root, given the larger.
    #[inline]
    fn with_minor(self, major: F) -> Complex<F> {
        Complex::<F>::new(major, magnitude::<F>(self.im).over(major.plus(major)))
    }

    /// The larger and the smaller part of the reciprocal root, with `im` for the imaginary part's
    /// magnitude in the smaller.
    #[inline(always)]
    fn reciprocal_root(self, im: F) -> Complex<F> {
        let (modulus, major) = self.modulus_and_major();
        let divisor = major.times(modulus).value();
        Complex::<F>::new(major.over(modulus).value(), im.over(divisor.plus(divisor)))
    }

    /// Puts the larger and the smaller part where the root of `self` has them.
    #[inline]
    fn oriented(self, parts: Complex<F>) -> Complex<F> {
        let is_left = has_sign::<F>(self.re) & !is_zero::<F>(self.re);
        let root = Complex::<F>::choose(is_left, parts.swapped(), parts);
        Complex::<F>::new(root.re, copy_sign::<F>(root.im, self.im))
    }

    /// A tame number, and the power of four that restores it.
    fn evenly_normalized(self) -> (Complex<F>, i32) {
        let (z, e) = self.normalized();
        (z.shrunk(2 * (e / 2) - e), e / 2)
    }

    /// The larger and the smaller part, replaced as C99 Annex G says.
    fn with_special_roots(self, parts: Complex<F>, at_zero: F, at_infinity: F) -> Complex<F> {
        let defined = Complex::<F>::choose(self.is_nan(), Complex::<F>::nan(), parts);
        let bounded =
            Complex::<F>::choose(self.is_zero(), Complex::<F>::from_real(at_zero), defined);
        let minor = select(is_finite::<F>(self.im), zero::<F>(), magnitude::<F>(self.im));
        Complex::<F>::choose(self.is_inf(), Complex::<F>::new(at_infinity, minor), bounded)
    }
}
