//! The formulas behind the operators.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::real::{Real, bits::*, primitives::*, rem::floored_rem, wide::*};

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
        Complex::<F>::new(product::<F>(a.re, b.re), product::<F>(a.im, b.im))
    }

    #[inline]
    pub(crate) fn times_real(self, x: F) -> Complex<F> {
        self.times_parts(Complex::<F>::new(x, x))
    }

    /// The imaginary part uses no fma, so that it is exactly zero in `z * conj(z)`.
    #[inline]
    pub(crate) fn attempt_times(self, other: Complex<F>) -> Attempt<F> {
        let a = self.pinned();
        let b = other.pinned();
        let value = Complex::<F>::new(
            fused::<F>(a.re, b.re, negate::<F>(a.im * b.im)),
            product::<F>(a.re, b.im) + product::<F>(a.im, b.re),
        );
        Attempt::<F> { value, rare: !value.is_finite() }
    }

    #[inline]
    pub(crate) fn times(self, other: Complex<F>) -> Complex<F> {
        let first = self.attempt_times(other);
        let mut value = first.value;
        if first.rare {
            // A term may have overflowed although its part does not. After this scaling none can.
            let half = comptime!(F::BIAS / 2 + 2);
            let down = power_of_two::<F>(comptime!(-half));
            let up = power_of_two::<F>(half);
            let small = self.times_real(down).attempt_times(other.times_real(down));
            let second = small.value.times_real(up).times_real(up);
            value = Complex::<F>::new(
                better_part::<F>(first.value.re, second.re),
                better_part::<F>(first.value.im, second.im),
            );
        }
        value
    }

    #[inline]
    pub(crate) fn over_real(self, x: F) -> Complex<F> {
        let a = self.pinned();
        let divisor = pin::<F>(x);
        Complex::<F>::new(a.re / divisor, a.im / divisor)
    }

    /// `a * conj(b) / |b|^2`, accurate in each part while no product leaves the normal range.
    #[inline]
    pub(crate) fn attempt_over(self, other: Complex<F>) -> Attempt<F> {
        let a = self.pinned();
        let b = other.pinned();
        let numerator = Complex::<F>::new(
            dot::<F>(a.re, b.re, a.im, b.im),
            dot::<F>(a.im, b.re, negate::<F>(a.re), b.im),
        );
        let value = numerator.over_real(fused::<F>(b.re, b.re, product::<F>(b.im, b.im)));
        let common = a.is_moderate() & b.is_moderate() & !b.is_zero() & has_true_fma::<F>();
        Attempt::<F> { value, rare: !common }
    }

    #[inline]
    pub(crate) fn over(self, other: Complex<F>) -> Complex<F> {
        let first = self.attempt_over(other);
        let mut value = first.value;
        if first.rare {
            value = rare_quotient::<F>(self.pinned(), other.pinned());
        }
        value
    }

    /// Gives `x / self` the signs of `x * conj(self)`, which a zero imaginary part in the
    /// numerator could change.
    #[inline]
    pub(crate) fn signed_as_divisor(self, x: F, quotient: Complex<F>) -> Complex<F> {
        let signs = Complex::<F>::new(flip_sign::<F>(self.re, x), flip_sign::<F>(self.im, x));
        quotient.signed_as(signs.conj())
    }

    /// `x / self`, without making `x` complex first.
    #[inline]
    pub fn dividing(self, x: F) -> Complex<F> {
        self.signed_as_divisor(x, Complex::<F>::from_real(x).over(self))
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
    let ratio = Complex::<F>::new(re.mantissa, im.mantissa).over_real(norm.mantissa);

    let mut value = Complex::<F>::new(nan::<F>(), nan::<F>());
    if divisor.is_zero() {
        value = dividend.times_real(copy_sign::<F>(infinity::<F>(), divisor.re));
    } else if dividend.is_finite() & divisor.is_finite() {
        value = Complex::<F>::new(
            scale::<F>(ratio.re, re.exponent - norm.exponent),
            scale::<F>(ratio.im, im.exponent - norm.exponent),
        );
    } else if dividend.is_inf() & divisor.is_finite() {
        value = ratio.times_real(infinity::<F>());
    } else if dividend.is_finite() & divisor.is_inf() {
        value = Complex::<F>::zero().signed_as(ratio);
    }
    value
}
