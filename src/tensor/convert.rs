//! Reading back, casting and moving.

use argand_backends::Error;
use argand_ops::expr::{Kind, Op};
use burn_core::tensor::{DType, Device, Element, Int, Tensor};
use num_complex::Complex;

use super::ComplexTensor;
use crate::ComplexData;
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
        let (op, remedy) = ("into_data", "read the result after a replay");
        check::outside_capture(op, self.pending.placement().table, remedy)?;
        Ok(ComplexData { interleaved: crate::data::read(op, self.into_interleaved())? })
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
