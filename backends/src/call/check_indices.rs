//! Checking indices on the device.

use core::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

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

/// Whether a gather or a scatter checks its own indices, and gives the flag of a [`CheckIndicesSpec`] after its result.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub enum IndexCheck {
    #[default]
    None,
    Flagged,
    /// The caller is going to block until it has the flag, so the op may block too. It may then sample the collisions,
    /// and read the flag ahead of its last launches, which keep the device busy meanwhile.
    Awaited(#[serde(skip)] Passed),
}

/// Tells the caller of an op that the flag has been read, and was clear. Nothing sets it across a network.
#[derive(Clone, Debug, Default)]
pub struct Passed(Arc<AtomicBool>);

impl Hash for Passed {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Passed {
    #[cfg(feature = "cube")]
    pub(crate) fn set(&self) {
        self.0.store(true, Ordering::Release);
    }
}

impl IndexCheck {
    pub fn gives_flag(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Whether the op, which has run, spared its caller the reading of the flag.
    pub fn has_passed(&self) -> bool {
        matches!(self, Self::Awaited(passed) if passed.0.load(Ordering::Acquire))
    }

    pub(super) fn output(&self) -> Option<Layout> {
        self.gives_flag().then(|| ([1].into(), DType::I32))
    }

    /// An op reads no index if it has nothing to compute, or is given them `sorted`.
    pub(super) fn check(&self, inputs: &[Layout], sorted: &[Layout]) -> Checked {
        let reads_all = sorted.is_empty() && inputs.iter().all(|input| !input.0.contains(&0));
        require!(
            reads_all || !self.gives_flag(),
            "indices that are sorted, or of an empty op, cannot be checked"
        );
        Ok(())
    }
}
