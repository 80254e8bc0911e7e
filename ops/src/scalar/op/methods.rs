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
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident: $op:ident;)*) => {
        #[cube]
        impl<F: Real> Complex<F> {$(
            $(#[$doc])*
            pub fn $name(self) -> Complex<F> {
                settle::<F>(Op::$op, self, self)
            }
        )*}
    };
}

functions! {
    /// `self * self`, accurate in each part.
    square: Square;
    /// The square root, cut along the negative real axis.
    sqrt: Sqrt;
    /// `1 / sqrt(self)`.
    rsqrt: Rsqrt;
    /// `e` to the power `self`.
    exp: Exp;
    /// 2 to the power `self`.
    exp2: Exp2;
    /// `exp(self) - 1`, accurate near zero.
    expm1: Expm1;
    /// `1 / (1 + exp(-self))`.
    sigmoid: Sigmoid;
    /// The natural logarithm, cut along the negative real axis.
    log: Log;
    /// The logarithm to base 2.
    log2: Log2;
    /// The logarithm to base 10.
    log10: Log10;
    /// `log(1 + self)`, accurate near zero.
    log1p: Log1p;
    /// The sine.
    sin: Sin;
    /// The cosine.
    cos: Cos;
    /// The tangent.
    tan: Tan;
    /// The hyperbolic sine.
    sinh: Sinh;
    /// The hyperbolic cosine.
    cosh: Cosh;
    /// The hyperbolic tangent.
    tanh: Tanh;
    /// The inverse sine.
    asin: Asin;
    /// The inverse cosine.
    acos: Acos;
    /// The inverse tangent.
    atan: Atan;
    /// The inverse hyperbolic sine.
    asinh: Asinh;
    /// The inverse hyperbolic cosine.
    acosh: Acosh;
    /// The inverse hyperbolic tangent.
    atanh: Atanh;
}
