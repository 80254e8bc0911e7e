//! Cutting real signals into frames that may overlap.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, exactly, precision};
use super::primitive::Primitive;
use crate::table::Table;

/// Views real `[rows, len]` as `[rows, count, size]`.
///
/// This is Burn's `unfold`, whose own gradient launches kernels for every frame.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FramesSpec {
    /// The samples from one frame to the next.
    pub hop: usize,
    /// The samples of a frame.
    pub size: usize,
}

impl Primitive for FramesSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (shape, dtype) = &inputs[0];
        let count = shape[1].checked_sub(self.size).map_or(0, |rest| rest / self.hop + 1);
        vec![([shape[0], count, self.size].into(), *dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([(shape, dtype)], hop) = (exactly(inputs)?, self.hop);
        precision(table, [*dtype])?;
        let fits = shape.len() == 2 && hop > 0 && countable(&[hop]).is_ok();
        require!(fits, "{shape} cannot be cut into frames {hop} apart");
        countable(&[shape[0], shape[1] / hop + 1, self.size])
    }
}
