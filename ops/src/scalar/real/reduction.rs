//! Taking the whole quadrants out of an angle, exactly over the whole range.

use core::f64::consts::{FRAC_2_PI, LN_2};

use cubecl::prelude::*;

use super::{Base, Real, bits::*, pair::*, per_format, primitives::*, rounded::*, tables};

/// The angle `rest + quadrant * pi / 2`, with `rest` within about `pi / 4` of zero.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(super) struct Reduced<F: Real> {
    pub(super) rest: Pair<F>,
    pub(super) quadrant: u32,
}

/// Whether [`reduce_near`] takes `|x|`: the common range of angles.
#[cube]
#[inline]
pub(crate) fn is_near<F: Real>(x: F) -> bool {
    is_below::<F>(x, comptime!(per_format::<F, f64>(6400.0, 1.6e6)))
}

/// Cody and Waite's reduction of `x ln(base)`, for an `x` that is near and not negative.
#[cube]
#[inline(always)]
pub(super) fn reduce_near<F: Real>(x: F, #[comptime] base: Base) -> Reduced<F> {
    let (k, quadrant) = nearest_multiple::<F>(x, comptime!(FRAC_2_PI * base.pick(1.0, LN_2)));
    let pieces = comptime!(base.pick(tables::QUADRANT_E, tables::QUADRANT_2).of::<F>());
    let first = k.times_plus(constant::<F>(comptime!(-pieces[0])), x);
    let second = k.times_plus(constant::<F>(comptime!(-pieces[1])), first);
    let hi = k.times_plus(constant::<F>(comptime!(-pieces[2])), second);
    let lost = k.times_plus(constant::<F>(comptime!(-pieces[2])), second.minus(hi));
    let rest = Pair::<F>::new(hi, k.times_plus(constant::<F>(comptime!(-pieces[3])), lost));
    match base {
        Base::E => Reduced::<F> { rest, quadrant },
        Base::Two => Reduced::<F> { rest: rest.times(Pair::<F>::constant(tables::LN_2)), quadrant },
    }
}

/// Reduces `x ln(base)` for any finite `x` that is not negative.
#[cube]
pub(super) fn reduce<F: Real>(x: F, #[comptime] base: Base) -> Reduced<F> {
    let near = reduce_near::<F>(x, base);
    let mut hi = near.rest.hi;
    let mut lo = near.rest.lo;
    let mut quadrant = near.quadrant;
    if !is_near::<F>(x) {
        let far = reduce_far::<F>(x, base);
        hi = far.rest.hi;
        lo = far.rest.lo;
        quadrant = far.quadrant;
    }
    Reduced::<F> { rest: Pair::<F>::new(hi, lo), quadrant }
}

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

/// The fractional part of the turns in `x ln(base)` to 128 bits, the highest word first.
#[cube]
fn turns<F: Real>(x: F, #[comptime] base: Base) -> (u32, u32, u32, u32) {
    let unit = widen::<F>(1u32) << F::FRACTION_SHIFT;
    let integer = (to_bits::<F>(x) & F::FRACTION_MASK) | unit;
    let low = narrow::<F>(integer);
    let high = narrow::<F>((integer >> widen::<F>(16u32)) >> widen::<F>(16u32));

    // x is `integer * 2^e`, so the table's first e bits after the point give only whole turns.
    let skipped = (exponent::<F>(x) - F::FRACTION + 32) as u32;
    let words = comptime!(base.pick::<&[u32]>(&tables::TURNS_E, &tables::TURNS_2));
    let table = comptime!(&words[..per_format::<F, usize>(11, 39)]);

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

/// An angle `x` that is finite and not negative, in units of which a turn has `cells`, a multiple of four.
///
/// Gives whole cells in two's complement, between minus a turn and a turn, and a rest that is small enough
/// to keep its digits. `per_radian` is `cells / (2 pi)`.
#[cube]
#[inline(always)]
pub(crate) fn in_cells<F: Real>(x: F, cells: u32, per_radian: Pair<F>) -> (u32, F) {
    let near = reduce_near::<F>(select(is_near::<F>(x), x, F::new(0.0)), Base::E);
    let product = near.rest.times(per_radian);
    let floor = round_down::<F>(product.hi);
    let mut whole = wrapping_add(near.quadrant % 4 * (cells / 4), to_word::<F>(floor));
    let mut rest = product.hi.minus(floor).plus(product.lo);
    if !is_near::<F>(x) {
        let (first, second, third, _) = turns::<F>(x, Base::E);
        let (carry, low) = multiply_add(second, cells, high_product(third, cells), 0u32);
        let (top, high) = multiply_add(first, cells, carry, 0u32);
        let word = power_of_two::<F>(-32i32);
        whole = top;
        rest = from_word::<F>(low).times_plus(word, from_word::<F>(high)).times(word);
    }
    (whole, rest)
}

/// Payne and Hanek's reduction, for finite `x` that is not near.
#[cube]
fn reduce_far<F: Real>(x: F, #[comptime] base: Base) -> Reduced<F> {
    let (first, second, third, fourth) = turns::<F>(x, base);
    let quadrant = wrapping_add(first, 0x2000_0000u32) >> 30;

    // The distance to the nearest quadrant, in quadrants. No float is closer than 2^-63, so at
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

    // Multiply by pi / 4 in fixed point.
    let (top, bottom) = multiply_add(
        high,
        QUARTER_PI_HIGH,
        high_product(high, QUARTER_PI_LOW),
        high_product(low, QUARTER_PI_HIGH),
    );
    let tail =
        from_word::<F>(bottom).times_plus(power_of_two::<F>(-32i32), from_word::<F>(top & 0xff));
    let fixed = Pair::<F>::ordered_sum(from_word::<F>(top & 0xffff_ff00), tail);
    let unit = power_of_two::<F>(-((zeros + select(skip, 63u32, 31u32)) as i32));
    Reduced::<F> { rest: fixed.scaled(select(negative, -unit, unit)), quadrant }
}
