//! LU factorisation with partial pivoting.

use argand_ops::plan::linalg::MAX_LU_ROWS;
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::matrices::{batch_and_sides, resized, sides};
use super::primitive::Primitive;
use crate::table::Table;

/// Gives both factors in one matrix, without the ones of the lower, and then the pivots.
///
/// The pivots are one column. For each row of the factors, the real part is the row that it came
/// from, and the imaginary part the exponent of two by which that was multiplied. A last entry
/// counts the exchanges.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct LuSpec {
    /// Whether rows near the ends of the range are scaled. Such factors have no gradient of their own.
    pub is_scaled: bool,
}

pub(super) fn pivots_of(matrices: &Layout) -> Layout {
    resized(matrices, [batch_and_sides(&matrices.0).1[0] + 1, 1])
}

impl Primitive for LuSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![inputs[0].clone(), pivots_of(&inputs[0])]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [a] = exactly(inputs)?;
        let [rows, _] = sides(a, table)?;
        require!(rows < MAX_LU_ROWS, "{rows} rows are too many to number");
        Ok(())
    }
}
