//! The adjoint of joining tensors.

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use serde::{Deserialize, Serialize};

use super::cat::consecutive;
use super::check::{Checked, Layout, axis, exactly, precision, shown};
use super::primitive::Primitive;
use crate::table::Table;
use crate::{element_shape, stored_shape};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct SplitSpec {
    pub axis: usize,
    pub kind: Kind,
    /// The length of each piece. There is at least one.
    pub sizes: Vec<usize>,
}

impl SplitSpec {
    /// What each piece shows of a tensor with this `stored` shape.
    pub(crate) fn windows(&self, stored: &[usize]) -> Vec<Window> {
        consecutive(&element_shape(stored, self.kind), self.axis, &self.sizes)
    }
}

impl Primitive for SplitSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (stored, dtype) = &inputs[0];
        let piece = |window: Window| (stored_shape(window.shape(), self.kind), *dtype);
        self.windows(stored).into_iter().map(piece).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([tensor], sizes) = (exactly(inputs)?, &self.sizes);
        precision(table, [tensor.1])?;
        let shape = shown(tensor, self.kind, None)?;
        axis(self.axis, &shape)?;
        let total = sizes.iter().copied().reduce(usize::saturating_add);
        require!(total == Some(shape[self.axis]), "{shape:?} cannot be split into {sizes:?}");
        Ok(())
    }
}
