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

/// One unit subtracts the shift, and finds the first rotation.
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
    for at in low..high + 1 {
        let value = memory.read(a.at(at, at)).minus(shift);
        memory.write(a.at(at, at), value);
    }
    let corner = memory.read(a.at(low, low));
    annihilate::<F, M>(memory, a, low, corner);
}

/// Finds the rotation that clears the element below the diagonal, on which the `corner` lies.
#[cube]
#[inline(always)]
fn annihilate<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, at: usize, corner: Complex<F>) {
    let below = memory.read(a.at(at + 1, at));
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

/// Makes the block triangular, with a unit for each column. It passes as many barriers as the matrix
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
    let end = if comptime!(a.wanted.has_vectors) { a.side } else { high + 1 };
    for row in low..low + most {
        if row < high {
            let (cosine, sine) =
                (memory.read(a.vector(2 * row)), memory.read(a.vector(2 * row + 1)));
            for column in stepped(row + 1 + memory.first(), end, memory.step()) {
                let (x, y) = (memory.read(a.at(row, column)), memory.read(a.at(row + 1, column)));
                let kept = plus_product::<F>(Complex::<F>::zero(), cosine, y);
                let lower = minus_product::<F>(kept, sine, x);
                memory.write(a.at(row, column), upper_row::<F>(cosine, sine, x, y));
                memory.write(a.at(row + 1, column), lower);
                if (column == row + 1) & (column < high) {
                    annihilate::<F, M>(memory, a, column, lower);
                }
            }
        }
        memory.barrier();
    }
}
