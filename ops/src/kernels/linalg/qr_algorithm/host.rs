//! The QR algorithm on one thread of the host.

use cubecl::prelude::*;

use super::advance;
use super::finish::finish;
use super::iterate::find_rotations;
use super::memory::{Memory, MemoryExpand};
use super::prepare::prepare;
use super::reduce::reduce;
use super::stack::Stack;
use crate::plan::linalg::{Decomposition, Problem};
use crate::{Complex, Real};

/// The memory of one thread.
#[derive(CubeType)]
pub struct HostMemory<F: Real> {
    parts: Box<[F]>,
}

impl<F: Real> HostMemory<F> {
    pub fn new(cells: usize) -> Self {
        Self { parts: vec![F::new(0.0); 2 * cells].into() }
    }

    /// Takes every step. The values are then in the vector, the eigenvectors or `U` in place of the matrix, and
    /// the conjugate of `V` from twice as many rows on.
    #[inline(always)]
    pub fn decompose(&mut self, a: Stack) {
        let iterations = Decomposition::most_iterations(a.side);
        prepare(self, a);
        if a.wanted.problem == Problem::General {
            advance(self, a, iterations, 0, a.wanted.steps(a.side));
        } else {
            for step in 0..a.side {
                reduce(self, a, step);
            }
            for _ in 0..iterations {
                let (low, high) = find_rotations(self, a);
                if low == high {
                    break;
                }
                for column in low..high {
                    self.rotate_factors(a, column);
                }
            }
        }
        finish(self, a);
    }

    /// A real rotation of two whole columns fills vectors, where the kernels take one row at a time.
    #[inline(always)]
    fn rotate_factors(&mut self, a: Stack, column: usize) {
        for factor in 0..a.wanted.factors() {
            let turn = self.read(a.vector(2 * column + factor));
            let start = 2 * a.at((1 + factor) * a.side, column);
            let (left, right) = self.parts[start..].split_at_mut(2 * a.stride);
            for (x, y) in left[..2 * a.side].iter_mut().zip(right) {
                (*x, *y) = (x.host_fma(turn.re, *y * turn.im), x.host_fma(-turn.im, *y * turn.re));
            }
        }
    }
}

#[cube]
impl<F: Real> Memory<F> for HostMemory<F> {
    #[inline(always)]
    fn read(&self, at: usize) -> Complex<F> {
        // In this order, one check of the bounds serves both.
        let im = self.parts[2 * at + 1];
        Complex::<F>::new(self.parts[2 * at], im)
    }

    #[inline(always)]
    fn write(&mut self, at: usize, value: Complex<F>) {
        self.parts[2 * at + 1] = value.im;
        self.parts[2 * at] = value.re;
    }

    #[inline(always)]
    fn barrier(&self) {}

    #[inline(always)]
    fn first(&self) -> usize {
        0usize
    }

    #[inline(always)]
    fn step(&self) -> usize {
        1usize
    }

    #[inline(always)]
    fn greatest(&self, at: usize) -> F {
        self.parts[2 * at]
    }
}
