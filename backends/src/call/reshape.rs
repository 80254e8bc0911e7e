//! Giving floats or integers another shape.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, exactly, integers, precision};
use super::primitive::Primitive;
use crate::table::Table;

/// The new stored shape.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ReshapeSpec(pub Vec<usize>);

impl Primitive for ReshapeSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(self.0.clone().into(), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([(own, dtype)], Self(shape)) = (exactly(inputs)?, self);
        precision(table, [*dtype]).map(drop).or(integers(*dtype))?;
        countable(shape)?;
        let fits = shape.iter().product::<usize>() == own.num_elements();
        require!(fits, "{own} cannot become {shape:?}");
        Ok(())
    }
}
