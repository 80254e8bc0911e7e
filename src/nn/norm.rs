//! Layer norm and batch norm, which whiten the two parts together.

use core::f64::consts::FRAC_1_SQRT_2;

use argand_backends::wide;
use burn::config::Config;
use burn::module::{Flag, Module, Param};
use burn::tensor::{Tensor, TensorCreationOptions};
use burn_core as burn;

use super::running::RunningMoment;
use super::whitening::{RealMatrices, Whitening};
use super::{ComplexInitializer, along, check_features};
use crate::{ComplexParam, ComplexTensor};

/// Makes a [`ComplexLayerNorm`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexLayerNormConfig {
    /// The length of the last axis.
    pub d_model: usize,
    /// Added to the variance of each part.
    #[config(default = 1e-5)]
    pub epsilon: f64,
}

/// `weight * (V + epsilon)^(-1/2) * (z - mean) + bias`, with `z` as the vector of its two parts.
///
/// The mean and the 2x2 covariance `V` are taken along the last axis. The weight starts as the identity
/// over `sqrt(2)`, so that `|z|^2` has a mean of one. Half precision is computed in `f32`.
#[derive(Module, Debug)]
pub struct ComplexLayerNorm {
    /// A real matrix for each feature: `[d_model, 2, 2]`.
    pub weight: Param<Tensor<3>>,
    /// `[d_model]`.
    pub bias: ComplexParam<1>,
    epsilon: f64,
}

impl ComplexLayerNormConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexLayerNorm {
        let (weight, bias) = affine("ComplexLayerNorm", self.d_model, self.epsilon, options.into());
        ComplexLayerNorm { weight, bias, epsilon: self.epsilon }
    }
}

impl ComplexLayerNorm {
    /// Keeps the shape `[.., d_model]`.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        let dtype = input.dtype();
        let (input, weight, bias) =
            widened("ComplexLayerNorm", input, (&self.weight, &self.bias), D - 1);
        let (whitener, values) = Whitening::of_batch(input, &[D - 1], self.epsilon).into_factors();
        (weight.times(whitener.times(values)) + bias).cast(dtype)
    }
}

/// Makes a [`ComplexBatchNorm`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexBatchNormConfig {
    /// The channels.
    pub num_features: usize,
    /// Added to the variance of each part.
    #[config(default = 1e-5)]
    pub epsilon: f64,
    /// The share of a batch in the running moments.
    #[config(default = 0.1)]
    pub momentum: f64,
}

/// [`ComplexLayerNorm`] for each channel, with the moments taken over all other axes.
///
/// Training uses the batch's moments, and inference the running ones: `running_mean`, complex
/// `[num_features]`, and `running_var`, real `[num_features, 2, 2]`. As in PyTorch, that covariance is
/// unbiased. They start at zero and at half the identity. The updates of workers that share the layer
/// are averaged, and an empty batch makes none.
#[derive(Module, Debug)]
pub struct ComplexBatchNorm {
    /// A real matrix for each channel: `[num_features, 2, 2]`.
    pub weight: Param<Tensor<3>>,
    /// `[num_features]`.
    pub bias: ComplexParam<1>,
    running_mean: ComplexRunningState,
    running_var: RunningMoment<3>,
    training: Param<Flag>,
    epsilon: f64,
    momentum: f64,
}

/// Stored as a [`ComplexParam`] is. `io` knows both by their names.
#[derive(Module, Debug)]
struct ComplexRunningState {
    interleaved: RunningMoment<1>,
}

impl ComplexBatchNormConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexBatchNorm {
        let (layer, options) = ("ComplexBatchNorm", options.into());
        let &Self { num_features, epsilon, momentum } = self;
        assert!(
            (0.0..=1.0).contains(&momentum),
            "{layer}: the momentum {momentum} is not from 0 to 1"
        );
        let (weight, bias) = affine(layer, num_features, epsilon, options.clone());
        let precision = (&options.device, wide(weight.dtype()));
        let interleaved =
            RunningMoment::new(ComplexTensor::zeros([num_features], precision).into_interleaved());
        ComplexBatchNorm {
            weight,
            bias,
            running_mean: ComplexRunningState { interleaved },
            running_var: RunningMoment::new(identities(num_features, 0.5, precision.into())),
            training: Param::from_bool(true),
            epsilon,
            momentum,
        }
    }
}

