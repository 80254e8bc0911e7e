//! The dense layer.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::TensorCreationOptions;
use burn_core as burn;

use super::initializer::{self, ComplexInitializer};
use super::{biased, check_features};
use crate::{ComplexParam, ComplexTensor, EinsumOperand, TensorOperand};

/// Makes a [`ComplexLinear`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexLinearConfig {
    /// The features of the input.
    pub d_input: usize,
    /// The features of the output.
    pub d_output: usize,
    /// Whether there is a bias, which starts at zero.
    #[config(default = true)]
    pub bias: bool,
    /// How the weight starts.
    #[config(default = "ComplexInitializer::Glorot")]
    pub initializer: ComplexInitializer,
}

/// `input * weight^T + bias`, with nothing conjugated.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct ComplexLinear {
    /// `[d_output, d_input]`, as in PyTorch and not as in Burn.
    pub weight: ComplexParam<2>,
    /// `[d_output]`.
    pub bias: Option<ComplexParam<1>>,
}

impl ComplexLinearConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexLinear {
        let (options, inputs, outputs) = (options.into(), self.d_input, self.d_output);
        ComplexLinear {
            weight: self.initializer.init([outputs, inputs], inputs, outputs, options.clone()),
            bias: initializer::bias(self.bias, outputs, options),
        }
    }
}

impl ComplexLinear {
    /// From `[.., d_input]`, which may be real, to `[.., d_output]`.
    #[track_caller]
    pub fn forward<const D: usize>(
        &self,
        input: impl TensorOperand<D> + Into<EinsumOperand>,
    ) -> ComplexTensor<D> {
        check_features("ComplexLinear", &input.lengths(), D - 1, self.weight.dims()[1]);
        let output =
            ComplexTensor::einsum("...i,oi->...o", [input.into(), self.weight.val().into()]);
        biased(output, self.bias.as_ref(), D - 1)
    }
}
