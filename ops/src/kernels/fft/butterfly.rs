//! Short forward DFTs in registers, unrolled when the kernel is compiled.

use cubecl::prelude::*;

use super::packet::{Packet, Packets};
use crate::Real;
use crate::plan::fft::roots::root;
use crate::scalar::real::primitives::constant;

/// The length of the first transforms that a radix splits into, which is itself if it is prime.
fn first_factor(len: usize) -> usize {
    [4, 2, 3].into_iter().find(|&factor| factor < len && len.is_multiple_of(factor)).unwrap_or(len)
}

#[cube]
pub(super) fn butterfly<F: Real, N: Size>(values: &Packets<F, N>) -> Packets<F, N> {
    let len = values.len();
    let mut results = Sequence::new();
    if comptime!(len == 1) {
        results.push(values[0]);
    } else if comptime!(len == 2) {
        results.push(values[0].plus(values[1]));
        results.push(values[0].minus(values[1]));
    } else if comptime!(first_factor(len) == len) {
        odd_prime::<F, N>(values, &mut results);
    } else {
        composite::<F, N>(values, &mut results);
    }
    results
}

/// Results `k` and `len - k` share their sums of cosines and of sines.
#[cube]
fn odd_prime<F: Real, N: Size>(values: &Packets<F, N>, results: &mut Packets<F, N>) {
    let len = values.len();
    let half = comptime!(len / 2);
    let mut sums = Sequence::<Packet<F, N>>::new();
    let mut differences = Sequence::<Packet<F, N>>::new();
    #[unroll]
    for at in 1..comptime!(half + 1) {
        sums.push(values[at].plus(values[comptime!(len - at)]));
        differences.push(values[at].minus(values[comptime!(len - at)]));
    }

    let mut upper = Sequence::<Packet<F, N>>::new();
    #[unroll]
    for bin in 0..comptime!(half + 1) {
        // Each holds its partial sums, the last of which is the whole.
        let mut cosines = Sequence::<Packet<F, N>>::new();
        let mut sines = Sequence::<Packet<F, N>>::new();
        cosines.push(values[0]);
        #[unroll]
        for at in 0..half {
            let cos = constant::<F>(comptime!(root(bin * (at + 1), len).re));
            let sin = constant::<F>(comptime!(-root(bin * (at + 1), len).im));
            if comptime!(bin == 0) {
                let next = cosines[at].plus(sums[at]);
                cosines.push(next);
            } else {
                let next = cosines[at].plus_scaled(sums[at], cos);
                cosines.push(next);
                if comptime!(at == 0) {
                    sines.push(differences[0].scaled(sin));
                } else {
                    let next = sines[comptime!(at - 1)].plus_scaled(differences[at], sin);
                    sines.push(next);
                }
            }
        }
        if comptime!(bin == 0) {
            results.push(cosines[half]);
        } else {
            let odd = sines[comptime!(half - 1)].times_minus_i();
            results.push(cosines[half].plus(odd));
            upper.push(cosines[half].minus(odd));
        }
    }
    #[unroll]
    for at in 0..half {
        results.push(upper[comptime!(half - 1 - at)]);
    }
}

/// Good and Thomas's indexing, which needs no twiddles, if the two factors are coprime. Otherwise
/// Cooley and Tukey's.
#[cube]
fn composite<F: Real, N: Size>(values: &Packets<F, N>, results: &mut Packets<F, N>) {
    let len = values.len();
    let first = comptime!(first_factor(len));
    let second = comptime!(len / first);
    let is_coprime =
        comptime!((2..=first).all(|by| !first.is_multiple_of(by) || !second.is_multiple_of(by)));

    let mut columns = Sequence::<Packets<F, N>>::new();
    #[unroll]
    for column in 0..second {
        let start = comptime!(if is_coprime { first * column } else { column });
        let mut inputs = Sequence::new();
        #[unroll]
        for at in 0..first {
            inputs.push(values[comptime!((start + second * at) % len)]);
        }
        columns.push(butterfly::<F, N>(&inputs));
    }
    let mut rows = Sequence::<Packets<F, N>>::new();
    #[unroll]
    for row in 0..first {
        let mut inputs = Sequence::new();
        #[unroll]
        for column in 0..second {
            let power = comptime!(if is_coprime { 0 } else { row * column });
            inputs.push(rotated::<F, N>(columns[column][row], power, len));
        }
        rows.push(butterfly::<F, N>(&inputs));
    }
    #[unroll]
    for bin in 0..len {
        let place = comptime!(if is_coprime { bin % second } else { bin / first });
        results.push(rows[comptime!(bin % first)][place]);
    }
}

/// `value` times a root of unity, with no products on the axes and two on the diagonals.
#[cube]
fn rotated<F: Real, N: Size>(
    value: Packet<F, N>,
    #[comptime] power: usize,
    #[comptime] order: usize,
) -> Packet<F, N> {
    if comptime!(power == 0) {
        value
    } else if comptime!(order.is_multiple_of(4) && 4 * power >= order) {
        rotated::<F, N>(value.times_minus_i(), comptime!(power - order / 4), order)
    } else {
        let cos = constant::<F>(comptime!(root(power, order).re));
        if comptime!(8 * power == order) {
            value.plus(value.times_minus_i()).scaled(cos)
        } else {
            let sin = constant::<F>(comptime!(-root(power, order).im));
            value.scaled(cos).plus_scaled(value.times_minus_i(), sin)
        }
    }
}
