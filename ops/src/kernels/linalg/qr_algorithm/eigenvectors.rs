//! The eigenvectors of a general matrix, from its Schur form `Z T Z^H`.
//!
//! Those of `T` form an upper triangle `X`. It is kept transposed below the diagonal of `T`, with its own
//! diagonal in the vector. A unit keeps its line from step to step, so a step needs no barrier.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::kernels::linalg::arithmetic::{plus_dot, plus_product};
use crate::scalar::linalg::{abs1, epsilons, squared};
use crate::{Complex, Real};

/// A vector is scaled down once an element passes two to this power, since those of a defective matrix
/// grow without bound.
const MAX_EXPONENT: i32 = 10;

/// Finds one `row` of `X` by back substitution, with a unit for each column.
#[cube]
#[inline(always)]
pub(super) fn substitute<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, row: usize) {
    for column in stepped(memory.first(), a.side, memory.step()) {
        if column == row {
            memory.write(a.vector(column), Complex::<F>::from_real(F::new(1.0)));
        } else if column > row {
            let sum = row_times_column::<F, M>(&*memory, a, row, column, row + 1);
            let value = memory.read(a.at(column, column));
            // Repeated eigenvalues are moved apart by a rounding error, as in LAPACK's `trevc`.
            let least = (abs1::<F>(value) + F::new(0.5)) * epsilons::<F>(0.5);
            let gap = value.minus(memory.read(a.at(row, row)));
            let gap =
                Complex::<F>::choose(abs1::<F>(gap) < least, Complex::<F>::from_real(least), gap);
            let x = plus_dot::<F>(Complex::<F>::zero(), gap, sum).divided(squared::<F>(gap));
            memory.write(a.at(column, row), x);
            let e = x.scaling_exponent();
            if e > MAX_EXPONENT {
                for at in row..column + 1 {
                    let cell = select(at == column, a.vector(column), a.at(column, at));
                    let smaller = memory.read(cell).shrunk(e);
                    memory.write(cell, smaller);
                }
            }
        }
    }
}

/// Replaces a `column` of `Z` by that of `Z X`, with a unit for each row. Later columns come first.
#[cube]
#[inline(always)]
pub(super) fn transform<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, column: usize) {
    for row in stepped(a.side + memory.first(), 2 * a.side, memory.step()) {
        let value = row_times_column::<F, M>(&*memory, a, row, column, 0usize);
        memory.write(a.at(row, column), value);
    }
}

/// A `row` of the stack times a `column` of `X`, from the term `first` on.
#[cube]
#[inline(always)]
fn row_times_column<F: Real, M: Memory<F>>(
    memory: &M,
    a: Stack,
    row: usize,
    column: usize,
    first: usize,
) -> Complex<F> {
    let mut sum = memory.read(a.at(row, column)).plain_times(memory.read(a.vector(column)));
    for at in first..column {
        sum = plus_product::<F>(sum, memory.read(a.at(row, at)), memory.read(a.at(column, at)));
    }
    sum
}
