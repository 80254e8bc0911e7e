//! Signs, classes and exponents, read from the bits.
//!
//! Shader compilers assume that there is no NaN, infinity or signed zero, so none of this may be
//! written as float arithmetic.

use cubecl::prelude::*;

use super::Real;
use super::primitives::*;

/// Returns `x` unchanged, as a value that the kernel compiler knows nothing about.
///
/// CubeCL folds `x * 0`, `x + 0` and `x - x`, LLVM evaluates an fma of constants with two roundings,
/// and wgpu's drivers reorder sums and products. None of that reaches through this, so a result
/// does not depend on what it was fused with. It is an OR because two XORs would cancel.
#[cube]
#[inline]
pub(crate) fn pin<F: Real>(x: F) -> F {
    from_bits::<F>(to_bits::<F>(x) | widen::<F>(hidden_zero()))
}

/// `-x`, hidden from the compiler as by [`pin`].
#[cube]
#[inline]
pub(crate) fn negate<F: Real>(x: F) -> F {
    from_bits::<F>(to_bits::<F>(x) ^ (widen::<F>(hidden_zero()) | F::SIGN_MASK))
}

#[cube]
#[inline]
pub(crate) fn zero<F: Real>() -> F {
    from_bits::<F>(widen::<F>(hidden_zero()))
}

#[cube]
#[inline]
pub(crate) fn negative_zero<F: Real>() -> F {
    from_bits::<F>(widen::<F>(hidden_zero()) | F::SIGN_MASK)
}

/// WGSL rejects non-finite constants, so this and [`nan`] are made at run time.
#[cube]
#[inline]
pub(crate) fn infinity<F: Real>() -> F {
    from_bits::<F>(widen::<F>(hidden_zero()) | F::INFINITY_BITS)
}

#[cube]
#[inline]
pub(crate) fn nan<F: Real>() -> F {
    from_bits::<F>(widen::<F>(hidden_zero()) | F::MAGNITUDE_MASK)
}

/// The bits of `|x|`. They sort as the magnitudes do, with NaN last.
#[cube]
#[inline]
pub(crate) fn magnitude_bits<F: Real>(x: F) -> F::Bits {
    to_bits::<F>(x) & F::MAGNITUDE_MASK
}

#[cube]
#[inline]
pub(crate) fn magnitude<F: Real>(x: F) -> F {
    from_bits::<F>(magnitude_bits::<F>(x))
}

/// Whether the sign bit is set, as it is in -0.0.
#[cube]
#[inline]
pub(crate) fn has_sign<F: Real>(x: F) -> bool {
    to_bits::<F>(x) >= F::SIGN_MASK
}

/// Bits that sort as the numbers do, in which the two zeros are alike.
#[cube]
#[inline]
pub(crate) fn ordered_bits<F: Real>(x: F) -> F::Bits {
    let size = magnitude_bits::<F>(x);
    select(has_sign::<F>(x) & !is_zero::<F>(x), size ^ F::MAGNITUDE_MASK, size | F::SIGN_MASK)
}

/// `x`, negated if the sign bit of `by` is set.
#[cube]
#[inline]
pub(crate) fn flip_sign<F: Real>(x: F, by: F) -> F {
    from_bits::<F>(to_bits::<F>(x) ^ (to_bits::<F>(by) & F::SIGN_MASK))
}

#[cube]
#[inline]
pub(crate) fn copy_sign<F: Real>(x: F, from: F) -> F {
    from_bits::<F>(magnitude_bits::<F>(x) | (to_bits::<F>(from) & F::SIGN_MASK))
}

#[cube]
#[inline]
pub(crate) fn is_zero<F: Real>(x: F) -> bool {
    magnitude_bits::<F>(x) == widen::<F>(0u32)
}

#[cube]
#[inline]
pub(crate) fn is_nan<F: Real>(x: F) -> bool {
    magnitude_bits::<F>(x) > F::INFINITY_BITS
}

#[cube]
#[inline]
pub(crate) fn is_inf<F: Real>(x: F) -> bool {
    magnitude_bits::<F>(x) == F::INFINITY_BITS
}

#[cube]
#[inline]
pub(crate) fn is_finite<F: Real>(x: F) -> bool {
    magnitude_bits::<F>(x) < F::INFINITY_BITS
}

/// Whether `|x| < limit`. False for NaN.
#[cube]
#[inline]
pub(crate) fn is_below<F: Real>(x: F, #[comptime] limit: f64) -> bool {
    magnitude_bits::<F>(x) < to_bits::<F>(constant::<F>(limit))
}

/// The exponent field less its bias: `-BIAS` for zeros and subnormals.
#[cube]
#[inline]
pub(crate) fn exponent<F: Real>(x: F) -> i32 {
    narrow::<F>(magnitude_bits::<F>(x) >> F::FRACTION_SHIFT) as i32 - F::BIAS
}

/// Two to the power `e`, for `e` from `1 - BIAS` to `BIAS`. Any other `e` gives some float.
#[cube]
#[inline]
pub(crate) fn power_of_two<F: Real>(e: i32) -> F {
    from_bits::<F>(widen::<F>(unsigned_sum(e, comptime!(F::BIAS))) << F::FRACTION_SHIFT)
}

/// `1 / x` within about 5%, for a positive normal `x`. It is finite at zero.
#[cube]
#[inline]
pub(crate) fn rough_reciprocal<F: Real>(x: F) -> F {
    from_bits::<F>(bits_between::<F>(F::RECIPROCAL_BITS, to_bits::<F>(x)))
}
