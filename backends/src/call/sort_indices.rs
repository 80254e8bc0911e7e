//! Sorting a vector of indices, on a device whose table sorts.

use argand_ops::require;
use burn_core::tensor::{DType, FloatDType};
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, exactly, integers, text};
use super::primitive::Primitive;
use crate::table::Table;
use crate::{ScatterChoice, Update};

/// Gives each index and its position as two `u32`, in ascending order.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct SortIndicesSpec {
    /// Every index is below it.
    pub bound: usize,
}

impl Primitive for SortIndicesSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![([2 * inputs[0].0[0]].into(), DType::U32)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [(shape, dtype)] = exactly(inputs)?;
        integers(*dtype)?;
        let is_list = shape.len() == 1 && shape[0] > 0;
        require!(is_list && table.sorts(), "{} sorts no {shape}", table.name());
        let (add, sizes) = ((Update::Add, FloatDType::F32), (shape[0], self.bound));
        table.scatter_strategy(OP, add, sizes, ScatterChoice::Deterministic).map(drop).map_err(text)
    }
}
