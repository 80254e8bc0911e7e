//! The floored remainder. The built-in `%` of GPUs rounds its quotient, and so is not exact.

use cubecl::prelude::*;

use super::{Real, bits::*, rounded::round_even, wide::*};

/// `a` modulo `b`, with the sign of `b`; `a` itself if `b` is zero.
#[cube]
pub(crate) fn floored_rem<F: Real>(a: F, b: F) -> F {
    let divisor = split::<F>(magnitude::<F>(b));
    let unchanged = is_zero::<F>(divisor.mantissa);
    let invalid = !is_finite::<F>(a) | is_nan::<F>(b);

    let mut rest = magnitude::<F>(a);
    if !invalid & !unchanged & (magnitude_bits::<F>(a) >= magnitude_bits::<F>(b)) {
        // Long division, a bit at a time. Every step is exact.
        let dividend = split::<F>(magnitude::<F>(a));
        let mut partial = dividend.mantissa;
        for _ in 0..dividend.exponent - divisor.exponent + 1 {
            let taken = select(partial >= divisor.mantissa, divisor.mantissa, F::new(0.0));
            partial = pin::<F>(partial - taken) * F::new(2.0);
        }
        rest = pin::<F>(scale::<F>(partial, divisor.exponent - 1));
    }

    let wraps = has_sign::<F>(flip_sign::<F>(a, b)) & !is_zero::<F>(rest);
    let floored = copy_sign::<F>(select(wraps, magnitude::<F>(b) - rest, rest), b);
    select(unchanged, a, select(invalid, nan::<F>(), floored))
}

/// The integer `q` in `a = q * b + floored_rem(a, b)`; zero if `b` is zero.
#[cube]
pub(crate) fn floored_quotient<F: Real>(a: F, b: F) -> F {
    let whole = pin::<F>(a / b) - pin::<F>(floored_rem::<F>(a, b) / b);
    select(is_zero::<F>(b), zero::<F>(), round_even::<F>(whole))
}
