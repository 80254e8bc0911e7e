//! The complex exponential.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::real::{Real, bits::*, exp::*, primitives::*, trig::*, wide::*};

#[cube]
impl<F: Real> Complex<F> {
    /// `e` to the power `self`, with the special values of C99 Annex G.
    #[inline]
    pub fn exp(self) -> Complex<F> {
        let first = self.attempt_exp();
        let mut value = first.value;
        if first.rare {
            value = rare_exp::<F>(self.pinned());
        }
        value
    }

    #[inline]
    pub(crate) fn attempt_exp(self) -> Attempt<F> {
        let z = self.pinned();
        let growth = wide_exp::<F>(z.re);
        let (sin, cos) = sin_cos::<F>(z.im, reduce_near::<F>(magnitude::<F>(z.im)));
        let common = is_below::<F>(z.re, comptime!(normal_limit::<F>()))
            & is_below::<F>(z.im, comptime!(near_limit::<F>()));
        let modulus = pin::<F>(growth.mantissa) * power_of_two::<F>(growth.exponent);
        Attempt::<F> { value: Complex::<F>::new(cos, sin).times_real(modulus), rare: !common }
    }
}

#[cube]
fn rare_exp<F: Real>(z: Complex<F>) -> Complex<F> {
    let limit = comptime!(saturation_limit::<F>());
    let saturated = copy_sign::<F>(constant::<F>(limit), z.re);
    let growth = wide_exp::<F>(select(is_below::<F>(z.re, limit), z.re, saturated));

    let turning = is_finite::<F>(z.im);
    let angle = select(turning, magnitude::<F>(z.im), zero::<F>());
    let (sin, cos) = sin_cos::<F>(z.im, reduce::<F>(angle));
    let value = Complex::<F>::new(grow::<F>(cos, growth), grow::<F>(sin, growth));

    let infinite = is_inf::<F>(z.re);
    let vanishes = infinite & has_sign::<F>(z.re);
    let defined = turning & !is_nan::<F>(z.re);
    Complex::<F>::new(
        select(defined | infinite, value.re, nan::<F>()),
        select(defined | vanishes | is_zero::<F>(z.im), value.im, nan::<F>()),
    )
}

/// `x * growth`, with all its digits even if `x` is subnormal.
#[cube]
fn grow<F: Real>(x: F, growth: Wide<F>) -> F {
    let wide = split::<F>(x);
    let mantissa = product::<F>(wide.mantissa, pin::<F>(growth.mantissa));
    scale::<F>(mantissa, wide.exponent + growth.exponent)
}
