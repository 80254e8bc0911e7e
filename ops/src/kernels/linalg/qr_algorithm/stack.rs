//! Where the QR algorithm keeps what.
//!
//! The factors lie below the matrix in one column-major tile, so that a unit which transforms a row need
//! not know whose it is. First come the eigenvectors or `V`, and then the conjugate of `U`.

use cubecl::prelude::*;

use crate::plan::linalg::{Decomposition, STATE};
use crate::scalar::real::primitives::{from_bits, narrow, to_bits, widen};
use crate::{Complex, Real};

/// What restores the values.
pub(super) const SCALE: usize = 0;
/// The [`counts`] of the rotations in this iteration, and of the rows above them.
pub(super) const BLOCK: usize = 1;
/// Those of the rows above the last that has not converged, and of the iterations since one did.
pub(super) const PROGRESS: usize = 2;
pub(super) const SHIFT: usize = 3;

#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Stack {
    pub side: usize,
    pub stride: usize,

    #[cube(comptime)]
    pub wanted: Decomposition,
}

impl Stack {
    #[inline(always)]
    pub fn new(wanted: Decomposition, side: usize) -> Self {
        Self { side, stride: wanted.stride(side), wanted }
    }
}

#[cube]
impl Stack {
    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> usize {
        column * self.stride + row
    }

    /// The rows of the matrix and of all factors.
    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        self.side * comptime!(1 + self.wanted.factors())
    }

    #[inline(always)]
    pub(super) fn state(self, #[comptime] field: usize) -> usize {
        self.side * self.stride + field
    }

    /// One of two cells for each column. The first half ends up with the values.
    #[inline(always)]
    pub fn vector(self, at: usize) -> usize {
        self.state(STATE) + at
    }
}

/// Two counts in a cell, as the floats that lie so many places above one, and so keep their order.
#[cube]
#[inline(always)]
pub(super) fn counts<F: Real>(first: usize, second: usize) -> Complex<F> {
    let one = to_bits::<F>(F::new(1.0));
    Complex::<F>::new(
        from_bits::<F>(one + widen::<F>(first as u32)),
        from_bits::<F>(one + widen::<F>(second as u32)),
    )
}

/// A part of [`counts`].
#[cube]
#[inline(always)]
pub(super) fn count<F: Real>(part: F) -> usize {
    narrow::<F>(to_bits::<F>(part) - to_bits::<F>(F::new(1.0))) as usize
}
