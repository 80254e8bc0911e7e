//! Modulus, argument and direction.

use cubecl::prelude::*;

use super::{Complex, ComplexExpand};
use crate::real::{Real, atan::upper_angle, bits::*, primitives::*};

#[cube]
impl<F: Real> Complex<F> {
    /// The modulus, with no overflow or underflow on the way. Infinite if either part is.
    #[inline]
    pub fn abs(self) -> F {
        let e = self.scaling_exponent();
        let modulus = self.shrunk(e).plain_abs() * power_of_two::<F>(e);
        select(self.is_inf(), infinity::<F>(), modulus)
    }

    /// The argument, from -pi to pi.
    #[inline]
    pub fn angle(self) -> F {
        let sorted = self.direction().sorted();
        let large = select(is_zero::<F>(sorted.re), F::new(1.0), sorted.re);
        let steep = magnitude_bits::<F>(self.im) > magnitude_bits::<F>(self.re);
        let upper = upper_angle::<F>(large, sorted.im, steep, has_sign::<F>(self.re));
        select(self.is_nan(), nan::<F>(), copy_sign::<F>(upper, self.im))
    }

    /// `self / abs(self)`, and zero at zero. An infinity gives its direction.
    #[inline]
    pub fn sign(self) -> Complex<F> {
        let direction = self.direction();
        let unit = direction.over_real(direction.plain_abs());
        let defined = Complex::<F>::choose(direction.is_zero(), direction, unit);
        Complex::<F>::choose(self.is_nan(), Complex::<F>::new(nan::<F>(), nan::<F>()), defined)
    }

    /// The exponent of the larger part, held where both it and its negation are normal.
    #[inline]
    pub(super) fn scaling_exponent(self) -> i32 {
        let limit = comptime!(F::BIAS - 1);
        clamp(exponent::<F>(self.sorted().re), comptime!(-limit), limit)
    }

    /// `self / 2^e`.
    #[inline]
    pub(super) fn shrunk(self, e: i32) -> Complex<F> {
        self.times_real(power_of_two::<F>(-e))
    }

    /// A number with the same argument whose square neither overflows nor underflows.
    #[inline]
    fn direction(self) -> Complex<F> {
        Complex::<F>::choose(self.is_inf(), self.boxed(), self.shrunk(self.scaling_exponent()))
    }

    /// The magnitudes of the parts, the larger first.
    #[inline]
    fn sorted(self) -> Complex<F> {
        let re = magnitude_bits::<F>(self.re);
        let im = magnitude_bits::<F>(self.im);
        Complex::<F>::new(from_bits::<F>(max(re, im)), from_bits::<F>(min(re, im)))
    }

    #[inline]
    fn plain_abs(self) -> F {
        let parts = self.sorted();
        let square = fused::<F>(parts.re, parts.re, product::<F>(parts.im, parts.im));
        pin::<F>(root::<F>(square))
    }
}
