//! Combining a number from every unit of a cube.

use cubecl::prelude::*;

use super::workspace::{Workspace, WorkspaceExpand};
use crate::plan::PLANE;
use crate::{Complex, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Combine {
    Sum,
    Product,
    Max,
}

#[cube]
fn combined<F: Real>(a: F, b: F, #[comptime] how: Combine) -> F {
    match how {
        Combine::Sum => a + b,
        Combine::Product => a * b,
        Combine::Max => max(a, b),
    }
}

#[cube]
impl<F: Real> Workspace<F> {
    /// [`Self::all_reduce`] over the unit's plane, or its own `value` where there are none. All units of the
    /// cube call it together.
    pub(super) fn plane_reduce(&self, value: F, #[comptime] how: Combine) -> F {
        let mut result = value;
        if comptime!(self.config.has_planes) {
            sync_plane();
            #[unroll]
            for level in 0..comptime!(PLANE.ilog2()) {
                let other = plane_shuffle_xor(result, comptime!(1u32 << level));
                result = combined::<F>(result, other, how);
            }
        }
        result
    }

    /// Every unit gets the same bits. It is also a barrier, unless the cube is one plane.
    pub(super) fn all_reduce(&mut self, value: F, #[comptime] how: Combine) -> F {
        let partials = comptime!(self.config.partials(self.config.units));
        let together = comptime!(self.config.units / partials);
        let mut result = self.plane_reduce(value, how);
        if comptime!(partials > 1) {
            if self.unit.is_multiple_of(together) {
                let at = self.sums + self.unit / together;
                self.set(at, Complex::<F>::from_real(result));
            }
            self.sync();
            result = self.get(self.sums).re;
            for at in 1..partials {
                result = combined::<F>(result, self.get(self.sums + at).re, how);
            }
            self.sync();
        }
        result
    }
}
