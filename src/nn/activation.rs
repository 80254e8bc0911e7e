//! Nonlinearities.

use argand_ops::expr::Op;
use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::{Tensor, TensorCreationOptions};
use burn_core as burn;

use super::{along, check_features, initializer, stateless};
use crate::storage::Storage;
use crate::{ComplexTensor, check};

/// Makes a [`ModRelu`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ModReluConfig {
    /// How many biases there are. One serves every feature.
    pub num_features: usize,
    /// The axis of the features, such as 1 after a convolution.
    #[config(default = "-1")]
    pub dim: isize,
    /// The bias at the start. At zero the layer changes nothing.
    #[config(default = 0.0)]
    pub bias: f64,
}

/// `relu(abs(z) + bias) * sign(z)`, of Arjovsky et al. (2016). It keeps the phase.
#[derive(Module, Debug)]
pub struct ModRelu {
    /// `[num_features]`.
    pub bias: Param<Tensor<1>>,
    #[module(skip)]
    dim: isize,
}

impl ModReluConfig {
    /// Makes the layer.
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ModRelu {
        let bias = ComplexTensor::full([self.num_features], self.bias, options);
        ModRelu { bias: initializer::real(bias), dim: self.dim }
    }
}

impl ModRelu {
    /// Keeps the shape.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        let (axis, [features]) = (check::axis("ModRelu", self.dim, D), self.bias.dims());
        if features != 1 {
            check_features("ModRelu", &input.dims(), axis, features);
        }
        let bias = Storage::real("ModRelu", self.bias.val()).reshape(&along::<D>(axis, features));
        let modulus = input.clone().then(Op::Abs) + bias.into_tensor::<D>();
        input.sign().mul_real(relu(modulus))
    }
}

/// Of real values. NaN stays, and the gradient at zero is zero.
fn relu<const D: usize>(x: ComplexTensor<D>) -> ComplexTensor<D> {
    let is_cut = ComplexTensor::binary("relu", Op::GreaterEqualLexicographic, 0, x.clone());
    x.select_if(is_cut.then(Op::Not), 0)
}

stateless! {
    /// `relu` of each part alone.
    #[doc(alias = "CReLU")]
    SplitRelu, SplitReluConfig
}

impl SplitRelu {
    /// Keeps the shape.
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        ComplexTensor::binary("SplitRelu", Op::Parts, relu(input.clone().re()), relu(input.im()))
    }
}

stateless! {
    /// `z * (1 + cos(angle(z))) / 2`, of Virtue et al. (2017). On real numbers it is `relu`.
    Cardioid, CardioidConfig
}

impl Cardioid {
    /// Keeps the shape.
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        let direction = input.clone().sign();
        input * ((direction.clone() + direction.conj() + 2) * 0.25)
    }
}
