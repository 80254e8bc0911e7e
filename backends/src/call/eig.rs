//! Eigenvalues and eigenvectors.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::matrices::{batch_and_sides, resized, side};
use super::primitive::Primitive;
use crate::table::Table;

/// Gives a complex row of eigenvalues in lexicographic order, and then any eigenvectors as columns.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct EigSpec {
    /// Whether only the lower triangle is read.
    pub is_hermitian: bool,
    pub has_vectors: bool,
}

impl Primitive for EigSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let values = resized(&inputs[0], [1, batch_and_sides(&inputs[0].0).1[0]]);
        [values].into_iter().chain(self.has_vectors.then(|| inputs[0].clone())).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        let (side, most) = (side(a, table)?, table.max_eig_side());
        require!(self.is_hermitian || side <= most, "{side} rows are more than {most}");
        Ok(())
    }
}
