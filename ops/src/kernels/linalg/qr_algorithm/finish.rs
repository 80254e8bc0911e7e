//! Sorting the values, and giving the vectors their order, length and phase.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::kernels::linalg::arithmetic::plus_product;
use crate::plan::linalg::Problem;
use crate::scalar::linalg::{may_lead, phase_factor, squared};
use crate::scalar::real::{bits::*, rounded::*};
use crate::{Complex, Real};

/// Leaves the values in the vector, the eigenvectors or `U` in place of the matrix, and the conjugate of
/// `V` in the last rows. All are NaN if the matrix was not finite, or has not converged. There is a
/// barrier before and after.
#[cube]
#[inline(always)]
pub(super) fn finish<F: Real, M: Memory<F>>(memory: &mut M, a: Stack) {
    let (side, is_singular) = (a.side, comptime!(a.wanted.problem == Problem::Singular));
    memory.barrier();
    let has_converged = count::<F>(memory.read(a.state(BLOCK)).re) == 0;
    let scale = select(has_converged, memory.read(a.state(SCALE)).re, nan::<F>());
    for column in stepped(memory.first(), side, memory.step()) {
        let own = key::<F, M>(&*memory, a, column);
        let mut rank = 0usize;
        for other in 0..side {
            let z = key::<F, M>(&*memory, a, other);
            let is_tie_won = (z.im < own.im) | ((z.im == own.im) & (other < column));
            rank += select((z.re < own.re) | ((z.re == own.re) & is_tie_won), 1usize, 0usize);
        }
        let value = if is_singular { own.unsigned() } else { own };
        memory.write(a.vector(rank), value.scaled(scale));
        let is_negative = has_sign::<F>(memory.read(a.at(column, column)).re);
        memory
            .write(a.vector(side + column), counts::<F>(rank, select(is_negative, 1usize, 0usize)));
    }
    memory.barrier();
    if comptime!(a.wanted.has_vectors) {
        let one = select(is_nan::<F>(scale), scale, F::new(1.0));
        for column in stepped(memory.first(), side, memory.step()) {
            let place = memory.read(a.vector(side + column));
            let (from, to) = (a.at(a.rows() - side, column), a.at(0usize, count::<F>(place.re)));
            let (length, leading) = measure::<F, M>(&*memory, from, side);
            let phase = phase_factor::<F>(memory.read(from + leading));
            copy::<F, M>(memory, (from, to), side, phase.scaled(one / length), is_singular);
            let real = Complex::<F>::from_real(memory.read(to + leading).re);
            memory.write(to + leading, real);
            if is_singular {
                let v = a.at(side, column);
                let (length, _) = measure::<F, M>(&*memory, v, side);
                let factor = select(count::<F>(place.im) == 1, -one, one) / length;
                copy::<F, M>(memory, (v, v), side, phase.conj().scaled(factor), true);
            }
        }
        memory.barrier();
    }
    if comptime!(a.wanted.factors() == 2) {
        for column in stepped(memory.first(), side, memory.step()) {
            let rank = count::<F>(memory.read(a.vector(side + column)).re);
            for row in side..2 * side {
                let value = memory.read(a.at(row, column));
                memory.write(a.at(side + row, rank), value);
            }
        }
        memory.barrier();
    }
}

/// What sorts a column's value into ascending lexicographic order.
#[cube]
#[inline(always)]
fn key<F: Real, M: Memory<F>>(memory: &M, a: Stack, column: usize) -> Complex<F> {
    let z = memory.read(a.at(column, column));
    let problem = comptime!(a.wanted.problem);
    match problem {
        Problem::Hermitian => Complex::<F>::from_real(z.re),
        Problem::Singular => Complex::<F>::from_real(-magnitude::<F>(z.re)),
        Problem::General => z,
    }
}

/// The length of a vector, and the position of its leading component.
#[cube]
#[inline(always)]
fn measure<F: Real, M: Memory<F>>(memory: &M, start: usize, len: usize) -> (F, usize) {
    let mut sum = F::new(0.0);
    let mut largest = F::new(0.0);
    for at in 0..len {
        let square = squared::<F>(memory.read(start + at));
        sum += square;
        largest = select(square > largest, square, largest);
    }
    let mut leading = len - 1;
    for at in 0..len {
        leading =
            select(may_lead::<F>(memory.read(start + at), largest), min(at, leading), leading);
    }
    (sum.root(), leading)
}

/// Copies a vector between two `places`, times a `factor`.
#[cube]
#[inline(always)]
fn copy<F: Real, M: Memory<F>>(
    memory: &mut M,
    places: (usize, usize),
    len: usize,
    factor: Complex<F>,
    #[comptime] is_conjugated: bool,
) {
    let (from, to) = places;
    for at in 0..len {
        let value = plus_product::<F>(Complex::<F>::zero(), memory.read(from + at), factor);
        memory.write(to + at, if is_conjugated { value.conj() } else { value });
    }
}
