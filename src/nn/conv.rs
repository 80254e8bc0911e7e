//! Convolutions along one, two and three axes.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::TensorCreationOptions;
use burn_core as burn;
use burn_nn::{PaddingConfig1d, PaddingConfig2d, PaddingConfig3d};

use super::biased;
use super::correlation::Correlation;
use super::initializer::{self, ComplexInitializer};
use super::slide::PerAxis;
use crate::{ComplexParam, ComplexTensor};

/// Declares a layer. Its config starts with the given fields, from which `$channels` takes the channels.
macro_rules! conv {
    (
        $(#[$doc:meta])*
        $layer:ident, $config:ident { $($fields:tt)* } => $channels:expr,
        rank $rank:literal, $size:ty = $ones:tt, $padding:ty = $valid:tt
    ) => {
        #[doc = concat!("Makes a [`", stringify!($layer), "`].")]
        #[derive(Config, Debug)]
        #[non_exhaustive]
        pub struct $config {
            $($fields)*
            /// The taps of the kernel, along each axis.
            pub kernel_size: $size,
            /// The step from one output to the next.
            #[config(default = $ones)]
            pub stride: $size,
            /// The step from one tap to the next.
            #[config(default = $ones)]
            pub dilation: $size,
            /// This many groups of channels are kept apart.
            #[config(default = 1)]
            pub groups: usize,
            /// The zeros around the input.
            #[config(default = $valid)]
            pub padding: $padding,
            /// Whether there is a bias, which starts at zero.
            #[config(default = true)]
            pub bias: bool,
            /// How the weight starts.
            #[config(default = "ComplexInitializer::Glorot")]
            pub initializer: ComplexInitializer,
        }

        $(#[$doc])*
        #[derive(Module, Debug)]
        pub struct $layer {
            /// `[channels_out, channels_in / groups]`, and then the kernel's size.
            pub weight: ComplexParam<$rank>,
            /// `[channels_out]`.
            pub bias: Option<ComplexParam<1>>,
            stride: $size,
            dilation: $size,
            groups: usize,
            #[module(skip)]
            padding: $padding,
        }

        impl $config {
            /// Makes the layer.
            #[track_caller]
            pub fn init(&self, options: impl Into<TensorCreationOptions>) -> $layer {
                let Self { kernel_size, stride, dilation, groups, padding, .. } = self.clone();
                let (options, channels) = (options.into(), $channels(self));
                let steps = [kernel_size.per_axis(), stride.per_axis(), dilation.per_axis()];
                let weight = Correlation::new(stringify!($layer), steps, &padding, groups)
                    .weight(channels, false, &self.initializer, options.clone());
                let bias = initializer::bias(self.bias, channels[1], options);
                $layer { weight, bias, stride, dilation, groups, padding }
            }
        }

        impl $layer {
            /// From `[batch, channels_in, ..]` to `[batch, channels_out, ..]`.
            #[track_caller]
            pub fn forward(&self, input: ComplexTensor<$rank>) -> ComplexTensor<$rank> {
                let shape = self.weight.dims();
                let steps = [&shape[2..], self.stride.per_axis(), self.dilation.per_axis()];
                let output = Correlation::new(stringify!($layer), steps, &self.padding, self.groups)
                    .forward(input, self.weight.val());
                biased(output, self.bias.as_ref(), 1)
            }
        }
    };
}

conv! {
    /// PyTorch's `Conv1d` on complex values: the kernel is neither flipped nor conjugated.
    ///
    /// It has the accuracy of [`ComplexTensor::matmul`], and never rounds to TF32.
    ComplexConv1d, ComplexConv1dConfig {
        /// The channels of the input.
        pub channels_in: usize,
        /// The channels of the output.
        pub channels_out: usize,
    } => |config: &Self| [config.channels_in, config.channels_out],
    rank 3, usize = 1, PaddingConfig1d = "PaddingConfig1d::Valid"
}

conv! {
    /// [`ComplexConv1d`] along rows and columns.
    ComplexConv2d, ComplexConv2dConfig {
        /// The channels of the input and of the output.
        pub channels: [usize; 2],
    } => |config: &Self| config.channels,
    rank 4, [usize; 2] = "[1, 1]", PaddingConfig2d = "PaddingConfig2d::Valid"
}

conv! {
    /// [`ComplexConv1d`] along three axes.
    ComplexConv3d, ComplexConv3dConfig {
        /// The channels of the input and of the output.
        pub channels: [usize; 2],
    } => |config: &Self| config.channels,
    rank 5, [usize; 3] = "[1, 1, 1]", PaddingConfig3d = "PaddingConfig3d::Valid"
}
