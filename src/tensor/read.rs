//! Reading values back to the host.

use argand_backends::Error;
use burn_core::tensor::Element;
use num_complex::Complex;

use super::ComplexTensor;
use crate::ComplexData;
use crate::check::{self, or_panic};
use crate::readback::{read, wait};

/// Each of these waits for the device. The `try_` forms give an error if it failed. On WebGPU in a
/// browser, which cannot wait, use the async forms.
impl<const D: usize> ComplexTensor<D> {
    /// The values, in the tensor's precision.
    #[track_caller]
    pub fn into_data(self) -> ComplexData {
        or_panic(self.try_into_data())
    }

    /// See [`Self::into_data`].
    pub fn try_into_data(self) -> Result<ComplexData, Error> {
        wait("into_data", self.pending.placement().table, self.into_data_async())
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
        self.into_data().converted::<T>()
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
        wait("into_scalar", self.pending.placement().table, self.into_scalar_async())
    }
}

/// The async forms of the reads above, for every device and target. As in Burn, each gives a `Result`, so
/// one with `try_` in its name is the same as the one without.
///
/// In a browser they also report an earlier op's [deferred check](crate::Error::CannotWait).
impl<const D: usize> ComplexTensor<D> {
    /// See [`Self::into_data`].
    pub fn into_data_async(self) -> impl Future<Output = Result<ComplexData, Error>> + Send {
        let (op, table) = ("into_data", self.pending.placement().table);
        let stored = check::outside_capture(op, table, "read the result after a replay")
            .map(|()| self.into_interleaved());
        async move { Ok(ComplexData { interleaved: read(op, table, stored?).await? }) }
    }

    /// See [`Self::into_data`].
    pub fn try_into_data_async(self) -> impl Future<Output = Result<ComplexData, Error>> + Send {
        self.into_data_async()
    }

    /// See [`Self::to_data`].
    pub fn to_data_async(
        &self,
    ) -> impl Future<Output = Result<ComplexData, Error>> + Send + use<D> {
        self.clone().into_data_async()
    }

    /// See [`Self::to_data`].
    pub fn try_to_data_async(
        &self,
    ) -> impl Future<Output = Result<ComplexData, Error>> + Send + use<D> {
        self.to_data_async()
    }

    /// See [`Self::into_data_as`].
    pub fn into_data_as_async<T: Element>(
        self,
    ) -> impl Future<Output = Result<ComplexData, Error>> + Send {
        let data = self.into_data_async();
        async { Ok(data.await?.converted::<T>()) }
    }

    /// See [`Self::to_data_as`].
    pub fn to_data_as_async<T: Element>(
        &self,
    ) -> impl Future<Output = Result<ComplexData, Error>> + Send + use<D, T> {
        self.clone().into_data_as_async::<T>()
    }

    /// See [`Self::try_into_vec_as`].
    pub fn try_into_vec_as_async<T: Element>(
        self,
    ) -> impl Future<Output = Result<Vec<Complex<T>>, Error>> + Send {
        let data = self.into_data_async();
        async { Ok(data.await?.to_vec()) }
    }

    /// See [`Self::try_to_vec_as`].
    pub fn try_to_vec_as_async<T: Element>(
        &self,
    ) -> impl Future<Output = Result<Vec<Complex<T>>, Error>> + Send + use<D, T> {
        self.clone().try_into_vec_as_async()
    }

    /// See [`Self::into_scalar`].
    #[track_caller]
    pub fn into_scalar_async<T: Element>(
        self,
    ) -> impl Future<Output = Result<Complex<T>, Error>> + Send {
        let dims = self.dims();
        assert!(
            dims == [1; D],
            "into_scalar: the shape {dims:?} does not have exactly one element"
        );
        let values = self.try_into_vec_as_async();
        async { Ok(values.await?[0]) }
    }

    /// See [`Self::into_scalar`].
    #[track_caller]
    pub fn try_into_scalar_async<T: Element>(
        self,
    ) -> impl Future<Output = Result<Complex<T>, Error>> + Send {
        self.into_scalar_async()
    }
}
