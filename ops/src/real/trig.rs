//! Sine and cosine, with exact argument reduction over the whole range.

use core::f64::consts::FRAC_2_PI;

use cubecl::prelude::*;

use super::{Real, bits::*, per_format, primitives::*, series::sin_cos_series};

/// The angle `rest + quadrant * pi / 2`, with `rest` within `pi / 4` of zero.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Reduced<F: Real> {
    rest: F,
    quadrant: u32,
}

/// The limit of [`reduce_near`].
#[inline(always)]
pub(crate) fn near_limit<F: Real>() -> f64 {
    per_format::<F, f64>(6400.0, 1.6e6)
}

/// `pi / 2` in pieces. All but the last are so short that their multiples are exact without fma.
#[inline(always)]
fn half_pi<F: Real>() -> [f64; 4] {
    per_format::<F, _>(
        [1.57080078125, -4.453584551811218e-6, -8.706138032721356e-10, 6.223371969669989e-14],
        [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32],
    )
}

/// Cody and Waite's reduction, for `x` from zero up to [`near_limit`].
#[cube]
#[inline]
pub(crate) fn reduce_near<F: Real>(x: F) -> Reduced<F> {
    let (k, quadrant) = nearest_multiple::<F>(x, FRAC_2_PI);
    let mut rest = x;
    #[unroll]
    for piece in 0..4usize {
        let piece = constant::<F>(comptime!(-half_pi::<F>()[piece]));
        rest = pin::<F>(fused::<F>(k, piece, rest));
    }
    Reduced::<F> { rest, quadrant }
}

/// `1 / (2 pi)` in base 2^32, starting with its integer part.
const TURNS_PER_RADIAN: [u32; 39] = [
    0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea,
    0xf7aef158, 0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf, 0xba208d7d,
    0x4baed121, 0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e, 0xc7fe25ff,
    0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b, 0x5d49eeb1,
    0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11, 0xbf1edaea,
];
/// `pi / 4` in base 2^32, after the point.
const QUARTER_PI_HIGH: u32 = 0xc90fdaa2;
const QUARTER_PI_LOW: u32 = 0x2168c234;

/// The high word of the pair `high, low` shifted left by 0 to 31 bits.
#[cube]
fn shift_pair(high: u32, low: u32, by: u32) -> u32 {
    (high << by) | ((low >> 1) >> (31 - by))
}

/// `a * b + c + d` as its high and low words. It cannot overflow them.
#[cube]
fn multiply_add(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
    let partial = wrapping_add(low_product(a, b), c);
    let low = wrapping_add(partial, d);
    (high_product(a, b) + (partial < c) as u32 + (low < d) as u32, low)
}

/// The fractional part of `x / (2 pi)` to 128 bits, the highest word first.
#[cube]
fn turns<F: Real>(x: F) -> (u32, u32, u32, u32) {
    let unit = widen::<F>(1u32) << F::FRACTION_SHIFT;
    let integer = (to_bits::<F>(x) & F::FRACTION_MASK) | unit;
    let low = narrow::<F>(integer);
    let high = narrow::<F>((integer >> widen::<F>(16u32)) >> widen::<F>(16u32));

    // x is `integer * 2^e`, so the table's first e bits after the point give only whole turns.
    let skipped = (exponent::<F>(x) - F::FRACTION + 32) as u32;
    let table = comptime!(&TURNS_PER_RADIAN[..per_format::<F, usize>(11, 39)]);

    let mut after = 0u32;
    let mut carry_low = 0u32;
    let mut carry_high = 0u32;
    let mut first = 0u32;
    let mut second = 0u32;
    let mut third = 0u32;
    let mut fourth = 0u32;
    for step in 0..7u32 {
        let word = look_up(table, skipped / 32 + 6 - step);
        let window = shift_pair(word, after, skipped % 32);
        let (middle, finished) = multiply_add(window, low, carry_low, 0u32);
        let (top, next) = multiply_add(window, high, carry_high, middle);
        after = word;
        carry_low = next;
        carry_high = top;
        fourth = third;
        third = second;
        second = first;
        first = finished;
    }
    (first, second, third, fourth)
}

/// Reduces any finite `x` that is not negative.
#[cube]
pub(crate) fn reduce<F: Real>(x: F) -> Reduced<F> {
    let near = reduce_near::<F>(x);
    let mut rest = near.rest;
    let mut quadrant = near.quadrant;
    if !is_below::<F>(x, comptime!(near_limit::<F>())) {
        let far = reduce_far::<F>(x);
        rest = far.rest;
        quadrant = far.quadrant;
    }
    Reduced::<F> { rest, quadrant }
}

/// Payne and Hanek's reduction, for finite `x` from [`near_limit`] up.
#[cube]
fn reduce_far<F: Real>(x: F) -> Reduced<F> {
    let (first, second, third, fourth) = turns::<F>(x);
    let quadrant = wrapping_add(first, 0x2000_0000u32) >> 30;

    // The distance to the nearest quadrant, in quadrants. No float is closer than 2^-62, so at
    // most one leading word is zero.
    let negative = (first & 0x2000_0000) != 0;
    let flip = select(negative, 0xffff_ffffu32, 0u32);
    let word_0 = shift_pair(first, second, 2u32) ^ flip;
    let word_1 = shift_pair(second, third, 2u32) ^ flip;
    let word_2 = shift_pair(third, fourth, 2u32) ^ flip;
    let word_3 = (fourth << 2) ^ flip;
    let skip = word_0 == 0;
    let lead = select(skip, word_1, word_0);
    let next = select(skip, word_2, word_1);
    let zeros = u32::leading_zeros(lead | 1);
    let high = shift_pair(lead, next, zeros);
    let low = shift_pair(next, select(skip, word_3, word_2), zeros);

    // Multiply by pi / 4 in fixed point, so that the result is rounded only once.
    let (top, bottom) = multiply_add(
        high,
        QUARTER_PI_HIGH,
        high_product(high, QUARTER_PI_LOW),
        high_product(low, QUARTER_PI_HIGH),
    );
    let fixed = fused::<F>(from_word::<F>(bottom), power_of_two::<F>(-32i32), from_word::<F>(top));
    let shift = (zeros + select(skip, 63u32, 31u32)) as i32;
    let rest = product::<F>(fixed, power_of_two::<F>(-shift));
    Reduced::<F> { rest: select(negative, negate::<F>(rest), rest), quadrant }
}

/// The sine and cosine of `x`, given the reduction of `|x|`.
#[cube]
#[inline]
pub(crate) fn sin_cos<F: Real>(x: F, reduced: Reduced<F>) -> (F, F) {
    let (sin, cos) = sin_cos_series::<F>(reduced.rest);
    let odd = (reduced.quadrant & 1) != 0;
    let sin_sign = half_turn_sign::<F>(reduced.quadrant);
    let cos_sign = half_turn_sign::<F>(wrapping_add(reduced.quadrant, 1u32));
    (
        flip_sign::<F>(flip_sign::<F>(select(odd, cos, sin), sin_sign), x),
        flip_sign::<F>(select(odd, sin, cos), cos_sign),
    )
}

/// A float whose sign bit is set in quadrants 2 and 3.
#[cube]
#[inline]
fn half_turn_sign<F: Real>(quadrant: u32) -> F {
    let shift = comptime!(per_format::<F, u32>(30, 62));
    from_bits::<F>(widen::<F>(quadrant) << widen::<F>(shift))
}
