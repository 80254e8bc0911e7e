//! The adjoint of cutting signals into frames.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, exactly, precision};
use super::primitive::{Empty, Primitive};
use crate::table::Table;

/// Adds real frames of `[rows, count, size]` into `[rows, len]`.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct OverlapAddSpec {
    /// The samples from one frame to the next.
    pub hop: usize,
    /// The samples of a signal.
    pub len: usize,
}

impl Primitive for OverlapAddSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![([inputs[0].0[0], self.len].into(), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([(shape, dtype)], hop) = (exactly(inputs)?, self.hop);
        precision(table, [*dtype])?;
        require!(shape.len() == 3 && hop > 0, "{shape} are no frames {hop} apart");
        countable(&[shape[0], self.len])
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        (has_empty_input || self.len == 0).then_some(Empty::ZEROS)
    }
}
