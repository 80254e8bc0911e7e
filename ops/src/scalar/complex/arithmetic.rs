//! The formulas behind the operators.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{Path, Real, bits::*, pair::*, rem::floored_rem, rounded::*, wide::*};

#[cube]
impl<F: Real> Complex<F> {
    #[inline]
    pub(crate) fn negated(self) -> Complex<F> {
        Complex::<F>::new(negate::<F>(self.re), negate::<F>(self.im))
    }

    #[inline]
    pub(crate) fn plus(self, other: Complex<F>) -> Complex<F> {
        let a = self.pinned();
        let b = other.pinned();
        Complex::<F>::new(a.re + b.re, a.im + b.im)
    }

    #[inline]
    pub(crate) fn plus_real(self, x: F) -> Complex<F> {
        Complex::<F>::new(pin::<F>(self.re) + pin::<F>(x), self.im)
    }

    #[inline]
    pub(crate) fn minus(self, other: Complex<F>) -> Complex<F> {
        self.plus(other.negated())
    }

    #[inline]
    pub(crate) fn minus_real(self, x: F) -> Complex<F> {
        self.plus_real(negate::<F>(x))
    }

    /// `x - self`, without making `x` complex first.
    #[inline]
    pub fn subtracted_from(self, x: F) -> Complex<F> {
        self.negated().plus_real(x)
    }

    /// Multiplies part by part.
    #[inline]
    pub(crate) fn times_parts(self, other: Complex<F>) -> Complex<F> {
        let a = self.pinned();
        let b = other.pinned();
        Complex::<F>::new(a.re.times(b.re), a.im.times(b.im))
    }

    #[inline]
    pub(crate) fn times_real(self, x: F) -> Complex<F> {
        self.times_parts(Complex::<F>::new(x, x))
    }

    /// [`Self::times_real`] inside a formula, whose operands need no pins.
    #[inline]
    pub(crate) fn scaled(self, x: F) -> Complex<F> {
        Complex::<F>::new(self.re.times(x), self.im.times(x))
    }

    /// The imaginary part uses no fma, so that it is exactly zero in `z * conj(z)`.
    #[inline]
    pub(crate) fn plain_times(self, other: Complex<F>) -> Complex<F> {
        Complex::<F>::new(
            self.re.times_plus(other.re, negate::<F>(self.im.times(other.im))),
            self.re.times(other.im).plus(self.im.times(other.re)),
        )
    }

    #[inline(always)]
    pub(crate) fn times_on(self, other: Complex<F>, #[comptime] path: Path) -> Attempt<F> {
        let value = match path {
            Path::Common => self.plain_times(other),
            Path::Rare => rare_product::<F>(self, other),
        };
        Attempt::<F>::new(value, value.is_finite() & !lost_a_term::<F>(self, other, value))
    }

    #[inline]
    pub(crate) fn over_real(self, x: F) -> Complex<F> {
        self.pinned().divided(pin::<F>(x))
    }

    /// [`Self::over_real`] inside a formula.
    #[inline]
    pub(crate) fn divided(self, x: F) -> Complex<F> {
        Complex::<F>::new(self.re.over(x), self.im.over(x))
    }

    /// The divisor must be positive and normal. A zero part loses its sign.
    #[inline]
    pub(super) fn over_pair(self, divisor: Pair<F>) -> Complex<F> {
        Complex::<F>::new(divisor.dividing(self.re), divisor.dividing(self.im))
    }

    /// `a * conj(b) / |b|^2` is accurate in each part while no product leaves the normal range.
    #[inline(always)]
    pub(crate) fn over_on(self, other: Complex<F>, #[comptime] path: Path) -> Attempt<F> {
        let value = match path {
            Path::Common => {
                let re = dot::<F>(self.re, other.re, self.im, other.im);
                let im = dot::<F>(self.im, other.re, negate::<F>(self.re), other.im);
                Complex::<F>::new(re, im).divided(dot::<F>(other.re, other.re, other.im, other.im))
            }
            Path::Rare => rare_quotient::<F>(self, other),
        };
        Attempt::<F>::new(value, self.is_moderate() & other.is_moderate() & !other.is_zero())
    }

    /// `x / self` has the signs of `x * conj(self)`, which a zero imaginary part in the numerator
    /// could change.
    #[inline(always)]
    pub(crate) fn dividing_on(self, x: F, #[comptime] path: Path) -> Attempt<F> {
        let quotient = match path {
            Path::Common => {
                let value = self.scaled(x).divided(dot::<F>(self.re, self.re, self.im, self.im));
                Attempt::<F>::new(value, is_moderate::<F>(x) & self.is_moderate() & !self.is_zero())
            }
            Path::Rare => Complex::<F>::from_real(x).over_on(self, path),
        };
        let signs = Complex::<F>::new(flip_sign::<F>(self.re, x), flip_sign::<F>(self.im, x));
        quotient.with(quotient.value.signed_as(signs.conj()))
    }

