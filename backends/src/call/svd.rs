//! The singular value decomposition.

use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, exactly};
use super::matrices::{batch_and_sides, resized, sides};
use super::primitive::Primitive;
use crate::table::Table;

/// Gives a complex row of descending singular values, and then any factors `u` and `vh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SvdSpec {
    Values,
    Reduced,
    /// Both factors are square.
    Full,
}

impl Primitive for SvdSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (_, [rows, columns]) = batch_and_sides(&inputs[0].0);
        let count = rows.min(columns);
        let all = match self {
            Self::Values => vec![[1, count]],
            Self::Reduced => vec![[1, count], [rows, count], [count, columns]],
            Self::Full => vec![[1, count], [rows, rows], [columns, columns]],
        };
        all.into_iter().map(|sides| resized(&inputs[0], sides)).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        sides(a, table)?;
        self.outputs(inputs).iter().try_for_each(|(stored, _)| countable(stored))
    }
}
