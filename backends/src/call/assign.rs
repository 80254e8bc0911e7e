//! Replacing the elements of a window. The inputs are the tensor and the values.

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly, precision, shown};
use super::primitive::{Empty, Primitive};
use crate::table::Table;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct AssignSpec {
    /// It shows each of them once.
    pub window: Window,
    pub kind: Kind,
}

impl Primitive for AssignSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![inputs[0].clone()]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [tensor, values] = exactly(inputs)?;
        precision(table, [tensor.1, values.1])?;
        let place = shown(tensor, self.kind, Some(&self.window))?;
        let values = shown(values, self.kind, None)?;
        require!(place == values, "the values {values:?} do not fill {place:?}");
        Ok(())
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        has_empty_input.then_some(Empty::Unchanged)
    }
}
