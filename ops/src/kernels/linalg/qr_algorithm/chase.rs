//! One implicitly shifted QR iteration on the rows `low..=high` of a real tridiagonal or bidiagonal
//! matrix. One unit chases the bulge, and leaves the rotations in the vector.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::scalar::linalg::{epsilons, real_rotation, real_shift};
use crate::scalar::real::{bits::magnitude, primitives::multiply_add};
use crate::{Complex, Real};

#[cube]
#[inline(always)]
fn diagonal<F: Real, M: Memory<F>>(memory: &M, a: Stack, at: usize) -> F {
    memory.read(a.at(at, at)).re
}

#[cube]
#[inline(always)]
fn off_diagonal<F: Real, M: Memory<F>>(memory: &M, a: Stack, at: usize) -> F {
    memory.read(a.at(at + 1, at)).re
}

#[cube]
#[inline(always)]
fn put<F: Real, M: Memory<F>>(memory: &mut M, at: usize, value: F) {
    memory.write(at, Complex::<F>::new(value, F::new(0.0)));
}

/// `(x, y)` after a rotation.
#[cube]
#[inline(always)]
fn rotated<F: Real>(turn: Complex<F>, x: F, y: F) -> (F, F) {
    (multiply_add::<F>(turn.re, x, turn.im * y), multiply_add::<F>(turn.re, y, -turn.im * x))
}

/// By Martin and Wilkinson's recurrence (1968), which changes the diagonal only by increments.
#[cube]
#[inline(always)]
pub(super) fn tridiagonal<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    low: usize,
    high: usize,
) {
    let shift = real_shift::<F>(
        diagonal::<F, M>(&*memory, a, high - 1),
        off_diagonal::<F, M>(&*memory, a, high - 1),
        diagonal::<F, M>(&*memory, a, high),
    );
    let mut upper = diagonal::<F, M>(&*memory, a, low);
    let mut coupling = off_diagonal::<F, M>(&*memory, a, low);
    let mut bulge = off_diagonal::<F, M>(&*memory, a, low);
    let mut pivot = upper - shift;
    for at in low..high {
        let lower = diagonal::<F, M>(&*memory, a, at + 1);
        let below = off_diagonal::<F, M>(&*memory, a, min(at + 1, high - 1));
        let (turn, length) = real_rotation::<F>(pivot, bulge);
        if at > low {
            put::<F, M>(memory, a.at(at, at - 1), length);
        }
        let mixed = multiply_add::<F>(lower - upper, turn.im, (turn.re + turn.re) * coupling);
        put::<F, M>(memory, a.at(at, at), multiply_add::<F>(turn.im, mixed, upper));
        memory.write(a.vector(2 * at), turn);
        upper = multiply_add::<F>(-turn.im, mixed, lower);
        pivot = multiply_add::<F>(turn.re, mixed, -coupling);
        bulge = turn.im * below;
        coupling = turn.re * below;
    }
    put::<F, M>(memory, a.at(high, high), upper);
    put::<F, M>(memory, a.at(high, high - 1), pivot);
}

/// The right rotations take the even cells of the vector, and the left ones the odd cells.
#[cube]
#[inline(always)]
pub(super) fn bidiagonal<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, low: usize, high: usize) {
    let mut is_singular = false;
    for at in low..high + 1 {
        if magnitude::<F>(diagonal::<F, M>(&*memory, a, at)) <= epsilons::<F>(0.0625) {
            put::<F, M>(memory, a.at(at, at), F::new(0.0));
            is_singular = true;
        }
    }
    if is_singular {
        unshifted::<F, M>(memory, a, low, high);
    } else {
        shifted::<F, M>(memory, a, low, high);
    }
}

/// Golub and Kahan's step (1965).
#[cube]
#[inline(always)]
fn shifted<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, low: usize, high: usize) {
    let before = diagonal::<F, M>(&*memory, a, high - 1);
    let beside = off_diagonal::<F, M>(&*memory, a, high - 1);
    let last = diagonal::<F, M>(&*memory, a, high);
    let shift = real_shift::<F>(before * before + beside * beside, beside * last, last * last);
    let mut upper = diagonal::<F, M>(&*memory, a, low);
    let mut coupling = off_diagonal::<F, M>(&*memory, a, low);
    let mut bulge = off_diagonal::<F, M>(&*memory, a, low);
    let mut pivot = upper - shift / upper;
    for at in low..high {
        let lower = diagonal::<F, M>(&*memory, a, at + 1);
        let below = off_diagonal::<F, M>(&*memory, a, min(at + 1, high - 1));
        let (right, length) = real_rotation::<F>(pivot, bulge);
        if at > low {
            put::<F, M>(memory, a.at(at, at - 1), length);
        }
        let (corner, above) = rotated::<F>(right, upper, coupling);
        let (left, value) = real_rotation::<F>(corner, right.im * lower);
        let (next_pivot, next_upper) = rotated::<F>(left, above, right.re * lower);
        put::<F, M>(memory, a.at(at, at), value);
        memory.write(a.vector(2 * at), right);
        memory.write(a.vector(2 * at + 1), left);
        pivot = next_pivot;
        upper = next_upper;
        bulge = left.im * below;
        coupling = left.re * below;
    }
    put::<F, M>(memory, a.at(high, high), upper);
    put::<F, M>(memory, a.at(high, high - 1), pivot);
}

/// Demmel and Kahan's step with a shift of zero (1990). It takes a zero on the diagonal to the last row,
/// and splits that off.
#[cube]
#[inline(always)]
fn unshifted<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, low: usize, high: usize) {
    let mut upper = diagonal::<F, M>(&*memory, a, low);
    let mut left = Complex::<F>::from_real(F::new(1.0));
    for at in low..high {
        let lower = diagonal::<F, M>(&*memory, a, at + 1);
        let (right, length) = real_rotation::<F>(upper, off_diagonal::<F, M>(&*memory, a, at));
        if at > low {
            put::<F, M>(memory, a.at(at, at - 1), left.im * length);
        }
        let (turn, value) = real_rotation::<F>(left.re * length, right.im * lower);
        put::<F, M>(memory, a.at(at, at), value);
        memory.write(a.vector(2 * at), right);
        memory.write(a.vector(2 * at + 1), turn);
        upper = right.re * lower;
        left = turn;
    }
    put::<F, M>(memory, a.at(high, high), upper * left.re);
    put::<F, M>(memory, a.at(high, high - 1), upper * left.im);
}
