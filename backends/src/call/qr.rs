//! QR factorisation.

use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, exactly};
use super::matrices::{batch_and_sides, resized, sides};
use super::primitive::Primitive;
use crate::table::Table;

/// Gives `q` and `r`, whose diagonal is real and not negative.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct QrSpec {
    /// Whether `q` has no more columns than the matrix, or else is square.
    pub is_reduced: bool,
}

impl Primitive for QrSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (_, [rows, columns]) = batch_and_sides(&inputs[0].0);
        let inner = if self.is_reduced { rows.min(columns) } else { rows };
        [[rows, inner], [inner, columns]].map(|sides| resized(&inputs[0], sides)).into()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        sides(a, table)?;
        countable(&self.outputs(inputs)[0].0)
    }
}
