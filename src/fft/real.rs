//! The transforms of real tensors.

use argand_ops::plan::fft::Form::FromReal;
use burn_core::tensor::{AsIndex, Tensor};

use super::{
    ConvolveMode, FftOptions, Function, StftOptions, convolve, hilbert, plane, resample, shifts,
    stft, transformed,
};
use crate::storage::Storage;
use crate::{ComplexTensor, OneLess, Rank, RealTensorExt, TensorOperand};

/// The transforms that give all bins, which are those of the complex tensor.
macro_rules! of_complex {
    ($($name:ident($($argument:ident: $type:ty),*),)*) => {$(
        #[doc = concat!("[`ComplexTensor::", stringify!($name), "`] of real values.")]
        #[track_caller]
        fn $name(self $(, $argument: $type)*) -> ComplexTensor<D> {
            self.complex().$name($($argument),*)
        }
    )*};
}

/// Fourier transforms of Burn's float tensors, with NumPy's meaning.
pub trait FftTensorExt<const D: usize>: RealTensorExt<D> + Into<Tensor<D>> {
    of_complex! {
        fft(dim: impl AsIndex),
        fft_with(dim: impl AsIndex, options: FftOptions),
        fft2(),
        fft2_with(options: FftOptions),
        fftn(dims: &[impl AsIndex]),
        fftn_with(dims: &[impl AsIndex], options: FftOptions),
        ifft(dim: impl AsIndex),
        ifft_with(dim: impl AsIndex, options: FftOptions),
        ifft2(),
        ifft2_with(options: FftOptions),
        ifftn(dims: &[impl AsIndex]),
        ifftn_with(dims: &[impl AsIndex], options: FftOptions),
    }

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
        self.rfft2_with(FftOptions::new())
    }

    /// [`Self::rfft2`] with lengths or another scaling.
    #[track_caller]
    fn rfft2_with(self, options: FftOptions) -> ComplexTensor<D> {
        let samples: Tensor<D> = self.into();
        let dims = plane("rfft2", &samples.dims());
        transformed(samples, Function::forward("rfft2", FromReal), &dims, options)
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

    /// [`ComplexTensor::fft_convolve`] of a real signal. With a real kernel the result is real, at half the cost.
    #[doc(alias = "fftconvolve")]
    #[must_use]
    #[track_caller]
    fn fft_convolve<K: TensorOperand<D>>(
        self,
        kernel: K,
        dims: &[impl AsIndex],
        mode: ConvolveMode,
    ) -> K::Owned {
        convolve::of_real(self.into(), kernel, dims, mode)
    }

    /// The analytic signal along `dim`, as in SciPy: its real part is `self`, and its imaginary part is the
    /// Hilbert transform. Its `abs` is the envelope.
    #[track_caller]
    fn hilbert(self, dim: impl AsIndex) -> ComplexTensor<D> {
        hilbert::analytic(self.into(), dim)
    }

    /// [`ComplexTensor::resample`] of a real signal, at half the cost.
    #[must_use]
    #[track_caller]
    fn resample(self, dim: impl AsIndex, length: usize) -> Tensor<D> {
        resample::real(self.into(), dim, length)
    }

    /// The short-time transform of signals `[.., samples]`, as `[.., frames, n_fft / 2 + 1]`.
    ///
    /// Each frame is multiplied by `window`, which is centred in it if it is shorter. The values
    /// are PyTorch's, and the order of the axes is Burn's.
    #[track_caller]
    fn stft<const D2: usize>(self, window: Tensor<1>, options: StftOptions) -> ComplexTensor<D2>
    where
        Rank<D>: OneLess<D2>,
    {
        stft::analysed(Storage::real("stft", self.into()), window, options)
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
