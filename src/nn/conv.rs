//! Convolutions along one axis and two.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::TensorCreationOptions;
use burn_core as burn;
use burn_nn::{PaddingConfig1d, PaddingConfig2d};

use super::check_features;
use super::correlation::{Slide, correlate};
use super::initializer::{self, ComplexInitializer};
use crate::{ComplexParam, ComplexTensor};

/// Makes a [`ComplexConv1d`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexConv1dConfig {
    /// The channels of the input.
    pub channels_in: usize,
    /// The channels of the output.
    pub channels_out: usize,
    /// The taps of the kernel.
    pub kernel_size: usize,
    /// The step from one output to the next.
    #[config(default = 1)]
    pub stride: usize,
    /// The step from one tap to the next.
    #[config(default = 1)]
    pub dilation: usize,
    /// This many groups of channels are kept apart.
    #[config(default = 1)]
    pub groups: usize,
    /// The zeros around the input.
    #[config(default = "PaddingConfig1d::Valid")]
    pub padding: PaddingConfig1d,
    /// Whether there is a bias, which starts at zero.
    #[config(default = true)]
    pub bias: bool,
    /// How the weight starts.
    #[config(default = "ComplexInitializer::Glorot")]
    pub initializer: ComplexInitializer,
}

/// PyTorch's `Conv1d` on complex values: the kernel is neither flipped nor conjugated.
///
/// It has the accuracy of [`ComplexTensor::matmul`], and never rounds to TF32.
#[derive(Module, Debug)]
pub struct ComplexConv1d {
    /// `[channels_out, channels_in / groups, kernel_size]`.
    pub weight: ComplexParam<3>,
    /// `[channels_out]`.
    pub bias: Option<ComplexParam<1>>,
    stride: usize,
    dilation: usize,
    groups: usize,
    #[module(skip)]
    padding: PaddingConfig1d,
}

impl ComplexConv1dConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexConv1d {
        let &Self { channels_in, channels_out, kernel_size, stride, dilation, groups, .. } = self;
        let (options, steps) = (options.into(), [[kernel_size], [stride], [dilation]]);
        let [inputs, outputs] =
            per_group("ComplexConv1d", [channels_in, channels_out], groups, steps);
        let (shape, taps) = ([channels_out, inputs, kernel_size], kernel_size);
        ComplexConv1d {
            weight: self.initializer.init(shape, inputs * taps, outputs * taps, options.clone()),
            bias: initializer::bias(self.bias, channels_out, options),
            stride,
            dilation,
            groups,
            padding: self.padding.clone(),
        }
    }
}

impl ComplexConv1d {
    /// From `[batch, channels_in, length]` to `[batch, channels_out, length_out]`.
    #[track_caller]
    pub fn forward(&self, input: ComplexTensor<3>) -> ComplexTensor<3> {
        let layer = "ComplexConv1d";
        check_features(layer, &input.dims(), 1, self.groups * self.weight.dims()[1]);
        let padding = match self.padding {
            PaddingConfig1d::Same => None,
            PaddingConfig1d::Valid => Some((0, 0)),
            PaddingConfig1d::Explicit(left, right) => Some((left, right)),
        };
        let slides = [
            Slide { stride: 1, dilation: 1, padding: None },
            Slide { stride: self.stride, dilation: self.dilation, padding },
        ];
        let parameters = (self.weight.val().unsqueeze_dim(2), self.bias.as_ref());
        correlate(layer, input.unsqueeze_dim(2), parameters, slides, self.groups).squeeze_dim(2)
    }
}

/// Makes a [`ComplexConv2d`]. Sizes and steps are those of the rows, and then of the columns.
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexConv2dConfig {
    /// The channels of the input and of the output.
    pub channels: [usize; 2],
    /// The taps of the kernel.
    pub kernel_size: [usize; 2],
    /// The steps from one output to the next.
    #[config(default = "[1, 1]")]
    pub stride: [usize; 2],
    /// The steps from one tap to the next.
    #[config(default = "[1, 1]")]
    pub dilation: [usize; 2],
    /// This many groups of channels are kept apart.
    #[config(default = 1)]
    pub groups: usize,
    /// The zeros around the input.
    #[config(default = "PaddingConfig2d::Valid")]
    pub padding: PaddingConfig2d,
    /// Whether there is a bias, which starts at zero.
    #[config(default = true)]
    pub bias: bool,
    /// How the weight starts.
    #[config(default = "ComplexInitializer::Glorot")]
    pub initializer: ComplexInitializer,
}

/// [`ComplexConv1d`] along two axes.
#[derive(Module, Debug)]
pub struct ComplexConv2d {
    /// `[channels_out, channels_in / groups, kernel_rows, kernel_columns]`.
    pub weight: ComplexParam<4>,
    /// `[channels_out]`.
    pub bias: Option<ComplexParam<1>>,
    stride: [usize; 2],
    dilation: [usize; 2],
    groups: usize,
    #[module(skip)]
    padding: PaddingConfig2d,
}

impl ComplexConv2dConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexConv2d {
        let &Self { channels, kernel_size: [rows, columns], stride, dilation, groups, .. } = self;
        let (options, steps) = (options.into(), [self.kernel_size, stride, dilation]);
        let [inputs, outputs] = per_group("ComplexConv2d", channels, groups, steps);
        let (shape, taps) = ([channels[1], inputs, rows, columns], rows * columns);
        ComplexConv2d {
            weight: self.initializer.init(shape, inputs * taps, outputs * taps, options.clone()),
            bias: initializer::bias(self.bias, channels[1], options),
            stride,
            dilation,
            groups,
            padding: self.padding.clone(),
        }
    }
}

impl ComplexConv2d {
    /// From `[batch, channels_in, rows, columns]` to `[batch, channels_out, rows_out, columns_out]`.
    #[track_caller]
    pub fn forward(&self, input: ComplexTensor<4>) -> ComplexTensor<4> {
        let padding = match self.padding {
            PaddingConfig2d::Same => [None; 2],
            PaddingConfig2d::Valid => [Some((0, 0)); 2],
            PaddingConfig2d::Explicit(top, left, bottom, right) => {
                [Some((top, bottom)), Some((left, right))]
            }
        };
        let slides = [0, 1].map(|axis| Slide {
            stride: self.stride[axis],
            dilation: self.dilation[axis],
            padding: padding[axis],
        });
        correlate(
            "ComplexConv2d",
            input,
            (self.weight.val(), self.bias.as_ref()),
            slides,
            self.groups,
        )
    }
}

/// Checks the settings, and gives the channels of a group.
#[track_caller]
fn per_group<const N: usize>(
    layer: &str,
    channels: [usize; 2],
    groups: usize,
    [kernel, stride, dilation]: [[usize; N]; 3],
) -> [usize; 2] {
    assert!(
        ![kernel, stride, dilation].as_flattened().contains(&0),
        "{layer}: the kernel {kernel:?}, the stride {stride:?} and the dilation {dilation:?} must be at least 1"
    );
    assert!(
        groups > 0 && channels.iter().all(|count| count.is_multiple_of(groups)),
        "{layer}: the channels {channels:?} do not divide into {groups} groups"
    );
    channels.map(|count| count / groups)
}
