//! The transforms of complex tensors.

use argand_ops::plan::fft::Form::{Complex, ToReal};
use burn_core::tensor::{AsIndex, Tensor};

use super::{FftOptions, Function, plane, shifts};
use crate::ComplexTensor;

/// Fourier transforms have NumPy's meaning, and take any length from 1 to 2^30 in `n log n` time.
/// They compute pending elementwise ops as they read, and work in at least `f32`.
///
/// Those of real tensors are in [`FftTensorExt`](crate::FftTensorExt).
impl<const D: usize> ComplexTensor<D> {
    /// The discrete Fourier transform along `dim`: `X[k] = sum of x[j] exp(-2 pi i j k / n)`.
    ///
    /// ```
    /// # use burn_argand::{Complex, ComplexTensor};
    /// # let device = burn::tensor::Device::flex();
    /// let impulse = [Complex::new(0.0, 0.0), Complex::new(0.0, 1.0)];
    /// let spectrum = ComplexTensor::<1>::from_data(impulse, &device).fft(0);
    /// assert_eq!(spectrum.into_data().to_vec(), [Complex::new(0.0, 1.0), Complex::new(0.0, -1.0)]);
    /// ```
    #[track_caller]
    pub fn fft(self, dim: impl AsIndex) -> Self {
        self.fft_with(dim, FftOptions::new())
    }

    /// [`Self::fft`] with a length or another scaling.
    #[track_caller]
    pub fn fft_with(self, dim: impl AsIndex, options: FftOptions) -> Self {
        self.transformed(Function::forward("fft", Complex), &[dim], options)
    }

    /// The inverse of [`Self::fft`]: `x[j] = sum of X[k] exp(2 pi i j k / n) / n`.
    #[track_caller]
    pub fn ifft(self, dim: impl AsIndex) -> Self {
        self.ifft_with(dim, FftOptions::new())
    }

    /// [`Self::ifft`] with a length or another scaling.
    #[track_caller]
    pub fn ifft_with(self, dim: impl AsIndex, options: FftOptions) -> Self {
        self.transformed(Function::inverse("ifft", Complex), &[dim], options)
    }

    /// [`Self::fftn`] over the last two axes.
    #[track_caller]
    pub fn fft2(self) -> Self {
        self.fft2_with(FftOptions::new())
    }

    /// [`Self::fft2`] with lengths or another scaling.
    #[track_caller]
    pub fn fft2_with(self, options: FftOptions) -> Self {
        let dims = plane("fft2", &self.dims());
        self.transformed(Function::forward("fft2", Complex), &dims, options)
    }

    /// [`Self::ifftn`] over the last two axes.
    #[track_caller]
    pub fn ifft2(self) -> Self {
        self.ifft2_with(FftOptions::new())
    }

    /// [`Self::ifft2`] with lengths or another scaling.
    #[track_caller]
    pub fn ifft2_with(self, options: FftOptions) -> Self {
        let dims = plane("ifft2", &self.dims());
        self.transformed(Function::inverse("ifft2", Complex), &dims, options)
    }

    /// [`Self::fft`] along each of `dims`.
    #[track_caller]
    pub fn fftn(self, dims: &[impl AsIndex]) -> Self {
        self.fftn_with(dims, FftOptions::new())
    }

    /// [`Self::fftn`] with lengths or another scaling.
    #[track_caller]
    pub fn fftn_with(self, dims: &[impl AsIndex], options: FftOptions) -> Self {
        self.transformed(Function::forward("fftn", Complex), dims, options)
    }

    /// [`Self::ifft`] along each of `dims`.
    #[track_caller]
    pub fn ifftn(self, dims: &[impl AsIndex]) -> Self {
        self.ifftn_with(dims, FftOptions::new())
    }

    /// [`Self::ifftn`] with lengths or another scaling.
    #[track_caller]
    pub fn ifftn_with(self, dims: &[impl AsIndex], options: FftOptions) -> Self {
        self.transformed(Function::inverse("ifftn", Complex), dims, options)
    }

