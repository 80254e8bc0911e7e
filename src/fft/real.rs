//! The transforms of real tensors.

use argand_ops::plan::fft::Form::FromReal;
use burn_core::tensor::{AsIndex, Tensor};

use super::{
    ConvolveMode, FftOptions, Function, StftOptions, convolve, plane, shifts, stft, transformed,
};
use crate::storage::Storage;
use crate::{ComplexTensor, RealTensorExt};

/// Fourier transforms of Burn's float tensors, with NumPy's meaning. For all bins of a real tensor,
/// use `x.complex().fft(dim)`.
pub trait FftTensorExt<const D: usize>: RealTensorExt<D> + Into<Tensor<D>> {
    /// The first `n / 2 + 1` bins of the transform along `dim`. The others are their conjugates.
    ///
    /// ```
    /// # use burn::tensor::{Device, Tensor};
    /// use burn_argand::{Complex, FftTensorExt};
    ///
    /// let sine = Tensor::<1>::from_floats([0.0, 1.0, 0.0, -1.0], &Device::flex());
    /// assert_eq!(sine.rfft(0).into_data().to_vec()[1], Complex::new(0.0, -2.0));
    /// ```
    #[track_caller]
    fn rfft(self, dim: impl AsIndex) -> ComplexTensor<D> {
        self.rfft_with(dim, FftOptions::new())
    }

    /// [`Self::rfft`] with a length or another scaling.
    #[track_caller]
    fn rfft_with(self, dim: impl AsIndex, options: FftOptions) -> ComplexTensor<D> {
        transformed(self.into(), Function::forward("rfft", FromReal), &[dim], options)
    }

    /// [`Self::rfftn`] over the last two axes.
    #[track_caller]
    fn rfft2(self) -> ComplexTensor<D> {
        let samples: Tensor<D> = self.into();
        let dims = plane("rfft2", &samples.dims());
        transformed(samples, Function::forward("rfft2", FromReal), &dims, FftOptions::new())
    }

    /// [`Self::rfft`] along the last of `dims`, and then [`ComplexTensor::fft`] along the others.
    #[track_caller]
    fn rfftn(self, dims: &[impl AsIndex]) -> ComplexTensor<D> {
        self.rfftn_with(dims, FftOptions::new())
    }

    /// [`Self::rfftn`] with lengths or another scaling.
    #[track_caller]
    fn rfftn_with(self, dims: &[impl AsIndex], options: FftOptions) -> ComplexTensor<D> {
        transformed(self.into(), Function::forward("rfftn", FromReal), dims, options)
    }

    /// The inverse of [`ComplexTensor::hfft`].
    #[track_caller]
    fn ihfft(self, dim: impl AsIndex) -> ComplexTensor<D> {
        self.ihfft_with(dim, FftOptions::new())
    }

    /// [`Self::ihfft`] with a length or another scaling.
    #[track_caller]
    fn ihfft_with(self, dim: impl AsIndex, options: FftOptions) -> ComplexTensor<D> {
        transformed(self.into(), Function::inverse("ihfft", FromReal), &[dim], options)
    }

    /// Moves the DC bin to the centre of each of `dims`.
    #[must_use]
    #[track_caller]
    fn fftshift(self, dims: &[impl AsIndex]) -> Tensor<D> {
        shifted("fftshift", self.into(), dims, false)
    }

    /// The inverse of [`Self::fftshift`], from which it differs for odd lengths.
    #[must_use]
    #[track_caller]
    fn ifftshift(self, dims: &[impl AsIndex]) -> Tensor<D> {
        shifted("ifftshift", self.into(), dims, true)
    }

    /// [`ComplexTensor::fft_convolve`] of real tensors, at half the cost.
    #[doc(alias = "fftconvolve")]
    #[must_use]
    #[track_caller]
    fn fft_convolve(
        self,
        kernel: Tensor<D>,
        dims: &[impl AsIndex],
        mode: ConvolveMode,
    ) -> Tensor<D> {
        convolve::real(self.into(), kernel, dims, mode)
    }

    /// The short-time transform of signals `[batch, samples]`, as `[batch, frames, n_fft / 2 + 1]`.
    ///
    /// Each frame is multiplied by `window`, which is centred in it if it is shorter. The values
    /// are PyTorch's, and the order of the axes is Burn's.
    #[track_caller]
    fn stft(self, window: Tensor<1>, options: StftOptions) -> ComplexTensor<3>
    where
        Self: Into<Tensor<2>>,
    {
        stft::real(self.into(), window, options)
    }
}

impl<const D: usize> FftTensorExt<D> for Tensor<D> {}

#[track_caller]
fn shifted<const D: usize>(
    op: &'static str,
    x: Tensor<D>,
    dims: &[impl AsIndex],
    is_inverse: bool,
) -> Tensor<D> {
    let shifts = shifts(op, dims, &x.dims(), is_inverse);
    Storage::real(op, x).roll(shifts).into_tensor()
}