impl ComplexBatchNorm {
    /// Keeps the shape `[batch, num_features, ..]`.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        let (layer, dtype, dims) = ("ComplexBatchNorm", input.dtype(), input.dims());
        let (input, weight, bias) = widened(layer, input, (&self.weight, &self.bias), 1);
        let axes: Vec<usize> = (0..D).filter(|&axis| axis != 1).collect();
        let count = axes.iter().map(|&axis| dims[axis] as f64).product::<f64>();
        let whitening = if input.is_autodiff() && self.training.is_enabled() && count > 0.0 {
            assert!(
                count > 1.0,
                "{layer}: training needs more than one value for each channel of {dims:?}"
            );
            let mean = input.clone().without_autodiff().mean_dims(&axes).reshape([-1]);
            let whitening = Whitening::of_batch(input, &axes, self.epsilon);
            let covariance = ComplexTensor::from_interleaved(whitening.covariance().into_tensor());
            self.running_mean.interleaved.update(mean, self.momentum);
            self.running_var.update(covariance * (count / (count - 1.0)), self.momentum);
            whitening
        } else {
            let (device, shape) = (input.device(), along::<D>(1, dims[1]));
            let mean = ComplexTensor::from_interleaved(self.running_mean.interleaved.value());
            let rows = ComplexTensor::<2>::view_as_complex(self.running_var.value());
            let mean = mean.to_device(&device).cast(input.dtype()).reshape(shape);
            let covariance =
                RealMatrices::from_rows(rows.to_device(&device).cast(input.dtype()), shape);
            Whitening::of_moments(input, mean, covariance, self.epsilon)
        };
        let (whitener, values) = whitening.into_factors();
        (weight.after(whitener).times(values) + bias).cast(dtype)
    }
}

type Affine = (Param<Tensor<3>>, ComplexParam<1>);

#[track_caller]
fn affine(layer: &str, features: usize, epsilon: f64, options: TensorCreationOptions) -> Affine {
    assert!(features > 0, "{layer}: there must be at least one feature");
    assert!(
        epsilon > 0.0 && epsilon.is_finite(),
        "{layer}: epsilon must be finite and above zero, not {epsilon}"
    );
    let bias = ComplexInitializer::Zeros.init([features], 1, 1, options.clone());
    (Param::from_tensor(identities(features, FRAC_1_SQRT_2, options)), bias)
}

fn identities(count: usize, factor: f64, options: TensorCreationOptions) -> Tensor<3> {
    let entries = [factor, 0.0, 0.0, factor].repeat(count);
    Tensor::from_data(burn::tensor::TensorData::new(entries, [count, 2, 2]), options)
}

/// The input and the parameters, which lie along `axis`, in the precision that they are computed in.
#[track_caller]
fn widened<const D: usize>(
    layer: &str,
    input: ComplexTensor<D>,
    (weight, bias): (&Param<Tensor<3>>, &ComplexParam<1>),
    axis: usize,
) -> (ComplexTensor<D>, RealMatrices<D>, ComplexTensor<D>) {
    let (bias, [features]) = (bias.val(), bias.dims());
    check_features(layer, &input.dims(), axis, features);
    input.pending.placement().joined(layer, bias.pending.placement());
    let (precision, shape) = (wide(input.dtype()), along::<D>(axis, features));
    (
        input.cast(precision),
        RealMatrices::from_rows(
            ComplexTensor::view_as_complex(weight.val()).cast(precision),
            shape,
        ),
        bias.cast(precision).reshape(shape),
    )
}
