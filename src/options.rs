//! The rarer choices of the ops that take indices.

use crate::Strategy;

/// Options of [`gather_with`](crate::ComplexTensor::gather_with) and
/// [`select_with`](crate::ComplexTensor::select_with).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GatherOptions {
    pub(crate) unchecked: bool,
}

impl GatherOptions {
    /// The defaults: indices are checked.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips the check of the indices, which waits for the device. One out of range reads zero.
    #[must_use]
    pub fn unchecked(self) -> Self {
        Self { unchecked: true }
    }
}

/// Options of [`scatter_with`](crate::ComplexTensor::scatter_with) and
/// [`select_assign_with`](crate::ComplexTensor::select_assign_with).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ScatterOptions {
    pub(crate) unchecked: bool,
    pub(crate) strategy: Option<Strategy>,
}

impl ScatterOptions {
    /// The defaults: indices are checked, and the dispatch table chooses the strategy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips the check of the indices, which waits for the device. One out of range is ignored.
    #[must_use]
    pub fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }

    /// Forces one of [`DispatchTable::strategies`](crate::DispatchTable::strategies).
    #[must_use]
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }
}
