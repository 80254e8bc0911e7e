//! Reading back, casting and moving.

use argand_backends::Error;
use argand_ops::expr::Op;
use burn_core::tensor::{DType, Device, Element, Int, Tensor};
use num_complex::Complex;

use super::ComplexTensor;
use crate::ComplexData;
use crate::check::{Placement, or_panic};
use crate::pending::Pending;

impl<const D: usize> ComplexTensor<D> {
    /// The storage: a real tensor of shape `[.., 2n]`, holding `re, im, re, im, ..`.
    pub fn into_interleaved(self) -> Tensor<D> {
        Tensor::from_dispatch(self.pending.into_stored())
    }

    /// The real and imaginary parts, from one kernel.
    pub fn into_parts(self) -> (Tensor<D>, Tensor<D>) {
        let roots = [self.pending.clone().then(Op::Real), self.pending.then(Op::Imag)];
        Pending::into_reals(roots).into()
    }

    /// Reads the values back, in the tensor's precision.
    #[track_caller]
    pub fn into_data(self) -> ComplexData {
        or_panic(self.try_into_data())
    }

    /// [`Self::into_data`], keeping the tensor.
    #[track_caller]
    pub fn to_data(&self) -> ComplexData {
        self.clone().into_data()
    }

    /// [`Self::into_data`], with an error if the device failed.
    pub fn try_into_data(self) -> Result<ComplexData, Error> {
        let interleaved = self.into_interleaved().try_into_data();
        Ok(ComplexData {
            interleaved: interleaved.map_err(|cause| Error::read("into_data", cause))?,
        })
    }

    /// Reads back the one value of a tensor, with its parts converted to `T`.
    #[doc(alias = "item")]
    #[track_caller]
    pub fn into_scalar<T: Element>(self) -> Complex<T> {
        let dims = self.dims();
        assert!(
            dims == [1; D],
            "into_scalar: the shape {dims:?} does not have exactly one element"
        );
        self.into_data().to_vec()[0]
    }

    /// Rounds the parts to another precision, given as a `FloatDType` or a `DType`.
    #[must_use]
    #[track_caller]
    pub fn cast(self, dtype: impl Into<DType>) -> Self {
        let target = or_panic(Placement::new("cast", self.device(), dtype.into()));
        if target.dtype() == self.dtype() {
            return self;
        }
        self.map_storage(|storage| storage.cast(target.precision))
    }

    /// The real part, rounded toward zero.
    pub fn int(self) -> Tensor<D, Int> {
        self.real().int()
    }

    /// Moves the tensor to `device`, keeping its precision.
    #[must_use]
    #[track_caller]
    pub fn to_device(self, device: &Device) -> Self {
        or_panic(Placement::new("to_device", device.clone(), self.dtype()));
        self.map_storage(|storage| storage.to_device(device))
    }
}
