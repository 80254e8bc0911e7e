//! Reading by index. The inputs are the tensor, the indices and, optionally, their sorted form.
//!
//! Indices have the tensor's rank, and broadcast along every axis but `dim`. One that is out of range
//! touches no memory.

use argand_ops::expr::Kind;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, chosen, elements, miscounted, precision};
use super::check_indices::IndexCheck;
use super::primitive::Primitive;
use crate::table::Table;
use crate::{element_shape, stored_shape};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct GatherSpec {
    pub dim: usize,
    /// Whether its gradient, which is a scatter, must have the same bits on every run.
    pub is_deterministic: bool,
    pub check: IndexCheck,
}

impl GatherSpec {
    /// The element shape of the result, from the stored shapes of the inputs.
    pub(crate) fn output_shape(&self, tensor: &[usize], indices: &[usize]) -> Vec<usize> {
        let mut shape = element_shape(tensor, Kind::Complex);
        shape[self.dim] = indices[self.dim];
        shape
    }
}

impl Primitive for GatherSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let shape = stored_shape(&self.output_shape(&inputs[0].0, &inputs[1].0), Kind::Complex);
        [(shape, inputs[0].1)].into_iter().chain(self.check.output()).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [tensor, indices, sorted @ ..] = inputs else { return Err(miscounted(inputs)) };
        precision(table, [tensor.1])?;
        self.check.check(inputs, sorted)?;
        chosen(&elements(tensor)?, indices, sorted, self.dim).map(drop)
    }
}
