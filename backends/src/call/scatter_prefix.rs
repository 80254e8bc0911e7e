//! The exclusive prefix of a scatter. Gradients are built from it, and it has none itself.

use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::primitive::Primitive;
use super::scatter::ScatterSpec;
use crate::ScatterChoice;
use crate::table::Table;

/// Gives what each value would find in its slot, were the values applied one by one.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ScatterPrefixSpec {
    /// The scatter, which has the same inputs.
    pub scatter: ScatterSpec,
    /// Whether they are applied from the last to the first.
    pub reverse: bool,
}

impl Primitive for ScatterPrefixSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![inputs[1].clone()]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        ScatterSpec { choice: ScatterChoice::Deterministic, ..self.scatter.clone() }
            .check(exactly::<3>(inputs)?, table)
    }
}
