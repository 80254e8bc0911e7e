//! The two orders.

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Complex, ComplexExpand};
use crate::scalar::real::{Real, bits::*, primitives::*};

/// How complex numbers are compared. They have no natural order, so it is never implied.
///
/// In both orders a comparison with NaN is false, and max and min return a NaN operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// By modulus, also where its square would overflow. Moduli whose squares round to the same
    /// value are tied.
    Magnitude,
    /// By real part, then by imaginary part.
    Lexicographic,
}

#[cube]
impl<F: Real> Complex<F> {
    /// Whether `self` comes after `other`.
    #[inline]
    pub fn greater(self, other: Complex<F>, #[comptime] order: Order) -> bool {
        let after = match order {
            Order::Magnitude => {
                let e = max(self.scaling_exponent(), other.scaling_exponent());
                self.shrunk(e).order_key() > other.shrunk(e).order_key()
            }
            Order::Lexicographic => {
                (self.re > other.re) | ((self.re == other.re) & (self.im > other.im))
            }
        };
        after & !self.is_nan() & !other.is_nan()
    }

    /// Whether `self` comes after `other` or is tied with it.
    #[inline]
    pub fn greater_equal(self, other: Complex<F>, #[comptime] order: Order) -> bool {
        !other.greater(self, order) & !self.is_nan() & !other.is_nan()
    }

    /// Whether `self` comes before `other`.
    #[inline]
    pub fn lower(self, other: Complex<F>, #[comptime] order: Order) -> bool {
        other.greater(self, order)
    }

    /// Whether `self` comes before `other` or is tied with it.
    #[inline]
    pub fn lower_equal(self, other: Complex<F>, #[comptime] order: Order) -> bool {
        other.greater_equal(self, order)
    }

    /// The later of the two. A tie gives `other`.
    #[inline]
    pub fn max_pair(self, other: Complex<F>, #[comptime] order: Order) -> Complex<F> {
        Complex::<F>::choose(self.is_nan() | self.greater(other, order), self, other)
    }

    /// The earlier of the two. A tie gives `other`.
    #[inline]
    pub fn min_pair(self, other: Complex<F>, #[comptime] order: Order) -> Complex<F> {
        Complex::<F>::choose(self.is_nan() | self.lower(other, order), self, other)
    }

    /// [`Self::greater`] with ties settled lexicographically and then by the signs of zeros, so
    /// that the maximum of many values does not depend on the order in which they arrive.
    #[inline]
    pub(crate) fn outranks(self, other: Complex<F>, #[comptime] order: Order) -> bool {
        let by_zeros = self.equals(other) & (self.sign_rank() < other.sign_rank());
        let by_parts = self.greater(other, Order::Lexicographic) | by_zeros;
        self.greater(other, order) | (!other.greater(self, order) & by_parts)
    }

    /// With `minor_key` after it, an integer that rises as `greater` says. NaN comes last.
    ///
    /// A squared modulus needs two more bits of exponent than a part has, which push the last bit of its
    /// fraction into the minor key.
    #[inline]
    pub fn major_key(self, #[comptime] order: Order) -> F::Bits {
        let key = match order {
            Order::Magnitude => {
                let e = self.scaling_exponent();
                let square = self.shrunk(e).order_key();
                let biased = exponent::<F>(square) + 2 * (e + comptime!(F::BIAS + F::FRACTION));
                let high =
                    widen::<F>(biased as u32) << widen::<F>(comptime!(F::FRACTION as u32 - 1));
                let low = (to_bits::<F>(square) & F::FRACTION_MASK) >> widen::<F>(1u32);
                select(is_zero::<F>(square), widen::<F>(0u32), high | low)
            }
            Order::Lexicographic => ordered_bits::<F>(self.re),
        };
        select(self.is_nan(), widen::<F>(0u32) | F::SIGN_MASK | F::MAGNITUDE_MASK, key)
    }

    /// See `major_key`.
    #[inline]
    pub fn minor_key(self, #[comptime] order: Order) -> F::Bits {
        let key = match order {
            Order::Magnitude => {
                to_bits::<F>(self.shrunk(self.scaling_exponent()).order_key()) & widen::<F>(1u32)
            }
            Order::Lexicographic => ordered_bits::<F>(self.im),
        };
        select(self.is_nan(), widen::<F>(0u32), key)
    }

    /// The squared modulus. Without fma it is symmetric in the parts, and alike on every device.
    #[inline]
    pub(crate) fn order_key(self) -> F {
        let squares = self.times_parts(self);
        pin::<F>(squares.re + squares.im)
    }

    #[inline]
    fn sign_rank(self) -> u32 {
        2 * has_sign::<F>(self.re) as u32 + has_sign::<F>(self.im) as u32
    }
}
