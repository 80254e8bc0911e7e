//! Scaling the matrix, and starting the factors and the state.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::plan::linalg::Problem;
use crate::scalar::linalg::{Scaling, largest_part};
use crate::{Complex, Real};

/// A Hermitian matrix is completed from its lower triangle. There is a barrier before and after.
#[cube]
#[inline(always)]
pub(super) fn prepare<F: Real, M: Memory<F>>(memory: &mut M, a: Stack) {
    let is_hermitian = comptime!(a.wanted.problem == Problem::Hermitian);
    memory.barrier();
    for column in stepped(memory.first(), a.side, memory.step()) {
        if is_hermitian {
            let real = Complex::<F>::from_real(memory.read(a.at(column, column)).re);
            memory.write(a.at(column, column), real);
        }
        let mut largest = F::new(0.0);
        for row in column * comptime!(usize::from(is_hermitian))..a.side {
            largest = largest_part::<F>(largest, memory.read(a.at(row, column)));
        }
        memory.write(a.vector(column), Complex::<F>::from_real(largest));
    }
    memory.barrier();
    let mut largest = F::new(0.0);
    for column in 0..a.side {
        largest = largest_part::<F>(largest, memory.read(a.vector(column)));
    }
    let scaling = Scaling::<F>::new(largest);
    for column in stepped(memory.first(), a.side, memory.step()) {
        for row in column * comptime!(usize::from(is_hermitian))..a.side {
            let value = scaling.shrink(memory.read(a.at(row, column)));
            if is_hermitian {
                memory.write(a.at(column, row), value.conj());
            }
            memory.write(a.at(row, column), value);
        }
        for row in a.side..a.rows() {
            let is_diagonal = (row == a.side + column) | (row == 2 * a.side + column);
            let value = select(is_diagonal, F::new(1.0), F::new(0.0));
            memory.write(a.at(row, column), Complex::<F>::from_real(value));
        }
    }
    if memory.first() == 0 {
        memory.write(a.state(SCALE), Complex::<F>::from_real(scaling.up));
        memory.write(a.state(SHIFT), Complex::<F>::zero());
        memory.write(a.state(PROGRESS), counts::<F>(a.side - 1, 0usize));
    }
    memory.barrier();
}
