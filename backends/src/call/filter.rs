//! A transform, a product with its spectrum, and the inverse transform, in one launch.

use argand_ops::expr::Kind;
use argand_ops::plan::fft::{FftPlan, Form, Problem, Side, Transform};
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, miscounted};
use super::fft::FftSpec;
use super::map::MapSpec;
use super::primitive::Primitive;
use crate::stored_shape;
use crate::table::Table;

/// The inputs are those of the transform, and then those of the factor. It has no gradient.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FilterSpec {
    pub forward: FftSpec,
    /// In the shape of the spectrum.
    pub factor: MapSpec,
    pub inverse: Transform,
}

impl FilterSpec {
    /// Whether the device can keep the spectrum that `forward` gives on chip, for a filter to follow.
    pub fn may_start_with(forward: &FftSpec, table: &Table) -> bool {
        let (&[first], FftSpec { map, .. }) = (&forward.transforms[..], forward) else {
            return false;
        };
        let plan = |memory| FftPlan::new(Problem::new(&first, &map.shape, memory));
        is_plain(&first)
            && !first.is_inverse
            && first.output_len == first.len
            && !map.shape.contains(&0)
            && table.memory(map.dtype).is_some_and(|memory| plan(memory).can_filter())
    }

    /// Whether it undoes a `forward` that a filter may start with.
    pub fn may_end_with(forward: &FftSpec, inverse: &Transform) -> bool {
        let first = &forward.transforms[0];
        is_plain(inverse)
            && inverse.is_inverse
            && (inverse.axis, inverse.len) == (first.axis, first.len)
            && (1..=inverse.len).contains(&inverse.output_len)
    }

    /// The element shape of the result.
    pub(crate) fn output_shape(&self) -> Vec<usize> {
        self.inverse.output_shape(&self.factor.shape)
    }
}

fn is_plain(transform: &Transform) -> bool {
    transform.form == Form::Complex && [transform.input, transform.output] == [Side::default(); 2]
}

impl Primitive for FilterSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.output_shape(), Kind::Complex), self.factor.dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let Self { forward, factor, inverse } = self;
        let (own, theirs) =
            inputs.split_at_checked(forward.map.windows.len()).ok_or_else(|| miscounted(inputs))?;
        forward.check(own, table)?;
        factor.check_unstaged(theirs, &[Kind::Complex], table)?;
        require!(
            Self::may_start_with(forward, table) && Self::may_end_with(forward, inverse),
            "{:?} and {inverse:?} are not the transforms of a filter on this device",
            forward.transforms
        );
        require!(
            (&factor.shape, factor.dtype) == (&forward.output_shape(), forward.map.dtype),
            "the factor has not the shape and the precision of the spectrum"
        );
        Ok(())
    }
}
