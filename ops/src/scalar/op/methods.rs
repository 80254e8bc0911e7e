//! The ops that have a rare path, as methods of the scalar.

use cubecl::prelude::*;

use super::Op;
use super::formula::settle;
use crate::{Complex, ComplexExpand, Real};

#[cube]
impl<F: Real> Complex<F> {
    #[inline]
    pub(crate) fn times(self, other: Complex<F>) -> Complex<F> {
        settle::<F>(Op::Mul, self, other)
    }

    #[inline]
    pub(crate) fn over(self, other: Complex<F>) -> Complex<F> {
        settle::<F>(Op::Div, self, other)
    }

    /// `x / self`, without making `x` complex first.
    pub fn dividing(self, x: F) -> Complex<F> {
        settle::<F>(Op::RealDiv, Complex::<F>::from_real(x), self)
    }

    /// The argument, from -pi to pi.
    pub fn angle(self) -> F {
        settle::<F>(Op::Angle, self, self).re
    }

    /// `1 / self`.
    pub fn recip(self) -> Complex<F> {
        self.dividing(F::new(1.0))
    }

    /// `modulus * exp(angle i)`.
    pub fn from_polar(modulus: F, angle: F) -> Complex<F> {
        settle::<F>(Op::Polar, Complex::<F>::from_real(modulus), Complex::<F>::from_real(angle))
    }

    /// `exp(exponent * log(self))`.
    pub fn powc(self, exponent: Complex<F>) -> Complex<F> {
        settle::<F>(Op::Pow, self, exponent)
    }

    /// `exp(exponent * log(self))`, for a real exponent.
    pub fn powf(self, exponent: F) -> Complex<F> {
        settle::<F>(Op::PowReal, self, Complex::<F>::from_real(exponent))
    }

    /// `self * self`, accurate in each part.
    pub fn square(self) -> Complex<F> {
        settle::<F>(Op::Square, self, self)
    }

    /// The square root, cut along the negative real axis.
    pub fn sqrt(self) -> Complex<F> {
        settle::<F>(Op::Sqrt, self, self)
    }

    /// `1 / sqrt(self)`.
    pub fn rsqrt(self) -> Complex<F> {
        settle::<F>(Op::Rsqrt, self, self)
    }

    /// `e` to the power `self`.
    pub fn exp(self) -> Complex<F> {
        settle::<F>(Op::Exp, self, self)
    }

    /// 2 to the power `self`.
    pub fn exp2(self) -> Complex<F> {
        settle::<F>(Op::Exp2, self, self)
    }

    /// `exp(self) - 1`, accurate near zero.
    pub fn expm1(self) -> Complex<F> {
        settle::<F>(Op::Expm1, self, self)
    }

    /// `1 / (1 + exp(-self))`.
    pub fn sigmoid(self) -> Complex<F> {
        settle::<F>(Op::Sigmoid, self, self)
    }

    /// The natural logarithm, cut along the negative real axis.
    pub fn log(self) -> Complex<F> {
        settle::<F>(Op::Log, self, self)
    }

    /// The logarithm to base 2.
    pub fn log2(self) -> Complex<F> {
        settle::<F>(Op::Log2, self, self)
    }

    /// The logarithm to base 10.
    pub fn log10(self) -> Complex<F> {
        settle::<F>(Op::Log10, self, self)
    }

    /// `log(1 + self)`, accurate near zero.
    pub fn log1p(self) -> Complex<F> {
        settle::<F>(Op::Log1p, self, self)
    }

    /// The sine.
    pub fn sin(self) -> Complex<F> {
        settle::<F>(Op::Sin, self, self)
    }

    /// The cosine.
    pub fn cos(self) -> Complex<F> {
        settle::<F>(Op::Cos, self, self)
    }

    /// The tangent.
    pub fn tan(self) -> Complex<F> {
        settle::<F>(Op::Tan, self, self)
    }

    /// The hyperbolic sine.
    pub fn sinh(self) -> Complex<F> {
        settle::<F>(Op::Sinh, self, self)
    }

    /// The hyperbolic cosine.
    pub fn cosh(self) -> Complex<F> {
        settle::<F>(Op::Cosh, self, self)
    }

    /// The hyperbolic tangent.
    pub fn tanh(self) -> Complex<F> {
        settle::<F>(Op::Tanh, self, self)
    }

    /// The inverse sine.
    pub fn asin(self) -> Complex<F> {
        settle::<F>(Op::Asin, self, self)
    }

    /// The inverse cosine.
    pub fn acos(self) -> Complex<F> {
        settle::<F>(Op::Acos, self, self)
    }

    /// The inverse tangent.
    pub fn atan(self) -> Complex<F> {
        settle::<F>(Op::Atan, self, self)
    }

    /// The inverse hyperbolic sine.
    pub fn asinh(self) -> Complex<F> {
        settle::<F>(Op::Asinh, self, self)
    }

    /// The inverse hyperbolic cosine.
    pub fn acosh(self) -> Complex<F> {
        settle::<F>(Op::Acosh, self, self)
    }

    /// The inverse hyperbolic tangent.
    pub fn atanh(self) -> Complex<F> {
        settle::<F>(Op::Atanh, self, self)
    }
}
