//! Floats with an exponent that cannot overflow, for the rare ranges.

use cubecl::prelude::*;

use super::{Real, bits::*, primitives::*};

/// The exponent of zero: below any other, and far from the end of `i32`.
const ZERO_EXPONENT: i32 = -100_000;

/// The number `mantissa * 2^exponent`.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Wide<F: Real> {
    pub(crate) mantissa: F,
    pub(crate) exponent: i32,
}

/// Splits a finite `x` so that the mantissa is zero, or from 1 up to 2 in magnitude.
#[cube]
pub(crate) fn split<F: Real>(x: F) -> Wide<F> {
    let lift = select(exponent::<F>(x) + F::BIAS == 0, F::FRACTION, 0i32);
    let normal = product::<F>(x, power_of_two::<F>(lift));
    let fraction = to_bits::<F>(normal) & F::FRACTION_MASK;
    let mantissa = from_bits::<F>(fraction | to_bits::<F>(F::new(1.0)));
    let vanishes = is_zero::<F>(normal);
    Wide::<F> {
        mantissa: copy_sign::<F>(select(vanishes, normal, mantissa), x),
        exponent: select(vanishes, ZERO_EXPONENT, exponent::<F>(normal) - lift),
    }
}

/// `x * 2^e`, rounded once, for finite `x` and any `e`.
#[cube]
pub(crate) fn scale<F: Real>(x: F, e: i32) -> F {
    let wide = split::<F>(x);
    let reach = comptime!(2 * (F::BIAS - 1));
    let total = clamp(wide.exponent + e, comptime!(-reach), reach);
    let half = total / 2;
    let partway = product::<F>(wide.mantissa, power_of_two::<F>(half));
    partway * power_of_two::<F>(total - half)
}

/// Whether [`fused`] rounds only once on this device.
#[cube]
#[inline]
pub(crate) fn has_true_fma<F: Real>() -> bool {
    let x = pin::<F>(constant::<F>(comptime!(1.0 + 0.5f64.powi(F::FRACTION))));
    !is_zero::<F>(fused::<F>(x, x, negate::<F>(x * x)))
}

/// `a * b + c * d` within 1.5 ULP however the terms cancel, by Kahan's method. It needs
/// [`has_true_fma`].
#[cube]
#[inline]
pub(crate) fn dot<F: Real>(a: F, b: F, c: F, d: F) -> F {
    let rounded = product::<F>(c, d);
    let excess = pin::<F>(fused::<F>(negate::<F>(c), d, rounded));
    pin::<F>(fused::<F>(a, b, rounded)) - excess
}

/// Veltkamp's split of `x` into two terms, each of half its digits.
#[cube]
fn halves<F: Real>(x: F) -> (F, F) {
    let factor = constant::<F>(comptime!(2f64.powi(F::FRACTION / 2 + 1) + 1.0));
    let lifted = product::<F>(x, factor);
    let high = pin::<F>(lifted - pin::<F>(lifted - x));
    (high, pin::<F>(x - high))
}

/// The rounded `a * b` and its excess over the exact one, by Dekker's method, which needs no fma.
#[cube]
fn exact_product<F: Real>(a: F, b: F) -> (F, F) {
    let rounded = product::<F>(a, b);
    let (a_high, a_low) = halves::<F>(negate::<F>(a));
    let (b_high, b_low) = halves::<F>(b);
    let first = pin::<F>(fused::<F>(a_high, b_high, rounded));
    let second = pin::<F>(fused::<F>(a_high, b_low, first));
    let third = pin::<F>(fused::<F>(a_low, b_high, second));
    (rounded, pin::<F>(fused::<F>(a_low, b_low, third)))
}

/// `a * b + c * d` of split numbers, within 2 ULP however the terms cancel, by the method of
/// Cornea, Harrison and Tang.
#[cube]
pub(crate) fn wide_dot<F: Real>(a: Wide<F>, b: Wide<F>, c: Wide<F>, d: Wide<F>) -> Wide<F> {
    let first = a.exponent + b.exponent;
    let second = c.exponent + d.exponent;
    let exponent = max(first, second);
    // A term this far below the other cannot reach the result, so it need not shrink further.
    let floor = comptime!(-2 * F::FRACTION - 8);
    let x = product::<F>(a.mantissa, power_of_two::<F>(max(first - exponent, floor)));
    let y = product::<F>(c.mantissa, power_of_two::<F>(max(second - exponent, floor)));
    let (left, left_excess) = exact_product::<F>(x, pin::<F>(b.mantissa));
    let (right, right_excess) = exact_product::<F>(y, pin::<F>(d.mantissa));
    let sum = pin::<F>(left + right) - pin::<F>(left_excess + right_excess);
    Wide::<F> { mantissa: pin::<F>(sum), exponent }
}
