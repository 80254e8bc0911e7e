//! Casting, moving, and turning into real tensors.

use argand_ops::expr::{Kind, Op};
use burn_core::tensor::{DType, Device, Int, Tensor};

use super::ComplexTensor;

use crate::check::{self, Placement, or_panic};
use crate::pending::Pending;

impl<const D: usize> ComplexTensor<D> {
    /// The storage: a real tensor of shape `[.., 2n]`, holding `re, im, re, im, ..`.
    pub fn into_interleaved(self) -> Tensor<D> {
        Tensor::from_dispatch(self.pending.into_stored())
    }

    /// The storage as a real tensor of shape `[.., n, 2]`, whose last axis holds the two parts.
    #[track_caller]
    pub fn view_as_real<const D2: usize>(self) -> Tensor<D2> {
        let shape = [self.pending.shape(), &[2]].concat();
        check::rank("view_as_real", &shape, D2);
        self.into_storage().reinterpret(&shape, Kind::Real).into_tensor()
    }

    /// The real and imaginary parts, from one kernel.
    pub fn into_parts(self) -> (Tensor<D>, Tensor<D>) {
        let roots = [self.pending.clone().then(Op::Real), self.pending.then(Op::Imag)];
        Pending::into_reals(roots).into()
    }

    /// Rounds the parts to another precision, given as a `FloatDType` or a `DType`.
    #[track_caller]
    pub fn cast(self, dtype: impl Into<DType>) -> Self {
        let target = or_panic(Placement::new("cast", self.device(), dtype.into()));
        if target.dtype() == self.dtype() {
            return self;
        }
        or_panic(target.holds("cast", self.pending.shape(), Kind::Complex));
        Self::from_storage("cast", self.into_storage().cast(target.dtype()))
    }

    /// The real part, rounded toward zero.
    pub fn int(self) -> Tensor<D, Int> {
        let dtype = self.device().settings().int_dtype;
        self.pending.into_int(dtype.into())
    }

    /// Moves the tensor to `device`, keeping its precision.
    #[track_caller]
    pub fn to_device(self, device: &Device) -> Self {
        let target = or_panic(Placement::new("to_device", device.clone(), self.dtype()));
        or_panic(target.holds("to_device", self.pending.shape(), Kind::Complex));
        self.map_storage(|storage| storage.to_device(device))
    }
}
