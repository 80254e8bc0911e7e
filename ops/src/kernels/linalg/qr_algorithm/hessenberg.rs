//! The first half of an explicitly shifted QR iteration on the rows `low..=high` of a Hessenberg matrix.
//!
//! Unlike an implicit one it takes a single barrier for each rotation, and none to apply them from the
//! right. The vector gets the first column of each rotation.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::kernels::linalg::arithmetic::{minus_product, plus_dot, plus_product};
use crate::scalar::linalg::{abs1, complex_rotation, complex_shift};
use crate::{Complex, Real};

/// After so many iterations without progress, a shift that is no eigenvalue breaks the symmetry that
/// stalls Wilkinson's, as in LAPACK's `lahqr`.
const PATIENCE: usize = 10;

/// One unit chooses the shift, and finds the first rotation.
#[cube]
#[inline(always)]
pub(super) fn start<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    low: usize,
    high: usize,
    stalled: usize,
) {
    let product = memory.read(a.at(high - 1, high)).plain_times(memory.read(a.at(high, high - 1)));
    let (before, last) = (memory.read(a.at(high - 1, high - 1)), memory.read(a.at(high, high)));
    let mut shift = complex_shift::<F>(before, product, last);
    if stalled % PATIENCE == PATIENCE - 1 {
        let row = select((stalled / PATIENCE).is_multiple_of(2), high, low + 1);
        let size = abs1::<F>(memory.read(a.at(row, row - 1)));
        let aside = Complex::<F>::new(size * F::new(0.75), size * F::new(0.4375));
        shift = memory.read(a.at(row, row)).plus(aside);
    }
    memory.write(a.state(SHIFT), shift);

    let (corner, below) =
        (memory.read(a.at(low, low)).minus(shift), memory.read(a.at(low + 1, low)));
    annihilate::<F, M>(memory, a, low, corner, below);
}

/// Finds the rotation that clears the element `below` a `corner` on the diagonal.
#[cube]
#[inline(always)]
fn annihilate<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    at: usize,
    corner: Complex<F>,
    below: Complex<F>,
) {
    let (cosine, sine) = complex_rotation::<F>(corner, below);
    memory.write(a.vector(2 * at), cosine);
    memory.write(a.vector(2 * at + 1), sine);
    memory.write(a.at(at, at), upper_row::<F>(cosine, sine, corner, below));
    memory.write(a.at(at + 1, at), Complex::<F>::zero());
}

#[cube]
#[inline(always)]
fn upper_row<F: Real>(
    cosine: Complex<F>,
    sine: Complex<F>,
    x: Complex<F>,
    y: Complex<F>,
) -> Complex<F> {
    plus_dot::<F>(plus_dot::<F>(Complex::<F>::zero(), sine, y), cosine, x)
}

/// Makes the block less the shift triangular, with a unit for each column. It passes as many barriers as the matrix
/// with the `most` rotations needs.
#[cube]
#[inline(always)]
pub(super) fn triangularize<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    low: usize,
    high: usize,
    most: usize,
) {
    let (end, step) =
        (if comptime!(a.wanted.has_vectors) { a.side } else { high + 1 }, memory.step());
    let width = if comptime!(a.wanted.has_vectors) { a.side } else { most + 1 };
    let shift = memory.read(a.state(SHIFT));
    // Columns count from the block's first, and so many at a time keep their running element in a register.
    for first in stepped(1usize, width, step) {
        let column = low + first + memory.first();
        let last = select(column < end, min(column, high), low);
        let mut x = Complex::<F>::zero();
        let mut y = Complex::<F>::zero();
        let mut below = Complex::<F>::zero();
        if low < last {
            x = memory.read(a.at(low, column));
            y = memory.read(a.at(low + 1, column));
            below = memory.read(a.at(min(column + 1, high), column));
        }
        for turn in 0..min(first + step - 1, most) {
            let row = low + turn;
            if row < last {
                let next = memory.read(a.at(min(row + 2, last), column));
                let (cosine, sine) =
                    (memory.read(a.vector(2 * row)), memory.read(a.vector(2 * row + 1)));
                y = Complex::<F>::choose(row + 1 == column, y.minus(shift), y);
                memory.write(a.at(row, column), upper_row::<F>(cosine, sine, x, y));
                x = minus_product::<F>(plus_product::<F>(Complex::<F>::zero(), cosine, y), sine, x);
                y = next;
                if row + 1 == high {
                    memory.write(a.at(high, column), x);
                } else if row + 1 == column {
                    annihilate::<F, M>(memory, a, column, x, below);
                }
            }
            // The earlier rotations were found by earlier columns.
            if turn + 1 >= first {
                memory.barrier();
            }
        }
    }
    memory.barrier();
}
