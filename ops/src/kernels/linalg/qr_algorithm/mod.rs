//! The QR algorithm for eigenvalues and singular values, which one cube or one host thread runs on a
//! square matrix.
//!
//! Reflections make the matrix nearly triangular, and shifted iterations clear the rest. One unit finds
//! the rotations of an iteration, and then each unit takes a row of the factors through all of them. So
//! the factors are unitary at any rank, for a tenth of the arithmetic of Jacobi's method.

mod chase;
mod eigenvectors;
mod finish;
mod hessenberg;
mod iterate;
mod memory;
mod prepare;
mod reduce;
mod stack;
mod tile;

pub use self::memory::{HostMemory, Memory};
pub use self::stack::Stack;

use cubecl::prelude::*;

use self::eigenvectors::{substitute, transform};
use self::memory::MemoryExpand;
use crate::plan::linalg::{Decomposition, Problem};
use crate::{Complex, Real};

impl Stack {
    pub fn new(wanted: Decomposition, side: usize) -> Self {
        Self { side, stride: wanted.stride(side), end: side * wanted.stride(side), wanted }
    }

    /// Takes every step on the host. The values are then in the vector, the eigenvectors or `U` in place
    /// of the matrix, and the conjugate of `V` from twice as many rows on.
    #[inline(always)]
    pub fn decompose<F: Real>(self, memory: &mut HostMemory<F>) {
        let (iterations, steps) =
            (Decomposition::most_iterations(self.side), self.wanted.steps(self.side));
        prepare::prepare(memory, self);
        advance(memory, self, iterations, 0, steps);
        finish::finish(memory, self);
    }
}

/// The sorted eigenvalues of a scaled tridiagonal matrix, or the singular values of a bidiagonal one, on the
/// host. The `band` has the diagonal, each element with the one beside it.
#[inline(always)]
pub fn band_values<F: Real>(problem: Problem, band: &[[F; 2]]) -> Vec<Complex<F>> {
    let (side, wanted) = (band.len(), Decomposition { problem, has_vectors: false });
    // With this stride the band is dense, and nothing else is read.
    let a = Stack { side, stride: 1, end: 2 * side, wanted };
    let mut memory = HostMemory::new(a.vector(2 * side));
    for (at, &x) in band.as_flattened().iter().enumerate() {
        memory.write(at, Complex::from_real(x));
    }
    prepare::start(&mut memory, a, F::new(1.0));
    let iterations = Decomposition::most_iterations(side);
    advance(&mut memory, a, iterations, side, side + iterations);
    finish::finish(&mut memory, a);
    (0..side).map(|at| memory.read(a.vector(at))).collect()
}

/// Takes the steps `first..end` of [`Decomposition::steps`], of which so many are `iterations`.
#[cube]
#[inline(always)]
fn advance<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    iterations: usize,
    first: usize,
    end: usize,
) {
    let (side, iterated) = (a.side, a.side + iterations);
    for step in first..min(end, side) {
        reduce::reduce::<F, M>(memory, a, step);
    }
    let mut step = max(first, side);
    while step < min(end, iterated) {
        step = select(iterate::iterate::<F, M>(memory, a), step + 1, iterated);
    }
    if comptime!(a.wanted.has_vectors && a.wanted.problem == Problem::General) {
        for step in max(first, iterated)..min(end, iterated + side) {
            substitute::<F, M>(memory, a, iterated + side - 1 - step);
        }
        memory.barrier();
        for step in max(first, iterated + side)..end {
            transform::<F, M>(memory, a, iterated + 2 * side - 1 - step);
        }
    }
}
