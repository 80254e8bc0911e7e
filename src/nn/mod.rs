//! Layers for Burn's modules.
//!
//! Each has a `Config`, whose `init` takes `&device`, or `(&device, dtype)` for another precision than
//! the device's. Weights have PyTorch's shapes, so [`io::load_weights`](crate::io::load_weights) fills
//! them from its files. As in Burn, a layer trains if its input has autodiff and it is not frozen.
//!
//! ```
//! use burn::tensor::Device;
//! use burn_argand::ComplexTensor;
//! use burn_argand::nn::{ComplexLinearConfig, ModReluConfig};
//!
//! let device = Device::flex();
//! let (linear, activation) = (ComplexLinearConfig::new(3, 5).init(&device), ModReluConfig::new(5).init(&device));
//! let input = ComplexTensor::<2>::random_normal([8, 3], &device);
//! assert_eq!(activation.forward(linear.forward(input)).dims(), [8, 5]);
//! ```

mod activation;
mod conv;
mod conv_transpose;
mod correlation;
mod dropout;
mod embedding;
mod initializer;
mod linear;
mod loss;
mod lru;
mod norm;
mod pointwise;
mod pool;
mod running;
mod slide;
mod spectral;
mod upsample;
mod whitening;

pub use activation::{
    Cardioid, CardioidConfig, ModRelu, ModReluConfig, SplitRelu, SplitReluConfig,
};
pub use conv::{
    ComplexConv1d, ComplexConv1dConfig, ComplexConv2d, ComplexConv2dConfig, ComplexConv3d,
    ComplexConv3dConfig,
};
pub use conv_transpose::{
    ComplexConvTranspose1d, ComplexConvTranspose1dConfig, ComplexConvTranspose2d,
    ComplexConvTranspose2dConfig, ComplexConvTranspose3d, ComplexConvTranspose3dConfig,
};
pub use dropout::{ComplexDropout, ComplexDropoutConfig};
pub use embedding::{ComplexEmbedding, ComplexEmbeddingConfig};
pub use initializer::ComplexInitializer;
pub use linear::{ComplexLinear, ComplexLinearConfig};
pub use loss::{ComplexL1Loss, ComplexL1LossConfig, ComplexMseLoss, ComplexMseLossConfig};
pub use lru::{Lru, LruConfig};
pub use norm::{
    ComplexBatchNorm, ComplexBatchNormConfig, ComplexLayerNorm, ComplexLayerNormConfig,
};
pub use pointwise::{PointwiseConv, PointwiseConvConfig};
pub use pool::{
    ComplexAvgPool1d, ComplexAvgPool1dConfig, ComplexAvgPool2d, ComplexAvgPool2dConfig,
    ComplexAvgPool3d, ComplexAvgPool3dConfig, ComplexMaxPool1d, ComplexMaxPool1dConfig,
    ComplexMaxPool2d, ComplexMaxPool2dConfig, ComplexMaxPool3d, ComplexMaxPool3dConfig,
};
pub use spectral::{SpectralConv1d, SpectralConv1dConfig, SpectralConv2d, SpectralConv2dConfig};
pub use upsample::{ComplexUpsample, ComplexUpsampleConfig, UpsampleMode};

use argand_ops::layout::merged_around;

use crate::{ComplexParam, ComplexTensor};

/// Declares a layer without parameters or settings, and its config.
macro_rules! stateless {
    ($(#[$doc:meta])* $layer:ident, $config:ident) => {
        $(#[$doc])*
        #[derive(burn::module::Module, Debug, Default)]
        #[non_exhaustive]
        pub struct $layer {}

        #[doc = concat!("Makes a [`", stringify!($layer), "`].")]
        #[derive(burn::config::Config, Debug)]
        #[non_exhaustive]
        pub struct $config {}

        impl $config {
            /// Makes the layer.
            pub fn init(&self) -> $layer {
                $layer {}
            }
        }
    };
}
use stateless;

/// The input must have this many features along `axis`.
#[track_caller]
fn check_features(layer: &str, shape: &[usize], axis: usize, features: usize) {
    assert!(
        shape.get(axis) == Some(&features),
        "{layer}: axis {axis} of the input {shape:?} must have the layer's {features} features"
    );
}

/// The shape in which `len` values lie along `axis`.
fn along<const D: usize>(axis: usize, len: usize) -> [usize; D] {
    core::array::from_fn(|own| if own == axis { len } else { 1 })
}

/// Adds the bias along `axis`, if there is one.
fn biased<const D: usize>(
    output: ComplexTensor<D>,
    bias: Option<&ComplexParam<1>>,
    axis: usize,
) -> ComplexTensor<D> {
    match bias {
        Some(bias) => output + bias.val().reshape(along::<D>(axis, bias.dims()[0])),
        None => output,
    }
}

/// Lets `op` work along `axis` as the middle one of three, whose length it may change.
fn along_lines<const D: usize>(
    input: ComplexTensor<D>,
    axis: usize,
    op: impl FnOnce(ComplexTensor<3>) -> ComplexTensor<3>,
) -> ComplexTensor<D> {
    let mut shape = input.dims();
    let output = op(input.reshaped("forward", &merged_around(&shape, axis)));
    shape[axis] = output.dims()[1];
    output.reshaped("forward", &shape)
}
