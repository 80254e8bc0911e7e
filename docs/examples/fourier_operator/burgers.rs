//! Burgers' equation, `du/dt + u du/dx = VISCOSITY d2u/dx2`, for `x` from 0 to 1 and periodic.

use core::f64::consts::TAU;

use burn::tensor::{Device, Tensor, TensorData};
use burn_argand::{Complex, ComplexTensor, FftTensorExt};

pub const VISCOSITY: f64 = 0.025;
pub const TIME: f64 = 0.25;

/// Velocities `[count, points]`, at the start and after [`TIME`].
#[derive(Clone)]
pub struct Flows {
    pub start: Tensor<2>,
    pub end: Tensor<2>,
}

impl Flows {
    /// Each starts as a sum of four waves with random amplitudes and phases.
    pub fn random(count: usize, points: usize, device: &Device) -> Self {
        let sizes = [0.0, 0.3, 0.12, 0.05, 0.03].map(|size| size * points as f64);
        let bins = ComplexTensor::random_normal([count, 5], device)
            * Tensor::<2>::from_data([sizes], device);
        Self::solve(bins.irfft(1, points))
    }

    /// Solves it exactly, for velocities with a mean of zero. By Cole and Hopf's transformation,
    /// `u = -2 VISCOSITY d(log(heat))/dx`, and `heat` obeys the heat equation.
    pub fn solve(start: Tensor<2>) -> Self {
        let ([_, points], device) = (start.dims(), start.device());
        let for_each_bin = |value: fn(f64) -> f64| {
            let values = (0..=points / 2).map(|bin| value(TAU * bin as f64)).collect();
            Tensor::<2>::from_data(TensorData::new(values, [1, points / 2 + 1]), &device)
        };
        let i = Complex::new(0.0, 1.0);
        let exponent = for_each_bin(|k| if k == 0.0 { 0.0 } else { 0.5 / VISCOSITY / k });
        let heat = (start.clone().rfft(1) * exponent * i).irfft(1, points).exp();
        let later = heat.rfft(1) * for_each_bin(|k| (-VISCOSITY * k * k * TIME).exp());
        let slope = later.clone() * for_each_bin(|k| -2.0 * VISCOSITY * k) * i;
        Self { start, end: slope.irfft(1, points) / later.irfft(1, points) }
    }
}
