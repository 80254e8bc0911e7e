//! Telling which values a plain formula can take, and scaling the others so that it can.

use cubecl::prelude::*;

use super::{Complex, ComplexExpand};
use crate::scalar::real::{Real, bits::*, primitives::*, rounded::may_flush, wide::*};

/// The fourth powers of numbers within this many binades of 1 are normal.
#[inline(always)]
pub(super) fn tame_binades<F: Real>() -> i32 {
    F::BIAS / 4 - 1
}

#[cube]
impl<F: Real> Complex<F> {
    /// The magnitudes of the parts, the larger first. NaN counts as largest.
    #[inline]
    pub(crate) fn sorted(self) -> Complex<F> {
        let re = magnitude_bits::<F>(self.re);
        let im = magnitude_bits::<F>(self.im);
        Complex::<F>::new(from_bits::<F>(max(re, im)), from_bits::<F>(min(re, im)))
    }

    /// Whether both parts are below `2^binades` in magnitude.
    #[inline]
    pub(super) fn is_below(self, #[comptime] binades: i32) -> bool {
        is_below::<F>(self.sorted().re, comptime!(2f64.powi(binades)))
    }

    /// Whether the larger part is within this many `binades` of 1.
    #[inline]
    pub(super) fn is_within(self, #[comptime] binades: i32) -> bool {
        self.is_below(binades) & !self.is_below(comptime!(-binades))
    }

    #[inline]
    pub(crate) fn is_tame(self) -> bool {
        self.is_within(comptime!(tame_binades::<F>()))
    }

    /// Whether a subnormal term would count in a sum of this size.
    #[inline]
    pub(super) fn is_faint(self) -> bool {
        self.is_below(comptime!(F::FRACTION + 3 - F::BIAS))
    }

    /// Without the bits that a device's arithmetic does not keep, so that no formula goes by them:
    /// the sign of a NaN, and a subnormal part if the device flushes it.
    #[inline]
    pub(crate) fn canonical(self) -> Complex<F> {
        let z = Complex::<F>::choose(may_flush(), self.scaled(pin::<F>(F::new(1.0))), self);
        Complex::<F>::new(
            select(is_nan::<F>(z.re), nan::<F>(), z.re),
            select(is_nan::<F>(z.im), nan::<F>(), z.im),
        )
    }

    /// The exponent of the larger part, held where both it and its negation are normal.
    #[inline]
    pub(crate) fn scaling_exponent(self) -> i32 {
        let limit = comptime!(F::BIAS - 1);
        clamp(exponent::<F>(self.sorted().re), comptime!(-limit), limit)
    }

    /// `self / 2^e`.
    #[inline]
    pub(crate) fn shrunk(self, e: i32) -> Complex<F> {
        self.scaled(power_of_two::<F>(-e))
    }

    /// A number with the same argument whose square neither overflows nor underflows.
    #[inline]
    pub(super) fn direction(self) -> Complex<F> {
        Complex::<F>::choose(self.is_inf(), self.boxed(), self.shrunk(self.scaling_exponent()))
    }

    /// A number with the same argument whose larger part is from 1 up to 2, and the power of two
    /// that restores it. For zero and infinity that power vanishes and overflows.
    pub(super) fn normalized(self) -> (Complex<F>, i32) {
        let e = split::<F>(self.sorted().re).exponent;
        let finite = self.shrunk(e / 2).shrunk(e - e / 2);
        let axis = Complex::<F>::from_real(F::new(1.0)).signed_as(self);
        let bounded = Complex::<F>::choose(self.is_zero(), axis, finite);
        (
            Complex::<F>::choose(self.is_inf(), self.boxed(), bounded),
            select(self.is_inf(), INFINITE_EXPONENT, max(e, -INFINITE_EXPONENT)),
        )
    }

    /// `self * 2^e`, for finite parts and any `e`.
    pub(crate) fn restored(self, e: i32) -> Complex<F> {
        Complex::<F>::new(scale::<F>(self.re, e), scale::<F>(self.im, e))
    }
}
