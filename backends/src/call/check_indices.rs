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

/// The layout of the flag, for an op that checks its own indices.
pub(super) fn flag() -> Layout {
    ([1].into(), DType::I32)
}

/// Such an op reads no index if it has nothing to compute, or is given them `sorted`.
pub(super) fn check_flag(is_checked: bool, inputs: &[Layout], sorted: &[Layout]) -> Checked {
    let reads_all = sorted.is_empty() && inputs.iter().all(|input| !input.0.contains(&0));
    require!(
        reads_all || !is_checked,
        "indices that are sorted, or of an empty op, cannot be checked"
    );
    Ok(())
}