    /// The `n` real samples whose [`rfft`](crate::FftTensorExt::rfft) along `dim` this is.
    ///
    /// It reads the first `n / 2 + 1` bins, and ignores the imaginary parts of the DC and Nyquist bins.
    #[track_caller]
    pub fn irfft(self, dim: impl AsIndex, n: usize) -> Tensor<D> {
        self.irfft_with(dim, FftOptions::new().length(n))
    }

    /// [`Self::irfft`] with another scaling. An odd length must be given in the options.
    #[track_caller]
    pub fn irfft_with(self, dim: impl AsIndex, options: FftOptions) -> Tensor<D> {
        Function::inverse("irfft", ToReal).apply(self.pending, &[dim], options)
    }

    /// [`Self::irfftn`] over the last two axes.
    #[track_caller]
    pub fn irfft2(self, lengths: [usize; 2]) -> Tensor<D> {
        self.irfft2_with(FftOptions::new().lengths(&lengths))
    }

    /// [`Self::irfft2`] with another scaling.
    #[track_caller]
    pub fn irfft2_with(self, options: FftOptions) -> Tensor<D> {
        let dims = plane("irfft2", &self.dims());
        Function::inverse("irfft2", ToReal).apply(self.pending, &dims, options)
    }

    /// The inverse of [`rfftn`](crate::FftTensorExt::rfftn), with these `lengths` along `dims`.
    #[track_caller]
    pub fn irfftn(self, dims: &[impl AsIndex], lengths: &[usize]) -> Tensor<D> {
        self.irfftn_with(dims, FftOptions::new().lengths(lengths))
    }

    /// [`Self::irfftn`] with another scaling.
    #[track_caller]
    pub fn irfftn_with(self, dims: &[impl AsIndex], options: FftOptions) -> Tensor<D> {
        Function::inverse("irfftn", ToReal).apply(self.pending, dims, options)
    }

    /// The real spectrum of a Hermitian signal of `n` samples, of which this is the first half.
    #[track_caller]
    pub fn hfft(self, dim: impl AsIndex, n: usize) -> Tensor<D> {
        self.hfft_with(dim, FftOptions::new().length(n))
    }

    /// [`Self::hfft`] with another scaling. An odd length must be given in the options.
    #[track_caller]
    pub fn hfft_with(self, dim: impl AsIndex, options: FftOptions) -> Tensor<D> {
        Function::forward("hfft", ToReal).apply(self.pending, &[dim], options)
    }

    /// Moves the DC bin to the centre of each of `dims`.
    #[track_caller]
    pub fn fftshift(self, dims: &[impl AsIndex]) -> Self {
        let shifts = shifts("fftshift", dims, &self.dims(), false);
        Self::new(self.pending.rolled(&shifts))
    }

    /// The inverse of [`Self::fftshift`], from which it differs for odd lengths.
    #[track_caller]
    pub fn ifftshift(self, dims: &[impl AsIndex]) -> Self {
        let shifts = shifts("ifftshift", dims, &self.dims(), true);
        Self::new(self.pending.rolled(&shifts))
    }

    #[track_caller]
    pub(super) fn transformed(
        self,
        function: Function,
        dims: &[impl AsIndex],
        options: FftOptions,
    ) -> Self {
        let (shape, mut transforms) =
            (self.dims(), function.transforms(&self.dims(), dims, options));
        let wraps =
            |axis| transforms.iter().any(|own| own.axis == axis && own.keeps_length(shape[axis]));
        // A transform reads through a pending roll, and writes its results about the same origin. That
        // leaves the roll pending after it, where the second shift of a centred transform cancels it.
        let (elements, shifts) = self.pending.unrolled(wraps);
        for transform in &mut transforms {
            let origin = (transform.len - shifts[transform.axis]) % transform.len;
            (transform.input.origin, transform.output.origin) = (origin, origin);
        }
        Self::new(function.run_complex(elements, transforms).rolled(&shifts))
    }
}
