//! Updating by index. The inputs are those of a gather, with the values after the tensor.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, chosen, elements, miscounted, precision, text};
use super::check_indices::IndexCheck;
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{ScatterChoice, Update};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ScatterSpec {
    pub dim: usize,
    pub update: Update,
    pub choice: ScatterChoice,
    pub check: IndexCheck,
}

impl Primitive for ScatterSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        [inputs[0].clone()].into_iter().chain(self.check.output()).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [tensor, values, indices, sorted @ ..] = inputs else { return Err(miscounted(inputs)) };
        let precision = precision(table, [tensor.1, values.1])?;
        self.check.check(inputs, sorted)?;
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
