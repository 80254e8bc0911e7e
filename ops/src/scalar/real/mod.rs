//! Real functions that run on the host and in kernels, from one source.
//!
//! No built-in transcendental is used: those of wgpu's drivers are off by up to a million ULP.

pub(crate) mod atan;
pub(crate) mod bits;
pub(crate) mod compiler;
pub(crate) mod exp;
pub(crate) mod log;
pub(crate) mod pair;
pub(crate) mod primitives;
pub(crate) mod reduction;
pub(crate) mod rem;
pub(crate) mod rounded;
mod series;
pub(crate) mod tables;
pub(crate) mod trig;
pub(crate) mod wide;

use cubecl::prelude::*;

/// A type that complex maths is computed in: `f32` or `f64`.
///
/// `f16` and `bf16` are for storage only. Cast them to `f32` to compute.
pub trait Real: Float + CubeElement + RealOperand + Native {}

/// A real number that may stand on the right of a complex operator: `f32`, `f64`, or `i8` to `i64`.
pub trait RealOperand: Numeric + Convert {}

/// Which of a formula's two forms to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Path {
    /// Without branches, and right only in the common range.
    Common,
    /// For the inputs outside that range.
    Rare,
}

/// The base of an exponential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    E,
    Two,
}

impl Base {
    /// Chooses between a value for each base.
    #[inline(always)]
    fn pick<T>(self, e: T, two: T) -> T {
        if self == Self::E { e } else { two }
    }
}

/// Converts with one rounding, on the host. Not nameable outside, which seals [`RealOperand`].
pub trait Convert: Copy {
    fn round_f32(self) -> f32;
    fn round_f64(self) -> f64;
}

macro_rules! real_operand {
    ($($type:ty),*) => {$(
        impl RealOperand for $type {}
        impl Convert for $type {
            #[inline(always)]
            fn round_f32(self) -> f32 {
                self as f32
            }
            #[inline(always)]
            fn round_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
real_operand!(f32, f64, i8, i16, i32, i64);

/// A format's constants and host instructions. Not nameable outside, which seals [`Real`].
pub trait Native: Copy {
    type Bits: Int + Ord;

    const IS_DOUBLE: bool = size_of::<Self>() == 8;
    /// Width of the fraction field.
    const FRACTION: i32;
    const BIAS: i32;
    const FRACTION_SHIFT: Self::Bits;
    const FRACTION_MASK: Self::Bits;
    const SIGN_MASK: Self::Bits;
    const MAGNITUDE_MASK: Self::Bits;
    const INFINITY_BITS: Self::Bits;
    /// Less the bits of a number, it gives those of about its reciprocal.
    const RECIPROCAL_BITS: Self::Bits;

    fn host_from(value: impl Convert) -> Self;
    fn host_fma(self, factor: Self, addend: Self) -> Self;
    fn host_sqrt(self) -> Self;
    fn host_floor(self) -> Self;
    fn host_round_even(self) -> Self;
    fn host_to_bits(self) -> Self::Bits;
    fn host_from_bits(bits: Self::Bits) -> Self;
    fn host_widen(word: u32) -> Self::Bits;
    fn host_narrow(bits: Self::Bits) -> u32;
    fn host_wrapping_sub(a: Self::Bits, b: Self::Bits) -> Self::Bits;
}

macro_rules! real {
    ($type:ident, $bits:ty, $round:ident) => {
        impl Real for $type {}
        impl Native for $type {
            type Bits = $bits;

            const FRACTION: i32 = $type::MANTISSA_DIGITS as i32 - 1;
            const BIAS: i32 = $type::MAX_EXP - 1;
            const FRACTION_SHIFT: $bits = Self::FRACTION as $bits;
            const FRACTION_MASK: $bits = (1 << Self::FRACTION) - 1;
            const SIGN_MASK: $bits = !Self::MAGNITUDE_MASK;
            const MAGNITUDE_MASK: $bits = <$bits>::MAX >> 1;
            const INFINITY_BITS: $bits = $type::INFINITY.to_bits();
            const RECIPROCAL_BITS: $bits = $type::to_bits(1.0) + $type::to_bits(0.9495);

            #[inline(always)]
            fn host_from(value: impl Convert) -> Self {
                value.$round()
            }
            #[inline(always)]
            fn host_fma(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
            #[inline(always)]
            fn host_sqrt(self) -> Self {
                $type::sqrt(self)
            }
            #[inline(always)]
            fn host_floor(self) -> Self {
                $type::floor(self)
            }
            #[inline(always)]
            fn host_round_even(self) -> Self {
                self.round_ties_even()
            }
            #[inline(always)]
            fn host_to_bits(self) -> $bits {
                self.to_bits()
            }
            #[inline(always)]
            fn host_from_bits(bits: $bits) -> Self {
                $type::from_bits(bits)
            }
            #[inline(always)]
            fn host_widen(word: u32) -> $bits {
                word as $bits
            }
            #[inline(always)]
            fn host_narrow(bits: $bits) -> u32 {
                bits as u32
            }
            #[inline(always)]
            fn host_wrapping_sub(a: $bits, b: $bits) -> $bits {
                a.wrapping_sub(b)
            }
        }
    };
}
real!(f32, u32, round_f32);
real!(f64, u64, round_f64);

/// Chooses between a constant for `f32` and one for `f64`.
#[inline(always)]
pub(crate) fn per_format<F: Real, T>(single: T, double: T) -> T {
    if F::IS_DOUBLE { double } else { single }
}
