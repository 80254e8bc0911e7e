//! One iteration: deflation, the rotations of the last block that remains, and their effect on each row.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use super::{chase, hessenberg};
use crate::kernels::linalg::arithmetic::{minus_product, plus_dot, plus_product, plus_scaled};
use crate::plan::linalg::Problem;
use crate::scalar::linalg::{abs1, epsilons};

use crate::{Complex, Real};

/// Returns whether any matrix that shares the barriers had a block left. It ends with a barrier.
#[cube]
#[inline(always)]
pub(super) fn iterate<F: Real, M: Memory<F>>(memory: &mut M, a: Stack) -> bool {
    let problem = comptime!(a.wanted.problem);
    if memory.first() == 0 {
        find_rotations::<F, M>(memory, a);
    }
    memory.barrier();
    let (block, most) = (memory.read(a.state(BLOCK)), count::<F>(memory.greatest(a.state(BLOCK))));
    let (low, high) = (count::<F>(block.im), count::<F>(block.im) + count::<F>(block.re));
    if comptime!(problem == Problem::General) {
        hessenberg::triangularize::<F, M>(memory, a, low, high, most);
        if low < high {
            multiply_back::<F, M>(memory, a, low, high);
        }
    } else if low < high {
        for row in stepped(a.side + memory.first(), a.rows(), memory.step()) {
            rotate_row::<F, M>(memory, a, row, low, high);
        }
    }
    memory.barrier();
    most > 0
}

/// The part of an iteration that one unit does. It gives the first and the last row of the block.
#[cube]
#[inline(always)]
pub(super) fn find_rotations<F: Real, M: Memory<F>>(memory: &mut M, a: Stack) -> (usize, usize) {
    let problem = comptime!(a.wanted.problem);
    let progress = memory.read(a.state(PROGRESS));
    let (low, high) = deflate::<F, M>(memory, a, count::<F>(progress.re));
    let is_stalled = high == count::<F>(progress.re);
    let stalled = select(is_stalled, count::<F>(progress.im) + 1, 0usize);
    memory.write(a.state(PROGRESS), counts::<F>(high, stalled));
    memory.write(a.state(BLOCK), counts::<F>(high - low, low));
    if low < high {
        match problem {
            Problem::Hermitian => chase::tridiagonal::<F, M>(memory, a, low, high),
            Problem::Singular => chase::bidiagonal::<F, M>(memory, a, low, high),
            Problem::General => hessenberg::start::<F, M>(memory, a, low, high, stalled),
        }
    }
    (low, high)
}

/// Splits off the last block, down to the row `end`, in whose off-diagonal nothing is negligible. Gives its
/// first and its last row, or two zeros.
///
/// Beside the usual test against the neighbours there is a floor, since the matrix has been scaled. So
/// no product of elements underflows, and blocks of rounding errors take few iterations.
#[cube]
#[inline(always)]
fn deflate<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, end: usize) -> (usize, usize) {
    // The rounding of a bidiagonal step is itself about an epsilon of the diagonal.
    let tolerance = comptime!(if a.wanted.problem == Problem::Singular { 1.0 } else { 0.5 });
    let mut low = 0usize;
    let mut high = 0usize;
    let mut upper = abs1::<F>(memory.read(a.at(0usize, 0usize)));
    for at in 0..end {
        let size = abs1::<F>(memory.read(a.at(at + 1, at)));
        let lower = abs1::<F>(memory.read(a.at(at + 1, at + 1)));
        let is_kept =
            (size > (upper + lower) * epsilons::<F>(tolerance)) & (size > epsilons::<F>(0.0625));

        low = select(is_kept & (at != high), at, low);
        high = select(is_kept, at + 1, high);
        upper = lower;
    }
    if low > 0 {
        memory.write(a.at(low, low - 1), Complex::<F>::zero());
    }
    (low, high)
}

/// Applies the rotations of a Hessenberg step from the right, and restores the shift.
#[cube]
#[inline(always)]
fn multiply_back<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, low: usize, high: usize) {
    // Without vectors, nothing outside the block is needed.
    let top = low * comptime!(usize::from(!a.wanted.has_vectors));
    for line in stepped(top + memory.first(), high + 1 + a.rows() - a.side, memory.step()) {
        let row = select(line <= high, line, line + a.side - high - 1);
        let is_inside = (low <= row) & (row <= high);
        rotate_row::<F, M>(memory, a, row, select(is_inside, max(row, low + 1) - 1, low), high);
        if is_inside {
            let value = memory.read(a.at(row, row)).plus(memory.read(a.state(SHIFT)));
            memory.write(a.at(row, row), value);
        }
    }
}

/// Takes a row through the rotations of the columns `low..=high`. Each turn loads what the next needs.
#[cube]
#[inline(always)]
fn rotate_row<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    row: usize,
    low: usize,
    high: usize,
) {
    let (turns, zero) = (a.vector(select(row >= 2 * a.side, 1usize, 0usize)), Complex::<F>::zero());
    let mut x = memory.read(a.at(row, low));
    let mut y = memory.read(a.at(row, low + 1));
    let mut turn = memory.read(turns + 2 * low);
    for column in low..high {
        let ahead = min(column + 1, high - 1);
        let (next_y, next_turn) =
            (memory.read(a.at(row, ahead + 1)), memory.read(turns + 2 * ahead));
        if comptime!(a.wanted.problem == Problem::General) {
            let sine = memory.read(turns + 2 * column + 1);
            let left = plus_product::<F>(plus_product::<F>(zero, y, sine), x, turn);
            memory.write(a.at(row, column), left);
            x = minus_product::<F>(plus_dot::<F>(zero, turn, y), x, sine.conj());
        } else {
            memory.write(a.at(row, column), plus_scaled::<F>(y.scaled(turn.im), x, turn.re));
            x = plus_scaled::<F>(y.scaled(turn.re), x, -turn.im);
        }
        y = next_y;
        turn = next_turn;
    }
    memory.write(a.at(row, high), x);
}
