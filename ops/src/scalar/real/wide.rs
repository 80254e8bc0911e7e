//! Floats with an exponent that cannot overflow, for the rare ranges.

use cubecl::prelude::*;

use super::{Real, bits::*, pair::*, primitives::*, rounded::*};

/// The exponent of zero: below any other, and far from the end of `i32`.
const ZERO_EXPONENT: i32 = -100_000;

/// The exponent that stands for an infinity: no other brings a product with it back into range.
pub(crate) const INFINITE_EXPONENT: i32 = 10_000;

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
    let normal = x.times(power_of_two::<F>(lift));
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
    wide.mantissa.times(power_of_two::<F>(half)).times(power_of_two::<F>(total - half))
}

/// `x * factor`, with all its digits even if `x` is subnormal.
#[cube]
pub(crate) fn grow<F: Real>(x: F, factor: Wide<F>) -> F {
    let wide = split::<F>(x);
    scale::<F>(wide.mantissa.times(factor.mantissa), wide.exponent + factor.exponent)
}

/// [`dot`] of split numbers.
#[cube]
pub(crate) fn wide_dot<F: Real>(a: Wide<F>, b: Wide<F>, c: Wide<F>, d: Wide<F>) -> Wide<F> {
    let first = a.exponent + b.exponent;
    let second = c.exponent + d.exponent;
    let exponent = max(first, second);
    // A term this far below the other cannot reach the result, so it need not shrink further.
    let floor = comptime!(-2 * F::FRACTION - 8);
    let x = a.mantissa.times(power_of_two::<F>(max(first - exponent, floor)));
    let y = c.mantissa.times(power_of_two::<F>(max(second - exponent, floor)));
    Wide::<F> { mantissa: dot::<F>(x, b.mantissa, y, d.mantissa), exponent }
}
