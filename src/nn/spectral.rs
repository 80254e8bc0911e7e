//! The convolutions of the Fourier neural operator, of Li et al. (2021).

use burn::config::Config;
use burn::module::Module;
use burn::tensor::{Tensor, TensorCreationOptions, s};
use burn_core as burn;

use super::{ComplexInitializer, check_features};
use crate::{ComplexParam, ComplexTensor, FftNorm, FftOptions, FftTensorExt};

/// Makes a [`SpectralConv1d`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct SpectralConv1dConfig {
    /// The channels of the input.
    pub channels_in: usize,
    /// The channels of the output.
    pub channels_out: usize,
    /// How many of the lowest frequencies are kept.
    pub modes: usize,
    /// How the weights start.
    #[config(default = "ComplexInitializer::Glorot")]
    pub initializer: ComplexInitializer,
}

/// Mixes the channels of a real, periodic signal by a matrix for each low frequency, and drops the others.
///
/// The weights have the names and shapes of the paper's code.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct SpectralConv1d {
    /// `[channels_in, channels_out, modes]`.
    pub weights1: ComplexParam<3>,
}

impl SpectralConv1dConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> SpectralConv1d {
        let &Self { channels_in: inputs, channels_out: outputs, modes, .. } = self;
        SpectralConv1d {
            weights1: self.initializer.init([inputs, outputs, modes], inputs, outputs, options),
        }
    }
}

impl SpectralConv1d {
    /// From `[batch, channels_in, length]` to `[batch, channels_out, length]`. Any length will do that
    /// has as many bins, `length / 2 + 1`, as there are modes.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        let ([.., len], [channels, _, modes]) = (input.dims(), self.weights1.dims());
        let bins = lowest_bins("SpectralConv1d", input, channels, modes);
        ComplexTensor::<3>::einsum("bix,iox->box", [bins.into(), self.weights1.val().into()])
            .irfft_with(2, balanced().length(len))
    }
}

/// Makes a [`SpectralConv2d`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct SpectralConv2dConfig {
    /// The channels of the input and of the output.
    pub channels: [usize; 2],
    /// How many of the lowest frequencies are kept: of each sign from row to row, and along a row.
    pub modes: [usize; 2],
    /// How the weights start.
    #[config(default = "ComplexInitializer::Glorot")]
    pub initializer: ComplexInitializer,
}

/// [`SpectralConv1d`] along two axes.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct SpectralConv2d {
    /// `[channels_in, channels_out, modes[0], modes[1]]`, for the first rows of `rfft2`.
    pub weights1: ComplexParam<4>,
    /// The same for its last rows, which are the negative frequencies.
    pub weights2: ComplexParam<4>,
}

impl SpectralConv2dConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> SpectralConv2d {
        let (options, [inputs, outputs], [rows, columns]) =
            (options.into(), self.channels, self.modes);
        let weights = || {
            self.initializer.init(
                [inputs, outputs, rows, columns],
                inputs,
                outputs,
                options.clone(),
            )
        };
        SpectralConv2d { weights1: weights(), weights2: weights() }
    }
}

impl SpectralConv2d {
    /// From `[batch, channels_in, rows, columns]` to `[batch, channels_out, rows, columns]`. There must
    /// be `2 * modes[0]` rows, and `modes[1]` bins in each.
    #[track_caller]
    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        let layer = "SpectralConv2d";
        let (dims @ [_, _, rows, columns], [channels, _, kept, modes]) =
            (input.dims(), self.weights1.dims());
        assert!(
            2 * kept <= rows,
            "{layer}: the input {dims:?} has too few rows for {kept} modes of each sign"
        );
        let bins = lowest_bins(layer, input, channels, modes).fft_with(2, balanced());
        let mixed = |first, weights: &ComplexParam<4>| {
            let operands = [bins.clone().narrow(2, first, kept).into(), weights.val().into()];
            ComplexTensor::<4>::einsum("bixy,ioxy->boxy", operands)
        };
        let (low, high) = (mixed(0, &self.weights1), mixed(rows - kept, &self.weights2));
        let all =
            low.pad([(0, rows - kept), (0, 0)], 0).slice_assign(s![.., .., rows - kept..], high);
        all.irfftn_with(&[2, 3], balanced().lengths(&[rows, columns]))
    }
}

/// The first `modes` bins along the last axis.
#[track_caller]
fn lowest_bins<const D: usize>(
    layer: &str,
    input: Tensor<D>,
    channels: usize,
    modes: usize,
) -> ComplexTensor<D> {
    let dims = input.dims();
    check_features(layer, &dims, 1, channels);
    let bins = dims[D - 1] / 2 + 1;
    assert!(
        modes <= bins,
        "{layer}: the input {dims:?} has {bins} bins along its last axis, too few for {modes} modes"
    );
    input.rfft_with(-1, balanced().first(modes))
}

/// The scaling cancels. This one keeps the bins, and their gradients, within the range of `f16`.
fn balanced() -> FftOptions {
    FftOptions::new().norm(FftNorm::Ortho)
}
