//! Determinants from an LU factorisation.

use argand_ops::scalar::linalg::DeterminantForm;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::lu::pivots_of;
use super::matrices::{matches, resized, side};
use super::primitive::Primitive;
use crate::table::Table;

/// The inputs are the matrices, which only receive the gradient, their factors and their pivots. Each
/// output is a complex matrix of one element.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct DeterminantSpec(pub DeterminantForm);

impl Primitive for DeterminantSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![resized(&inputs[0], [1, 1]); self.0.outputs()]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a, factors, pivots] = exactly(inputs)?;
        side(a, table)?;
        matches(factors, a.clone()).and(matches(pivots, pivots_of(a)))
    }
}
