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

/// CubeCL's `range_stepped`, which on the host allocates and counts in 128 bits.
#[inline(always)]
pub(super) fn stepped(start: usize, end: usize, step: usize) -> StepBy<Range<usize>> {
    (start..end).step_by(step)
}

pub(super) mod stepped {
    pub(crate) use cubecl::prelude::range_stepped::expand;
}
