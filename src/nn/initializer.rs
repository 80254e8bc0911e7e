//! The first values of complex weights.

use burn::config::Config;
use burn::module::Param;
use burn::tensor::{Distribution, Tensor, TensorCreationOptions};
use burn_core as burn;

use crate::{ComplexParam, ComplexTensor};

/// How complex weights start.
///
/// The random ones are circular normal, with a Rayleigh modulus and a uniform phase, as in Trabelsi et
/// al. (2018). Their variance is the mean of `|w|^2`, half of it in each part.
#[derive(Config, Debug, PartialEq)]
#[non_exhaustive]
pub enum ComplexInitializer {
    /// Zero.
    Zeros,
    /// A variance of `std^2`.
    Normal {
        /// The root of the variance.
        std: f64,
    },
    /// A variance of `2 / (fan_in + fan_out)`.
    Glorot,
    /// A variance of `2 / fan_in`.
    He,
}

impl ComplexInitializer {
    /// A parameter of this shape. An output sums `fan_in` inputs, and an input reaches `fan_out` outputs.
    #[track_caller]
    pub fn init<const D: usize>(
        &self,
        shape: [usize; D],
        fan_in: usize,
        fan_out: usize,
        options: impl Into<TensorCreationOptions>,
    ) -> ComplexParam<D> {
        let variance = match *self {
            Self::Zeros => return ComplexParam::from_tensor(ComplexTensor::zeros(shape, options)),
            Self::Normal { std } => {
                assert!(
                    std.is_finite() && std >= 0.0,
                    "ComplexInitializer: the deviation {std} must be finite and not negative"
                );
                std * std
            }
            Self::Glorot => 2.0 / (fan_in + fan_out).max(1) as f64,
            Self::He => 2.0 / fan_in.max(1) as f64,
        };
        let parts = Distribution::Normal(0.0, (variance / 2.0).sqrt());
        ComplexParam::from_tensor(ComplexTensor::random(shape, parts, options))
    }
}

/// A bias of zeros, if one is `wanted`.
#[track_caller]
pub(super) fn bias(
    wanted: bool,
    len: usize,
    options: TensorCreationOptions,
) -> Option<ComplexParam<1>> {
    if wanted { Some(ComplexInitializer::Zeros.init([len], 1, 1, options)) } else { None }
}

/// A real parameter that starts at the real parts of `values`.
pub(super) fn real<const D: usize>(values: ComplexTensor<D>) -> Param<Tensor<D>> {
    Param::from_tensor(values.real())
}
