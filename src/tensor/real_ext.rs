//! The complex ops of real tensors, so that generic formulas work on both.

use argand_ops::expr::{Kind, Op};
use burn_core::backend::DispatchTensor;
use burn_core::tensor::{AsIndex, Bool, Device, Int, Tensor};

use super::operand::sealed::FromPending;
use crate::pending::Pending;
use crate::{ComplexTensor, Scalar, ScanOptions, TensorOperand};

mod sealed {
    pub trait Sealed {}
}

impl<const D: usize> sealed::Sealed for Tensor<D> {}
impl<const D: usize> sealed::Sealed for Tensor<D, Int> {}
impl<const D: usize> sealed::Sealed for Tensor<D, Bool> {}

/// Complex ops on Burn's float, integer and boolean tensors.
pub trait RealTensorExt<const D: usize>: sealed::Sealed + Into<ComplexTensor<D>> {
    /// The tensor itself.
    fn conj(self) -> Self {
        self
    }

    /// Adds a zero imaginary part. Integers and booleans take the device's float precision.
    fn complex(self) -> ComplexTensor<D> {
        self.into()
    }

    /// Its product with a complex scalar, which Burn's `*` does not take.
    fn mul_complex(self, factor: impl Scalar) -> ComplexTensor<D> {
        ComplexTensor::binary("mul_complex", Op::MulReal, factor.to_complex(), self.complex())
    }

    /// [`ComplexTensor::linear_scan`] with real factors. The result is real if `b` is.
    #[track_caller]
    fn linear_scan<B: TensorOperand<D>>(self, b: B, dim: impl AsIndex) -> B::Owned {
        B::Owned::from_pending(self.complex().linear_scan(b, dim).pending)
    }

    /// [`Self::linear_scan`] from an initial state, or in reverse. The result is complex, as that state may be.
    #[track_caller]
    fn linear_scan_with(
        self,
        b: impl TensorOperand<D>,
        dim: impl AsIndex,
        options: ScanOptions<D>,
    ) -> ComplexTensor<D> {
        self.complex().linear_scan_with(b, dim, options)
    }
}

impl<const D: usize> RealTensorExt<D> for Tensor<D> {}
impl<const D: usize> RealTensorExt<D> for Tensor<D, Int> {}
impl<const D: usize> RealTensorExt<D> for Tensor<D, Bool> {}

/// Complex ops on Burn's float and integer tensors.
pub trait NumericTensorExt<const D: usize>: RealTensorExt<D> {
    /// The tensor itself.
    fn real(self) -> Self {
        self
    }

    /// Zeros.
    fn imag(self) -> Self;

    /// Pi where the value is below zero, NaN where it is NaN, and else zero, for -0.0 too.
    #[doc(alias = "arg", alias = "phase")]
    fn angle(self) -> Tensor<D>;

    /// Adds whole turns to these phases, so that none is more than pi from the one before it along `dim`.
    #[doc(alias = "unwrap")]
    #[track_caller]
    fn unwrap_phase(self, dim: impl AsIndex) -> Tensor<D> {
        let phases = self.complex();
        let dtype = phases.dtype();
        phases.unwrapped(dim, dtype)
    }
}

impl<const D: usize> NumericTensorExt<D> for Tensor<D> {
    fn imag(self) -> Self {
        self.complex().imag()
    }

    fn angle(self) -> Self {
        Pending::stored("angle", self, Kind::Real).then(Op::RealAngle).into_real()
    }
}

impl<const D: usize> NumericTensorExt<D> for Tensor<D, Int> {
    fn imag(self) -> Self {
        let dtype = self.dtype();
        self.complex().im().pending.into_int(dtype)
    }

    fn angle(self) -> Tensor<D> {
        self.complex().pending.then(Op::RealAngle).into_real()
    }
}

impl<const D: usize> From<Tensor<D>> for ComplexTensor<D> {
    fn from(tensor: Tensor<D>) -> Self {
        Self::from_real(tensor)
    }
}

impl<const D: usize> From<Tensor<D, Int>> for ComplexTensor<D> {
    fn from(tensor: Tensor<D, Int>) -> Self {
        Self::from_numbers(tensor.device(), tensor.into_dispatch())
    }
}

impl<const D: usize> From<Tensor<D, Bool>> for ComplexTensor<D> {
    fn from(tensor: Tensor<D, Bool>) -> Self {
        Self::from_numbers(tensor.device(), tensor.into_dispatch())
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// Integers or booleans, rounded to the device's float precision.
    fn from_numbers(device: Device, numbers: DispatchTensor) -> Self {
        let zero = Self::zeros([1; D], &device).pending;
        let terms = vec![zero.companion(device, numbers).into(), zero.into()];
        Self::new(Pending::apply("complex", Op::Parts, terms)).eval()
    }
}
