//! Modulus, argument and direction.

use cubecl::prelude::*;

use super::range::tame_binades;
use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{Path, Real, atan::Angle, bits::*, pair::*, rounded::*};

#[cube]
impl<F: Real> Complex<F> {
    /// The modulus, with no overflow or underflow on the way. Infinite if either part is.
    #[inline]
    pub fn abs(self) -> F {
        let z = self.pinned();
        select(z.is_inf(), infinity::<F>(), z.finite_abs())
    }

    /// [`Self::abs`] inside a formula, where no part is infinite.
    #[inline]
    fn finite_abs(self) -> F {
        let e = self.scaling_exponent();
        self.sorted().shrunk(e).norm().root().times(power_of_two::<F>(e))
    }

    /// The square of the modulus. Infinite if either part is.
    #[inline]
    pub fn abs_square(self) -> F {
        let z = self.pinned();
        // Some drivers would flush the smaller square near underflow.
        let e = select(z.is_below(comptime!(-tame_binades::<F>())), comptime!(-F::FRACTION), 0i32);
        let square = z.shrunk(e).sorted().norm().times(power_of_two::<F>(2 * e));
        select(z.is_inf(), infinity::<F>(), square)
    }

    /// The argument, as a real part.
    #[inline(always)]
    pub(crate) fn angle_on(self, #[comptime] path: Path) -> Attempt<F> {
        let z = match path {
            Path::Common => self,
            Path::Rare => self.direction(),
        };
        let re = select(z.is_zero(), copy_sign::<F>(F::new(1.0), z.re), z.re);
        let point = Complex::<F>::new(re, z.im);
        let angle = copy_sign::<F>(point.upper_angle().radians(), z.im);
        let defined = match path {
            Path::Common => angle,
            Path::Rare => select(self.is_nan(), nan::<F>(), angle),
        };
        Attempt::<F>::new(Complex::<F>::from_real(defined), point.is_within(comptime!(F::BIAS / 2)))
    }

    /// `self / abs(self)`, and zero at zero. An infinity gives its direction.
    #[inline]
    pub fn sign(self) -> Complex<F> {
        let direction = self.pinned().direction();
        let unit = direction.divided(direction.sorted().norm().root());
        let defined = Complex::<F>::choose(direction.is_zero(), direction, unit);
        Complex::<F>::choose(self.is_nan(), Complex::<F>::nan(), defined)
    }

    /// Its coordinates from `origin`, along and across `axis`, which is not zero. The difference and
    /// the products are exact, so a point near the axis keeps every digit of its distance from it.
    #[inline]
    pub(crate) fn rotated(self, origin: Complex<F>, axis: Complex<F>) -> Complex<F> {
        let (z, back, u) = (self.pinned(), origin.negated(), axis.pinned().direction());
        let (re, im) = (Pair::<F>::sum(z.re, back.re), Pair::<F>::sum(z.im, back.im));
        let difference = Complex::<F>::new(re.hi, im.hi);
        let e = difference.scaling_exponent();
        let (hi, lo) = (difference.shrunk(e), Complex::<F>::new(re.lo, im.lo).shrunk(e));
        let along = hi.re.times_plus(u.re, hi.im.times(u.im));
        let across = dot::<F>(hi.im, u.re, negate::<F>(hi.re), u.im)
            .plus(lo.im.times(u.re).minus(lo.re.times(u.im)));
        Complex::<F>::new(along, across).divided(u.norm().root()).shrunk(-e)
    }

    /// Whether `|self - other|` is at most `absolute + relative * |other|`, or the two are equal.
    #[inline]
    pub(crate) fn is_close(self, other: Complex<F>, relative: F, absolute: F) -> bool {
        // The difference and the moduli of large values could overflow.
        let fit = self.is_below(comptime!(F::BIAS - 1)) & other.is_below(comptime!(F::BIAS - 1));
        let shrink = pin::<F>(select(fit, F::new(1.0), F::new(0.25)));
        let (a, b) = (self.pinned().scaled(shrink), other.pinned().scaled(shrink));
        let distance = Complex::<F>::new(a.re.minus(b.re), a.im.minus(b.im)).finite_abs();
        let allowed =
            pin::<F>(relative).times_plus(b.finite_abs(), pin::<F>(absolute).times(shrink));
        self.equals(other) | (self.is_finite() & other.is_finite() & (distance <= allowed))
    }

    /// The magnitude of the argument of a tame number.
    #[inline(always)]
    pub(super) fn upper_angle(self) -> Angle<F> {
        let parts = self.unsigned();
        Angle::<F>::of(
            Pair::<F>::exact(parts.re),
            Pair::<F>::exact(parts.im),
            has_sign::<F>(self.re),
        )
    }

    /// The sum of the squares of the parts, with no guard against overflow.
    #[inline]
    pub(crate) fn norm(self) -> F {
        self.re.times_plus(self.re, self.im.times(self.im))
    }
}
