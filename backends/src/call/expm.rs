//! The matrix exponential.

use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::matrices::side;
use super::primitive::Primitive;
use crate::table::Table;

/// Gives that of each square matrix.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct ExpmSpec;

impl Primitive for ExpmSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        inputs.to_vec()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        side(a, table).map(drop)
    }
}
