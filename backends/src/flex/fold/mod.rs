//! Reductions and scans on the host. Their loops run across lanes, each of which has a fold of its own.

mod reduce;
mod scan;

use argand_ops::expr::BLOCK;
use argand_ops::{Complex, Real};
use bytemuck::Zeroable;

/// How many terms a sum takes before it makes up for its rounding.
const RUN: usize = 16;

/// The most strided lines that are folded side by side. Shorter pieces of rows defeat the prefetcher.
const BAND: usize = 4 * BLOCK;

/// The elements of a source, as lines of `len` with `outer` and `inner` elements around them.
#[derive(Clone, Copy)]
struct Extents {
    outer: usize,
    len: usize,
    inner: usize,
}

impl Extents {
    /// The element of a line at this `step` along it.
    fn element(self, outer: usize, step: usize, inner: usize) -> usize {
        (outer * self.len + step) * self.inner + inner
    }

    /// How many steps of a band of this `width` are evaluated at once.
    fn steps_per_block(self, width: usize) -> usize {
        if width == self.inner { (BLOCK / width).max(1) } else { 1 }
    }
}

/// A block of states of up to three complex fields. Each part has an array, so that loops vectorise.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Lanes<F>([[[F; BLOCK]; 2]; 3]);

// SAFETY: it is an array of floats.
unsafe impl<F: Real> Zeroable for Lanes<F> {}

impl<F: Real> Lanes<F> {
    #[inline(always)]
    fn get<S: From<[Complex<F>; 3]>>(&self, lane: usize) -> S {
        let field = |at: usize| Complex::new(self.0[at][0][lane], self.0[at][1][lane]);
        [field(0), field(1), field(2)].into()
    }

    /// Keeps only so many of the first `fields`.
    #[inline(always)]
    fn set(&mut self, lane: usize, state: impl Into<[Complex<F>; 3]>, fields: usize) {
        for ([re, im], field) in self.0[..fields].iter_mut().zip(&state.into()) {
            (re[lane], im[lane]) = (field.re, field.im);
        }
    }
}
