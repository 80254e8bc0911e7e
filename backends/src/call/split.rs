//! The adjoint of joining tensors.

use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::cat::CatSpec;
use super::check::{Checked, Layout, axis, exactly, precision, shown};
use super::primitive::Primitive;
use crate::table::Table;
use crate::{element_shape, stored_shape};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct SplitSpec {
    pub along: CatSpec,
    /// The length of each piece. There is at least one.
    pub sizes: Vec<usize>,
}

impl Primitive for SplitSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let ((stored, dtype), kind) = (&inputs[0], self.along.kind);
        let windows = self.along.windows(element_shape(stored, kind), &self.sizes);
        windows.map(|window| (stored_shape(window.shape(), kind), *dtype)).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([tensor], Self { along, sizes }) = (exactly(inputs)?, self);
        precision(table, [tensor.1])?;
        let shape = shown(tensor, along.kind, None)?;
        axis(along.axis, &shape)?;
        let total = sizes.iter().copied().reduce(usize::saturating_add);
        require!(total == Some(shape[along.axis]), "{shape:?} cannot be split into {sizes:?}");
        Ok(())
    }
}
