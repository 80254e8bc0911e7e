//! Splitting a factor into `f16` numbers, in the fragment layout of the tensor cores.
//!
//! Each line is scaled by a power of two, so that its largest part has the exponent [`TOP`]. A part
//! is then `high + low / 2^11`, as in Ootomo and Yokota (2022). That has 22 bits unless it is below
//! 2^-28 of the largest, and so subnormal. Subnormals are counted, so that their errors can be
//! bounded.

use cubecl::prelude::*;
use half::f16;

use crate::kernels::launch::Matrices;
use crate::kernels::matmul::shape::MatmulShape;
use crate::plan::PLANE;
use crate::scalar::real::bits::{exponent, magnitude_bits, power_of_two};

/// The lines of a block, and its terms. A unit of a plane holds four terms of two lines.
pub(super) const BLOCK: usize = 16;

/// The units that pack one block of lines.
pub(super) const PACK_UNITS: usize = 512;

/// What `low` is multiplied by, so that it is as far from underflow as `high`.
pub(super) const LOW_SCALE: f32 = 2048.0;

const TOP: i32 = 14;

/// The bits of the smallest normal `f16`, as an `f32`.
const MIN_NORMAL: u32 = (127 - 14) << 23;

/// A unit's share of one half of one part of a block.
pub(super) type Fragment = Vector<u32, Const<4>>;

/// The exponent that undoes a line's scaling, and how many subnormal parts it has.
pub(super) type LineScale = Vector<i32, Const<2>>;

/// Cube by cube, packs the blocks of `lines` lines of each item. A line has `steps` blocks of terms,
/// and each part of a term becomes `halves` numbers of `f16`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn pack_split_f16(
    factor: &Matrices,
    fragments: &mut [Fragment],
    scales: &mut [LineScale],
    shape: &MatmulShape,
    lines: usize,
    steps: usize,
    #[comptime] halves: usize,
    #[comptime] is_left: bool,
) {
    let blocks = lines.div_ceil(BLOCK);
    let parts = comptime!(factor.parts);
    let (plane, lane) = (UNIT_POS as usize / PLANE, UNIT_POS as usize % PLANE);
    let mut largest = Shared::<[u32]>::new_slice(comptime!(2 * PACK_UNITS));
    let mut subnormal = Shared::<[u32]>::new_slice(comptime!(2 * PACK_UNITS));

    if shape.is_wanted(CUBE_POS / blocks, 1usize, 0usize) {
        let (product, first) = shape.locate(CUBE_POS / blocks);
        let mut starts = Sequence::<usize>::new();
        #[unroll]
        for line in 0..2usize {
            let own = min(CUBE_POS % blocks * BLOCK + 8 * line + lane / 4, lines - 1);
            starts.push(factor.matrix(product) + factor.lines.offset(own));
        }
        let mut found = Array::<u32>::new(2usize);
        found[0] = 0;
        found[1] = 0;
        for step in range_stepped(plane, steps, comptime!(PACK_UNITS / PLANE)) {
            let numbers = read(factor, shape, &starts, first, step);
            #[unroll]
            for at in 0..comptime!(8 * factor.parts) {
                let line = comptime!(at / 4 % 2);
                found[line] = max(found[line], magnitude_bits::<f32>(numbers[at]));
            }
        }
        let tops = of_lines(&mut largest, &found, true);
        let mut shifts = Sequence::<i32>::new();
        #[unroll]
        for line in 0..2usize {
            shifts.push(TOP - exponent::<f32>(f32::reinterpret(tops[line])));
            found[line] = 0;
        }

        for step in range_stepped(plane, steps, comptime!(PACK_UNITS / PLANE)) {
            let numbers = read(factor, shape, &starts, first, step);
            #[unroll]
            for part in 0..parts {
                let mut highs = Sequence::<f16>::new();
                let mut lows = Sequence::<f16>::new();
                #[unroll]
                for at in 0..8usize {
                    let (number, line) = (numbers[comptime!(8 * part + at)], comptime!(at / 4));
                    let value = scaled(number, shifts[line]);
                    let is_subnormal = magnitude_bits::<f32>(value) < MIN_NORMAL && number != 0.0;
                    found[line] += is_subnormal as u32;
                    let high = f16::cast_from(value);
                    highs.push(high);
                    lows.push(f16::cast_from((value - f32::cast_from(high)) * LOW_SCALE));
                }
                let at = ((CUBE_POS * steps + step) * parts + part) * halves * PLANE + lane;
                fragments[at] = fragment(&highs, is_left);
                if comptime!(halves == 2) {
                    fragments[at + PLANE] = fragment(&lows, is_left);
                }
            }
        }
        let counts = of_lines(&mut subnormal, &found, false);
        if plane == 0 && lane % 4 == 0 {
            #[unroll]
            for line in 0..2usize {
                let mut scale = LineScale::empty();
                scale.insert(0usize, -shifts[line]);
                scale.insert(1usize, counts[line] as i32);
                scales[CUBE_POS * BLOCK + 8 * line + lane / 4] = scale;
            }
        }
    }
}

