//! Transposed convolutions along one, two and three axes.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::TensorCreationOptions;
use burn_core as burn;

use super::biased;
use super::correlation::Correlation;
use super::initializer::{self, ComplexInitializer};
use super::slide::PerAxis;
use crate::{ComplexParam, ComplexTensor};

macro_rules! conv_transpose {
    ($(#[$doc:meta])* $layer:ident, $config:ident, rank $rank:literal, $size:ty = $zeros:tt, $ones:tt) => {
        #[doc = concat!("Makes a [`", stringify!($layer), "`].")]
        #[derive(Config, Debug)]
        #[non_exhaustive]
        pub struct $config {
            /// The channels of the input and of the output.
            pub channels: [usize; 2],
            /// The taps of the kernel, along each axis.
            pub kernel_size: $size,
            /// The step in the output from one input to the next.
            #[config(default = $ones)]
            pub stride: $size,
            /// The step from one tap to the next.
            #[config(default = $ones)]
            pub dilation: $size,
            /// This many groups of channels are kept apart.
            #[config(default = 1)]
            pub groups: usize,
            /// This many outputs are dropped at each end.
            #[config(default = $zeros)]
            pub padding: $size,
            /// This many are added at the end, fewer than the stride or the dilation. It is PyTorch's
            /// `output_padding`.
            #[config(default = $zeros)]
            pub padding_out: $size,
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
            /// `[channels_in, channels_out / groups]`, and then the kernel's size.
            pub weight: ComplexParam<$rank>,
            /// `[channels_out]`.
            pub bias: Option<ComplexParam<1>>,
            stride: $size,
            dilation: $size,
            groups: usize,
            padding: $size,
            padding_out: $size,
        }

        impl $config {
            /// Makes the layer.
            #[track_caller]
            pub fn init(&self, options: impl Into<TensorCreationOptions>) -> $layer {
                let Self { channels, stride, dilation, groups, padding, padding_out, .. } = *self;
                let steps = [self.kernel_size.per_axis(), stride.per_axis(), dilation.per_axis()];
                let (layer, options) = (stringify!($layer), options.into());
                let correlation = Correlation::new(layer, steps, &padding, groups);
                check_padding_out(layer, padding_out.per_axis(), steps);
                let weight = correlation.weight(channels, true, &self.initializer, options.clone());
                let bias = initializer::bias(self.bias, channels[1], options);
                $layer { weight, bias, stride, dilation, groups, padding, padding_out }
            }
        }

        impl $layer {
            /// From `[batch, channels_in, ..]` to `[batch, channels_out, ..]`. A length of `n` becomes
            /// `(n - 1) * stride + (kernel_size - 1) * dilation + 1 - 2 * padding + padding_out`.
            #[track_caller]
            pub fn forward(&self, input: ComplexTensor<$rank>) -> ComplexTensor<$rank> {
                let shape = self.weight.dims();
                let steps = [&shape[2..], self.stride.per_axis(), self.dilation.per_axis()];
                let output = Correlation::new(stringify!($layer), steps, &self.padding, self.groups)
                    .transposed(input, self.weight.val(), self.padding_out.per_axis());
                biased(output, self.bias.as_ref(), 1)
            }
        }
    };
}

conv_transpose! {
    /// PyTorch's `ConvTranspose1d` on complex values: the transpose of a
    /// [`ComplexConv1d`](super::ComplexConv1d), with nothing conjugated.
    ComplexConvTranspose1d, ComplexConvTranspose1dConfig, rank 3, usize = 0, 1
}

conv_transpose! {
    /// [`ComplexConvTranspose1d`] along rows and columns.
    ComplexConvTranspose2d, ComplexConvTranspose2dConfig, rank 4, [usize; 2] = "[0, 0]", "[1, 1]"
}

conv_transpose! {
    /// [`ComplexConvTranspose1d`] along three axes.
    ComplexConvTranspose3d, ComplexConvTranspose3dConfig, rank 5, [usize; 3] = "[0, 0, 0]", "[1, 1, 1]"
}

#[track_caller]
fn check_padding_out(layer: &str, padding_out: &[usize], [_, stride, dilation]: [&[usize]; 3]) {
    assert!(
        (0..stride.len()).all(|axis| padding_out[axis] < stride[axis].max(dilation[axis])),
        "{layer}: padding_out {padding_out:?} must be less than the stride {stride:?} or the dilation {dilation:?}"
    );
}
