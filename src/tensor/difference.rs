//! Differences of neighbours, and the phases that are unwrapped by them.

use core::f64::consts::TAU;

use argand_backends::wide;
use argand_ops::expr::Op;
use burn_core::tensor::{AsIndex, DType, Tensor};

use super::ComplexTensor;
use crate::check;

impl<const D: usize> ComplexTensor<D> {
    /// `z[t + 1] - z[t]` along `dim`, which becomes one shorter unless it is empty.
    #[track_caller]
    pub fn diff(self, dim: impl AsIndex) -> Self {
        let axis = check::axis("diff", dim, D);
        self.clone().slice_dim(axis, 1..) - self.slice_dim(axis, ..-1)
    }

    /// [`Self::angle`], with whole turns added so that none is more than pi from the one before it along `dim`.
    #[doc(alias = "unwrap")]
    #[track_caller]
    pub fn unwrap_phase(self, dim: impl AsIndex) -> Tensor<D> {
        let dtype = self.dtype();
        self.cast(wide(dtype)).then(Op::Angle).unwrapped(dim, dtype)
    }

    /// The same for phases that are its real parts, with a result of `dtype`. Whole turns are counted, so no error adds up.
    #[track_caller]
    pub(super) fn unwrapped(self, dim: impl AsIndex, dtype: DType) -> Tensor<D> {
        let axis = check::axis("unwrap_phase", dim, D);
        let phases = self.cast(wide(dtype));
        let steps = phases.clone().without_autodiff().diff(axis) / TAU;
        // A half turn rounds toward zero, as in NumPy.
        let turns = steps.clone().trunc() + (&steps - steps.clone().trunc()).round();
        let mut padding = [(0, 0); D];
        padding[axis].0 = phases.dims()[axis].min(1);
        (phases - turns.cumsum(axis).pad(padding, 0) * TAU).cast(dtype).real()
    }
}
