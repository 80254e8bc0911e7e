//! Cholesky factorisation.

use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::matrices::side;
use super::primitive::Primitive;
use crate::table::Table;

/// Gives the lower factor, from the lower triangle. A pivot that is not positive leaves NaN on the
/// diagonal.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct CholeskySpec;

impl Primitive for CholeskySpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        inputs.to_vec()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        side(a, table).map(drop)
    }
}
