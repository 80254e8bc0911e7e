//! What the QR algorithm needs of the memory that it works in, so that it also runs on the host.

use core::iter::StepBy;
use core::ops::Range;

use cubecl::prelude::*;

use crate::kernels::linalg::workspace::{Workspace, WorkspaceExpand};
use crate::{Complex, Real};

/// The cells of one matrix, and the units that share them.
#[cube]
pub trait Memory<F: Real> {
    fn read(&self, at: usize) -> Complex<F>;
    fn write(&mut self, at: usize, value: Complex<F>);
    fn barrier(&self);
    /// A unit takes the lines from its `first` on, a `step` apart.
    fn first(&self) -> usize;
    fn step(&self) -> usize;
    /// The greatest real part in this cell, among all matrices that share the barrier.
    fn greatest(&self, at: usize) -> F;
}

#[cube]
impl<F: Real> Memory<F> for Workspace<F> {
    fn read(&self, at: usize) -> Complex<F> {
        self.get(self.start + at)
    }

    fn write(&mut self, at: usize, value: Complex<F>) {
        let cell = self.start + at;
        self.set(cell, value);
    }

    fn barrier(&self) {
        self.sync();
    }

    fn first(&self) -> usize {
        self.unit
    }

    fn step(&self) -> usize {
        self.units()
    }

    fn greatest(&self, at: usize) -> F {
        self.greatest_of_tiles(self.start + at)
    }
}

/// The memory of one thread.
#[derive(CubeType)]
pub struct HostMemory<F: Real> {
    parts: Box<[F]>,
}

impl<F: Real> HostMemory<F> {
    pub fn new(cells: usize) -> Self {
        Self { parts: vec![F::new(0.0); 2 * cells].into() }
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

/// CubeCL's `range_stepped`, which on the host allocates and counts in 128 bits.
#[inline(always)]
pub(super) fn stepped(start: usize, end: usize, step: usize) -> StepBy<Range<usize>> {
    (start..end).step_by(step)
}

pub(super) mod stepped {
    pub(crate) use cubecl::prelude::range_stepped::expand;
}