/// `x * 2^e`. The two steps overflow or underflow only if the result does. Unlike `wide::scale`, it
/// keeps an infinity or NaN.
#[cube]
pub(super) fn scaled(x: f32, e: i32) -> f32 {
    let e = clamp(e, -252, 254);
    x * power_of_two::<f32>(e / 2) * power_of_two::<f32>(e - e / 2)
}

/// A unit's numbers of a block, by part, line and term. Which terms it takes is free, as long as
/// both factors agree, so four neighbours take four adjacent ones.
#[cube]
fn read(
    factor: &Matrices,
    shape: &MatmulShape,
    starts: &Sequence<usize>,
    first: usize,
    step: usize,
) -> Sequence<f32> {
    let mut numbers = Sequence::<f32>::new();
    let mut imaginary = Sequence::<f32>::new();
    #[unroll]
    for at in 0..8usize {
        let iter = step * BLOCK + comptime!(at % 4 * 4) + UNIT_POS as usize % 4;
        let (place, exists) = shape.term(first, iter);
        let value = factor.read::<f32>(starts[comptime!(at / 4)] + factor.along.offset(place));
        numbers.push(select(exists, value.re, 0.0));
        imaginary.push(select(exists, value.im, 0.0));
    }
    #[unroll]
    for at in 0..8usize {
        numbers.push(imaginary[at]);
    }
    numbers
}

/// The largest, or else the sum, of what all units `found` for each of this one's lines.
#[cube]
fn of_lines(
    capacity: &mut Shared<[u32]>,
    found: &Array<u32>,
    #[comptime] is_largest: bool,
) -> Sequence<u32> {
    let unit = UNIT_POS as usize;
    capacity[unit] = found[0];
    capacity[PACK_UNITS + unit] = found[1];
    sync_cube();
    let mut results = Sequence::<u32>::new();
    #[unroll]
    for line in 0..2usize {
        let mut result = 0u32;
        for other in 0..PACK_UNITS / 8 {
            let value =
                capacity[line * PACK_UNITS + other / 4 * PLANE + unit % PLANE / 4 * 4 + other % 4];
            result = if is_largest { max(result, value) } else { result + value };
        }
        results.push(result);
    }
    results
}

/// The four terms of two lines as `mma.m16n8k16` takes them: one left operand, or two right ones.
#[cube]
fn fragment(numbers: &Sequence<f16>, #[comptime] is_left: bool) -> Fragment {
    let mut words = Fragment::empty();
    #[unroll]
    for word in 0..4usize {
        let first = comptime!(if is_left { [0, 4, 2, 6][word] } else { 2 * word });
        let mut pair = Vector::<f16, Const<2>>::empty();
        pair.insert(0usize, numbers[first]);
        pair.insert(1usize, numbers[comptime!(first + 1)]);
        words.insert(word, u32::reinterpret(pair));
    }
    words
}
