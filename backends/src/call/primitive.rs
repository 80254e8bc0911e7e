//! What every backend knows of a primitive, whatever computes it.

use argand_ops::expr::Kind;
use num_complex::Complex64;

use super::check::{Checked, Layout};
use crate::table::Table;

pub(crate) trait Primitive {
    /// The layout of each output.
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout>;

    /// Refuses `inputs`, of which there is at least one, unless they keep the kernels in bounds.
    ///
    /// The methods of `ComplexTensor` make only sound calls, but a server cannot know what made one.
    fn check(&self, inputs: &[Layout], table: &Table) -> Checked;

    /// What it gives if there is nothing to compute. No kernel is launched for such a call.
    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        has_empty_input.then_some(Empty::ZEROS)
    }
}

/// The outputs of a call that has nothing to compute.
pub(crate) enum Empty {
    /// Floats have this value, and integers are zero.
    Filled(Kind, Complex64),
    /// The first input.
    Unchanged,
}

impl Empty {
    pub(super) const ZEROS: Self = Self::Filled(Kind::Real, Complex64::ZERO);
}
