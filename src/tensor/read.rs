//! Reading values back to the host.

use argand_backends::Error;
use burn_core::tensor::Element;
use num_complex::Complex;

use super::ComplexTensor;
use crate::ComplexData;
use crate::check::{self, or_panic};
use crate::data::read;

/// Each of these waits for the device. The `try_` forms give an error if it failed.
impl<const D: usize> ComplexTensor<D> {
    /// The values, in the tensor's precision.
    #[track_caller]
    pub fn into_data(self) -> ComplexData {
        or_panic(self.try_into_data())
    }

    /// See [`Self::into_data`].
    pub fn try_into_data(self) -> Result<ComplexData, Error> {
        let (op, remedy) = ("into_data", "read the result after a replay");
        check::outside_capture(op, self.pending.placement().table, remedy)?;
        Ok(ComplexData { interleaved: read(op, self.into_interleaved())? })
    }

    /// [`Self::into_data`], keeping the tensor.
    #[track_caller]
    pub fn to_data(&self) -> ComplexData {
        self.clone().into_data()
    }

    /// See [`Self::to_data`].
    pub fn try_to_data(&self) -> Result<ComplexData, Error> {
        self.clone().try_into_data()
    }

    /// The values, with their parts converted to `T` on the host.
    #[track_caller]
    pub fn into_data_as<T: Element>(self) -> ComplexData {
        let data = self.into_data();
        ComplexData::new(data.to_vec::<T>(), data.shape())
    }

    /// [`Self::into_data_as`], keeping the tensor.
    #[track_caller]
    pub fn to_data_as<T: Element>(&self) -> ComplexData {
        self.clone().into_data_as::<T>()
    }

    /// The values in row-major order, with their parts converted to `T`.
    pub fn try_into_vec_as<T: Element>(self) -> Result<Vec<Complex<T>>, Error> {
        Ok(self.try_into_data()?.to_vec())
    }

    /// [`Self::try_into_vec_as`], keeping the tensor.
    pub fn try_to_vec_as<T: Element>(&self) -> Result<Vec<Complex<T>>, Error> {
        self.clone().try_into_vec_as()
    }

    /// The one value of a tensor, with its parts converted to `T`.
    #[doc(alias = "item")]
    #[track_caller]
    pub fn into_scalar<T: Element>(self) -> Complex<T> {
        or_panic(self.try_into_scalar())
    }

    /// See [`Self::into_scalar`].
    #[track_caller]
    pub fn try_into_scalar<T: Element>(self) -> Result<Complex<T>, Error> {
        let dims = self.dims();
        assert!(
            dims == [1; D],
            "into_scalar: the shape {dims:?} does not have exactly one element"
        );
        Ok(self.try_into_vec_as()?[0])
    }
}
