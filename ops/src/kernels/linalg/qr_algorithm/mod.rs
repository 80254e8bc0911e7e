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
mod host;
mod iterate;
mod memory;
mod prepare;
mod reduce;
mod stack;
mod tile;

pub use self::host::HostMemory;
pub use self::memory::Memory;
pub use self::stack::Stack;

use cubecl::prelude::*;

use self::eigenvectors::{substitute, transform};
use self::memory::MemoryExpand;
use crate::Real;
use crate::plan::linalg::Problem;

/// Takes the steps `first..end` of `Decomposition::steps`, of which so many are `iterations`.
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
