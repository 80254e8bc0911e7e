//! Checking indices on the device.

use argand_ops::kernels::index::CollisionSample;
use argand_ops::require;
use burn_core::tensor::DType;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly, integers};
use super::primitive::Primitive;
use crate::table::Table;

/// Gives one `i32`, which is non-zero if an index is negative or not below the bound.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct CheckIndicesSpec {
    /// The length of the indexed axis.
    pub bound: usize,
    /// Asks for a second `i32`, the count of this sample. The device must have atomics.
    pub sample: Option<CollisionSample>,
}

impl Primitive for CheckIndicesSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        vec![([1 + usize::from(self.sample.is_some())].into(), DType::I32)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [(shape, dtype)] = exactly(inputs)?;
        integers(*dtype)?;
        let dim = self.sample.map(|sample| sample.dim);
        let samples = |dim| table.sorts() && shape.get(dim).is_some_and(|&len| len > 1);
        require!(dim.is_none_or(samples), "{shape} cannot be sampled along {dim:?}");
        Ok(())
    }
}
