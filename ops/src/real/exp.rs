//! The real exponential.

use core::f64::consts::LOG2_E;

use cubecl::prelude::*;

use super::{Real, bits::*, per_format, primitives::*, series::exp_series, wide::Wide};

/// Below this magnitude, the exponential and its power of two are both normal numbers.
#[inline(always)]
pub(crate) fn normal_limit<F: Real>() -> f64 {
    per_format::<F, f64>(86.0, 707.0)
}

/// Beyond this magnitude, the exponential times any non-zero float overflows or vanishes.
#[inline(always)]
pub(crate) fn saturation_limit<F: Real>() -> f64 {
    per_format::<F, f64>(200.0, 1500.0)
}

/// `ln 2` in two pieces, the first so short that its multiples are exact without fma.
#[inline(always)]
fn ln_2<F: Real>() -> [f64; 2] {
    per_format::<F, _>(
        [0.693145751953125, 1.428606765330187e-6],
        [0.6931471805601177, -1.7239444525614835e-13],
    )
}

/// `e^x` for `|x|` up to [`saturation_limit`], by Cody and Waite's reduction.
#[cube]
#[inline]
pub(crate) fn wide_exp<F: Real>(x: F) -> Wide<F> {
    let (k, k_bits) = nearest_multiple::<F>(x, LOG2_E);
    let coarse = pin::<F>(fused::<F>(k, constant::<F>(comptime!(-ln_2::<F>()[0])), x));
    let rest = fused::<F>(k, constant::<F>(comptime!(-ln_2::<F>()[1])), coarse);
    Wide::<F> { mantissa: exp_series::<F>(rest), exponent: k_bits as i32 }
}
