//! A Fourier neural operator (Li et al., 2021), and its training.

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use burn_argand::nn::{PointwiseConv, PointwiseConvConfig, SpectralConv1d, SpectralConv1dConfig};
use indicatif::ProgressBar;

use super::burgers::Flows;

const WIDTH: usize = 12;
const MODES: usize = 10;
const LAYERS: usize = 3;
const BATCH: usize = 8;
const LEARNING_RATE: f64 = 0.02;

/// Maps the velocity at the start to that at the end, on a grid of any fineness.
#[derive(Module, Debug)]
pub struct Operator {
    lift: PointwiseConv<3>,
    layers: Vec<Layer>,
    project: PointwiseConv<3>,
}

#[derive(Module, Debug)]
struct Layer {
    spectral: SpectralConv1d,
    pointwise: PointwiseConv<3>,
}

impl Operator {
    pub fn new(device: &Device) -> Self {
        let layer = |_| Layer {
            spectral: SpectralConv1dConfig::new(WIDTH, WIDTH, MODES).init(device),
            pointwise: PointwiseConvConfig::new(WIDTH, WIDTH).init(device),
        };
        Self {
            lift: PointwiseConvConfig::new(1, WIDTH).init(device),
            layers: (0..LAYERS).map(layer).collect(),
            project: PointwiseConvConfig::new(WIDTH, 1).init(device),
        }
    }

    /// Keeps the shape `[count, points]`.
    pub fn forward(&self, start: Tensor<2>) -> Tensor<2> {
        let mut x = self.lift.forward(start.unsqueeze_dim::<3>(1));
        for layer in &self.layers {
            x = relu(layer.spectral.forward(x.clone()) + layer.pointwise.forward(x));
        }
        self.project.forward(x).squeeze_dim(1)
    }

    /// The root of the squared errors over that of the squared truth.
    pub fn relative_error(&self, Flows { start, end }: Flows) -> Tensor<2> {
        let energy = |u: Tensor<2>| u.square().sum_dim(1).sum_dim(0);
        (energy(self.forward(start) - end.clone()) / energy(end)).sqrt()
    }

    /// Trains with Adam at a falling rate, on new flows in every step.
    pub fn fit(steps: u64, points: usize, device: &Device, progress: &ProgressBar) -> Self {
        let device = &device.clone().autodiff();
        let (mut model, mut optimizer) = (Self::new(device), AdamConfig::new().init());
        for step in 0..steps {
            let error = model.relative_error(Flows::random(BATCH, points, device));
            let gradients = GradientsParams::from_grads(error.backward(), &model);
            let rate = LEARNING_RATE * (1.0 - step as f64 / steps as f64);
            model = optimizer.step(rate, model, gradients);
            if step % 10 == 0 {
                progress.set_message(format!("error {:.3}", error.into_scalar::<f32>()));
            }
            progress.inc(1);
        }
        model.valid()
    }
}
