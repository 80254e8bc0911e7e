//! The rarer choices of Fourier transforms.

use burn_core::tensor::ops::PadMode;

/// Which direction of a transform is divided by its length, under NumPy's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FftNorm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by its square root, so that they keep the energy.
    Ortho,
    /// The forward one.
    Forward,
}

impl FftNorm {
    pub(super) fn scale(self, len: usize, is_inverse: bool) -> f64 {
        match (self, is_inverse) {
            (Self::Ortho, _) => (len as f64).sqrt().recip(),
            (Self::Backward, true) | (Self::Forward, false) => (len as f64).recip(),
            _ => 1.0,
        }
    }
}

/// Options of [`fft_with`](crate::ComplexTensor::fft_with) and the other transforms.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct FftOptions {
    pub(super) lengths: Option<Vec<usize>>,
    pub(super) norm: FftNorm,
    pub(super) kept: Option<usize>,
}

impl FftOptions {
    /// The defaults: [`FftNorm::Backward`], and the length of each axis. That of `m` bins, which are
    /// to become real samples, is `2 * (m - 1)`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The length of the signal, NumPy's `n`. The input is cut, or padded with zeros, to fit it.
    pub fn length(self, length: usize) -> Self {
        self.lengths(&[length])
    }

    /// [`Self::length`] for each of the transformed axes, NumPy's `s`.
    pub fn lengths(self, lengths: &[usize]) -> Self {
        Self { lengths: Some(lengths.to_vec()), ..self }
    }

    /// How the results are scaled.
    pub fn norm(self, norm: FftNorm) -> Self {
        Self { norm, ..self }
    }

    /// Gives only the first `count` results along the last of the transformed axes, such as the
    /// lowest bins of `rfft`. The others are never stored.
    pub fn first(self, count: usize) -> Self {
        Self { kept: Some(count), ..self }
    }
}

/// Options of [`stft`](crate::FftTensorExt::stft) and [`istft`](crate::ComplexTensor::istft).
#[derive(Clone, Copy, Debug)]
#[must_use]
#[non_exhaustive]
pub struct StftOptions {
    pub(super) n_fft: usize,
    pub(super) hop_length: usize,
    pub(super) center: bool,
    pub(super) pad_mode: PadMode,
    pub(super) norm: FftNorm,
    pub(super) length: Option<usize>,
    pub(super) unchecked: bool,
}

impl StftOptions {
    /// Frames of `n_fft` samples, with PyTorch's defaults: a quarter of a frame apart, and centred
    /// by reflecting the ends of the signal.
    pub fn new(n_fft: usize) -> Self {
        let (hop_length, norm) = ((n_fft / 4).max(1), FftNorm::Backward);
        Self {
            n_fft,
            hop_length,
            center: true,
            pad_mode: PadMode::Reflect,
            norm,
            length: None,
            unchecked: false,
        }
    }

    /// The samples from one frame to the next.
    pub fn hop_length(self, hop_length: usize) -> Self {
        Self { hop_length, ..self }
    }

    /// Whether frame `t` is centred on sample `t * hop_length`, or starts there.
    pub fn center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// What a centred frame finds beyond the ends of the signal.
    pub fn pad_mode(self, pad_mode: PadMode) -> Self {
        Self { pad_mode, ..self }
    }

    /// How each frame's transform is scaled. PyTorch's `normalized` is [`FftNorm::Ortho`].
    pub fn norm(self, norm: FftNorm) -> Self {
        Self { norm, ..self }
    }

    /// How many samples `istft` returns. Those that no frame reaches are zero.
    pub fn length(self, length: usize) -> Self {
        Self { length: Some(length), ..self }
    }

    /// `istft` does not wait for the device to check the window. A sample that the windows leave out is
    /// then not finite.
    pub fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }
}
