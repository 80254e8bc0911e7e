//! Ordering the lines of one complex tensor.

use argand_ops::expr::Kind;
use argand_ops::plan::Sort;
use argand_ops::require;
use burn_core::tensor::DType;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, axis, elements, exactly, integers, precision};
use super::primitive::{Empty, Primitive};
use crate::element_shape;
use crate::table::Table;

/// Gives the positions of the elements, in their stable order.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct ArgsortSpec {
    pub sort: Sort,
    /// The type of the positions, which has at least 32 bits.
    pub index: DType,
}

impl ArgsortSpec {
    /// The most elements of its input.
    pub const MAX_ELEMENTS: usize = i32::MAX as usize;

    /// From the stored shape of the input.
    pub(crate) fn output_shape(self, input: &[usize]) -> Vec<usize> {
        let mut shape = element_shape(input, Kind::Complex);
        shape[self.sort.axis] = self.sort.kept;
        shape
    }
}

impl Primitive for ArgsortSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(self.output_shape(&inputs[0].0).into(), self.index)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([input], Self { sort, index }) = (exactly(inputs)?, self);
        precision(table, [input.1])?;
        integers(*index)?;
        let shape = elements(input)?;
        axis(sort.axis, &shape)?;
        let is_small = shape.iter().product::<usize>() <= Self::MAX_ELEMENTS;
        require!(is_small && index.size() >= 4, "{shape:?} is too large to sort into {index:?}");
        require!(sort.kept <= shape[sort.axis], "{shape:?} has no {} in a line", sort.kept);
        Ok(())
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        (has_empty_input || self.sort.kept == 0).then_some(Empty::ZEROS)
    }
}
