//! Conversion between the type that numbers are stored in and the one they are computed in.
//!
//! `bf16` goes by way of its bits. Given `bf16` values, LLVM 22 for x86 can lose the sign of a zero,
//! and on a CPU with AVX-512 it flushes subnormals even in a copy.

use cubecl::prelude::*;
use half::bf16;

use super::real::bits::is_nan;

#[cube]
#[allow(clippy::extra_unused_type_parameters)]
fn is_bf16<E: Numeric>() -> comptime_type!(bool) {
    intrinsic!(|scope| E::elem_type(scope) == bf16::elem_type_native())
}

/// The lanes of `stored`, each converted to `T`.
#[cube]
pub(crate) fn load_lanes<E: Numeric, N: Size, T: Numeric>(stored: Vector<E, N>) -> Sequence<T> {
    let by_bits = is_bf16::<E>();
    let mut numbers = Sequence::<T>::new();
    #[unroll]
    for lane in 0..N::value() {
        if comptime!(by_bits) {
            let bits = Vector::<u16, N>::reinterpret(stored).extract(lane);
            numbers.push(T::cast_from(f32::reinterpret(u32::cast_from(bits) << 16)));
        } else {
            numbers.push(T::cast_from(stored.extract(lane)));
        }
    }
    numbers
}

/// The numbers from position `first` on, each rounded to `E`.
#[cube]
pub(crate) fn store_lanes<E: Numeric, N: Size, T: Numeric>(
    numbers: &Sequence<T>,
    #[comptime] first: usize,
) -> Vector<E, N> {
    let by_bits = is_bf16::<E>();
    if comptime!(by_bits) {
        let mut bits = Vector::<u16, N>::empty();
        #[unroll]
        for lane in 0..N::value() {
            bits.insert(lane, bf16_bits(f32::cast_from(numbers[comptime!(first + lane)])));
        }
        Vector::<E, N>::reinterpret(bits)
    } else {
        let mut stored = Vector::<E, N>::empty();
        #[unroll]
        for lane in 0..N::value() {
            stored.insert(lane, E::cast_from(numbers[comptime!(first + lane)]));
        }
        stored
    }
}

/// Rounds to nearest, with ties to even. A NaN is made quiet, so that it stays one.
#[cube]
fn bf16_bits(x: f32) -> u16 {
    let bits = u32::reinterpret(x);
    let rounded = bits + 0x7fff + ((bits >> 16) & 1);
    u16::cast_from(select(is_nan::<f32>(x), bits | 0x0040_0000, rounded) >> 16)
}
