//! The rarer choices of scans, of products, and of the ops that take indices.

use argand_backends::MatmulMethod;

use crate::{ComplexTensor, Strategy, TensorOperand};

/// Options of [`gather_with`](crate::ComplexTensor::gather_with) and
/// [`select_with`](crate::ComplexTensor::select_with).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct GatherOptions {
    pub(crate) unchecked: bool,
    pub(crate) deterministic: bool,
}

impl GatherOptions {
    /// The defaults: indices are checked.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips the check of the indices, which waits for the device. One out of range reads zero.
    pub fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }

    /// Makes the gradient, which is a scatter, [deterministic](ScatterOptions::deterministic).
    pub fn deterministic(self) -> Self {
        Self { deterministic: true, ..self }
    }
}

/// Options of [`scatter_with`](crate::ComplexTensor::scatter_with) and
/// [`select_assign_with`](crate::ComplexTensor::select_assign_with).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct ScatterOptions {
    pub(crate) unchecked: bool,
    pub(crate) deterministic: bool,
    pub(crate) strategy: Option<Strategy>,
}

impl ScatterOptions {
    /// The defaults: indices are checked, and the dispatch table chooses the strategy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips the check of the indices, which waits for the device. One out of range is ignored.
    pub fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }

    /// Gives the same bits on every run on one machine, and so do the gradients. Of colliding
    /// assignments the last wins.
    pub fn deterministic(self) -> Self {
        Self { deterministic: true, ..self }
    }

    /// Forces one of [`DispatchTable::scatter_strategies`](crate::DispatchTable::scatter_strategies).
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }
}

/// Options of [`linear_scan_with`](ComplexTensor::linear_scan_with).
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct ScanOptions<const D: usize> {
    pub(crate) initial: Option<ComplexTensor<D>>,
    pub(crate) reverse: bool,
}

impl<const D: usize> ScanOptions<D> {
    /// The defaults: from zero, and from the first element to the last.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from `state`, which has a length of one along the axis and broadcasts along the others.
    #[track_caller]
    pub fn initial(self, state: impl TensorOperand<D>) -> Self {
        Self { initial: Some(state.into_complex("linear_scan")), ..self }
    }

    /// Runs from the last element to the first: `h[t] = a[t] * h[t+1] + b[t]`.
    pub fn reverse(self) -> Self {
        Self { reverse: true, ..self }
    }
}

/// Options of [`matmul_with`](ComplexTensor::matmul_with) and
/// [`einsum_with`](ComplexTensor::einsum_with). They hold for the gradients too.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct MatmulOptions {
    pub(crate) method: MatmulMethod,
}

impl MatmulOptions {
    /// The defaults: full precision, and the dispatch table chooses the strategy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets NVIDIA's tensor cores round `f32` factors to the eleven bits of TF32, for a relative
    /// error near 3e-4. Products that do not run on them are as they were.
    pub fn tf32(self) -> Self {
        Self { method: MatmulMethod { allows_tf32: true, ..self.method } }
    }

    /// Forces one of [`DispatchTable::matmul_strategies`](crate::DispatchTable::matmul_strategies).
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { method: MatmulMethod { forced: Some(strategy), ..self.method } }
    }
}
