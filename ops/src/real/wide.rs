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

/// `a * b + c * d` within 1.5 ULP however the terms cancel, by Kahan's method.
#[cube]
#[inline]
pub(crate) fn dot<F: Real>(a: F, b: F, c: F, d: F) -> F {
    let rounded = product::<F>(c, d);
    let excess = pin::<F>(fused::<F>(negate::<F>(c), d, rounded));
    pin::<F>(fused::<F>(a, b, rounded)) - excess
}

/// [`dot`] of split numbers.
#[cube]
pub(crate) fn wide_dot<F: Real>(a: Wide<F>, b: Wide<F>, c: Wide<F>, d: Wide<F>) -> Wide<F> {
    let first = a.exponent + b.exponent;
    let second = c.exponent + d.exponent;
    let exponent = max(first, second);
    // A term this far below the other cannot reach the result, so it need not shrink further.
    let floor = comptime!(-2 * F::FRACTION - 8);
    let x = product::<F>(a.mantissa, power_of_two::<F>(max(first - exponent, floor)));
    let y = product::<F>(c.mantissa, power_of_two::<F>(max(second - exponent, floor)));
    Wide::<F> { mantissa: pin::<F>(dot::<F>(x, b.mantissa, y, d.mantissa)), exponent }
}
