//! Mixing real channels point by point, which a Fourier operator does beside each spectral convolution.

use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::{Distribution, Tensor, TensorCreationOptions};
use burn_core as burn;

use super::{check_features, initializer};
use crate::storage::Storage;
use crate::{ComplexTensor, MatmulTensorExt};

/// Makes a [`PointwiseConv`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct PointwiseConvConfig {
    /// The channels of the input.
    pub channels_in: usize,
    /// The channels of the output.
    pub channels_out: usize,
    /// Whether there is a bias.
    #[config(default = true)]
    pub bias: bool,
}

/// A real convolution with a kernel of one tap, for inputs with `D` axes.
///
/// It has the weights of PyTorch's `Conv1d` or `Conv2d`. Unlike Burn's, it never rounds to TF32, and
/// needs no autotuning to be fast.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct PointwiseConv<const D: usize> {
    /// `[channels_out, channels_in, 1, ..]`.
    pub weight: Param<Tensor<D>>,
    /// `[channels_out]`.
    pub bias: Option<Param<Tensor<1>>>,
}

impl PointwiseConvConfig {
    /// Makes the layer. As in PyTorch, it starts uniformly within `1 / sqrt(channels_in)` of zero.
    #[track_caller]
    pub fn init<const D: usize>(
        &self,
        options: impl Into<TensorCreationOptions>,
    ) -> PointwiseConv<D> {
        let (options, channels) = (options.into(), [self.channels_out, self.channels_in]);
        assert!(
            D >= 2 && !channels.contains(&0),
            "PointwiseConv: it needs two axes and a channel, not {D} and {channels:?}"
        );
        let bound = (self.channels_in as f64).sqrt().recip();
        let uniform = Distribution::Uniform(-bound, bound);
        let shape: [usize; D] =
            core::array::from_fn(|axis| channels.get(axis).copied().unwrap_or(1));
        PointwiseConv {
            weight: initializer::real(ComplexTensor::random(shape, uniform, options.clone())),
            bias: self
                .bias
                .then(|| initializer::real(ComplexTensor::random([channels[0]], uniform, options))),
        }
    }
}

impl<const D: usize> PointwiseConv<D> {
    /// From `[batch, channels_in, ..]` to `[batch, channels_out, ..]`.
    #[track_caller]
    pub fn forward(&self, input: Tensor<D>) -> Tensor<D> {
        let (layer, mut dims, weight) = ("PointwiseConv", input.dims(), self.weight.val());
        let (outputs, inputs) = (weight.dims()[0], weight.dims()[1]);
        check_features(layer, &dims, 1, inputs);
        // A real weight treats both parts alike, so two neighbouring points can be one complex value.
        let is_paired = D > 2 && dims[D - 1].is_multiple_of(2);
        let values = if is_paired {
            ComplexTensor::from_interleaved(input)
        } else {
            ComplexTensor::from_real(input)
        };
        let (batch, points) = (dims[0], values.dims()[2..].iter().product());
        let reshaped =
            |weights: Storage, columns| weights.reshape(&[1, outputs, columns]).into_tensor::<3>();
        let mut mixed = reshaped(Storage::real(layer, weight), inputs)
            .matmul_complex(values.reshape([batch, inputs, points]));
        if let Some(bias) = &self.bias {
            let bias = reshaped(Storage::real(layer, bias.val()), 1);
            mixed += ComplexTensor::from_parts(bias.clone(), bias);
        }
        dims[1] = outputs;
        if !is_paired {
            return mixed.reshape(dims).real();
        }
        dims[D - 1] /= 2;
        mixed.reshape(dims).into_interleaved()
    }
}