    pub(crate) fn modulo(self, other: Complex<F>) -> Complex<F> {
        let a = self.pinned();
        let b = other.pinned();
        Complex::<F>::new(floored_rem::<F>(a.re, b.re), floored_rem::<F>(a.im, b.im))
    }

    pub(crate) fn modulo_real(self, x: F) -> Complex<F> {
        Complex::<F>::new(floored_rem::<F>(pin::<F>(self.re), pin::<F>(x)), self.im)
    }

    #[inline]
    fn is_moderate(self) -> bool {
        is_moderate::<F>(self.re) & is_moderate::<F>(self.im)
    }
}

/// Whether products of such numbers, and their rounding errors, are all normal or zero.
#[cube]
#[inline]
fn is_moderate<F: Real>(x: F) -> bool {
    let limit = comptime!(2f64.powi(F::BIAS / 2 - F::FRACTION - 1));
    is_zero::<F>(x) | (is_below::<F>(x, limit) & !is_below::<F>(x, comptime!(limit.recip())))
}

#[cube]
#[inline]
fn better_part<F: Real>(plain: F, rescaled: F) -> F {
    select(is_finite::<F>(plain) | is_nan::<F>(rescaled), plain, rescaled)
}

/// Whether the device may have flushed a term of `product`, which is `a * b`.
#[cube]
#[inline]
fn lost_a_term<F: Real>(a: Complex<F>, b: Complex<F>, product: Complex<F>) -> bool {
    may_flush() & product.is_faint() & !a.is_zero() & !b.is_zero()
}

/// A product that is near underflow or has a part that is not finite, and the special values of C99
/// Annex G.
#[cube]
fn rare_product<F: Real>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
    let plain = a.plain_times(b);
    // A term may have overflowed or vanished although its part does not. Scaled, none can.
    let is_faint = lost_a_term::<F>(a, b, plain);
    let e = select(is_faint, comptime!(-2 * F::FRACTION), comptime!(F::BIAS / 2 + 2));
    let second = a.shrunk(e).plain_times(b.shrunk(e)).shrunk(-e).shrunk(-e);
    let mut value = Complex::<F>::new(
        select(is_faint, second.re, better_part::<F>(plain.re, second.re)),
        select(is_faint, second.im, better_part::<F>(plain.im, second.im)),
    );
    // An infinity times anything but zero is an infinity, even if it has a NaN part.
    if is_nan::<F>(value.re) & is_nan::<F>(value.im) & (a.is_inf() | b.is_inf()) {
        value =
            beside_infinity::<F>(a).plain_times(beside_infinity::<F>(b)).scaled(infinity::<F>());
    }
    value
}

/// The direction of an infinity, or else the value with zeros for NaN.
#[cube]
fn beside_infinity<F: Real>(z: Complex<F>) -> Complex<F> {
    let boxed = z.boxed();
    Complex::<F>::new(
        select(z.is_inf() | is_nan::<F>(z.re), boxed.re, z.re),
        select(z.is_inf() | is_nan::<F>(z.im), boxed.im, z.im),
    )
}

/// Division with the exponents kept apart, and the special values of C99 Annex G.
#[cube]
fn rare_quotient<F: Real>(dividend: Complex<F>, divisor: Complex<F>) -> Complex<F> {
    let a = Complex::<F>::choose(dividend.is_inf(), dividend.boxed(), dividend);
    let b = Complex::<F>::choose(divisor.is_inf(), divisor.boxed(), divisor);
    let b_re = split::<F>(b.re);
    let b_im = split::<F>(b.im);
    let a_im = split::<F>(a.im);
    let re = wide_dot::<F>(split::<F>(a.re), b_re, a_im, b_im);
    let im = wide_dot::<F>(a_im, b_re, split::<F>(negate::<F>(a.re)), b_im);
    let norm = wide_dot::<F>(b_re, b_re, b_im, b_im);
    let ratio = Complex::<F>::new(re.mantissa, im.mantissa).divided(norm.mantissa);

    let mut value = Complex::<F>::nan();
    if divisor.is_zero() {
        value = dividend.scaled(copy_sign::<F>(infinity::<F>(), divisor.re));
    } else if dividend.is_finite() & divisor.is_finite() {
        value = Complex::<F>::new(
            scale::<F>(ratio.re, re.exponent - norm.exponent),
            scale::<F>(ratio.im, im.exponent - norm.exponent),
        );
    } else if dividend.is_inf() & divisor.is_finite() {
        value = ratio.scaled(infinity::<F>());
    } else if dividend.is_finite() & divisor.is_inf() {
        value = Complex::<F>::zero().signed_as(ratio);
    }
    value
}
