//! Updating by index. The inputs are those of a gather, with the values after the tensor.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, chosen, elements, miscounted, precision, text};
use super::check_indices::{check_flag, flag};
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{ScatterChoice, Update};

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct ScatterSpec {
    pub dim: usize,
    pub update: Update,
    pub choice: ScatterChoice,
    /// Whether it also gives the flag of a [`crate::CheckIndicesSpec`]. Its inputs must then have elements.
    pub is_checked: bool,
}

impl Primitive for ScatterSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        [inputs[0].clone()].into_iter().chain(self.is_checked.then(flag)).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [tensor, values, indices, sorted @ ..] = inputs else { return Err(miscounted(inputs)) };
        let precision = precision(table, [tensor.1, values.1])?;
        check_flag(self.is_checked, inputs, sorted)?;
        let (slots, values) = (elements(tensor)?, elements(values)?);
        let place = chosen(&slots, indices, sorted, self.dim)?;
        require!(place == values, "the values {values:?} do not fill {place:?}");
        let sizes = (values.iter().product(), slots.iter().product());
        table.scatter_strategy(OP, (self.update, precision), sizes, self.choice).map_err(text)?;
        Ok(())
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        has_empty_input.then_some(Empty::Unchanged)
    }
}
