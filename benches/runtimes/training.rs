//! Whole steps of training: the loss, its gradients, and Adam.

#[allow(dead_code, reason = "only the example reads files and ranks facts")]
#[path = "../../docs/examples/link_prediction/graph.rs"]
mod graph;
#[allow(dead_code, reason = "only a step is timed")]
#[path = "../../docs/examples/link_prediction/model.rs"]
mod model;

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::{gelu, relu};
use burn::tensor::{Device, Distribution, Tensor};
use burn_argand::ComplexTensor;
use burn_argand::nn::{
    ComplexConv2dConfig, LruConfig, PointwiseConv, PointwiseConvConfig, SpectralConv2d,
    SpectralConv2dConfig,
};
use rand::RngExt;

use super::work::{Call, Setting, Work};
use graph::Triple;
use model::ComplEx;

/// Nothing says how few bytes a step must move.
pub const TRAINING: &[Work] = &[
    Work {
        name: "train_fno_relu",
        bytes: |_| 0,
        prepare: |device, setting| operator(device, setting, relu),
    },
    Work {
        name: "train_fno_gelu",
        bytes: |_| 0,
        prepare: |device, setting| operator(device, setting, gelu),
    },
    Work { name: "train_lru", bytes: |_| 0, prepare: recurrence },
    Work {
        name: "train_conv_3x3",
        bytes: |_| 0,
        prepare: |device, setting| convolution(device, setting, 64, [3, 3], [64, 64]),
    },
    Work {
        name: "train_conv_1024",
        bytes: |_| 0,
        prepare: |device, setting| convolution(device, setting, 4, [1, 1024], [1, 16384]),
    },
    Work { name: "train_link", bytes: |_| 0, prepare: |device, _| link_prediction(device) },
];

fn steps<M: Module + 'static, const D: usize>(
    model: M,
    loss: impl Fn(&M) -> Tensor<D> + 'static,
) -> Call {
    let (mut model, mut optimizer) = (Some(model), AdamConfig::new().with_epsilon(1e-8).init());
    Box::new(move || {
        let before = model.take().expect("each step leaves a model");
        let loss = loss(&before);
        let gradients = GradientsParams::from_grads(loss.backward(), &before);
        model = Some(optimizer.step(1e-3, before, gradients));
        Box::new(loss)
    })
}

/// A GPU's 2^26 elements give the `full` batch.
fn batch(setting: Setting, full: usize) -> usize {
    ((full * setting.elements) >> 26).max(1)
}

fn random<const D: usize>(shape: [usize; D], device: &Device, setting: Setting) -> Tensor<D> {
    Tensor::random(shape, Distribution::Normal(0.0, 1.0), (device, setting.dtype))
}

fn recurrence(device: &Device, setting: Setting) -> Call {
    let device = &device.clone().autodiff();
    let [input, target] =
        [(); 2].map(|()| random([batch(setting, 16), 4096, 256], device, setting));
    let layer =
        LruConfig::new(256, 256).with_r_min(0.9).with_r_max(0.999).init((device, setting.dtype));
    steps(layer, move |layer| (layer.forward(input.clone()) - target.clone()).square().mean())
}

/// The input has a gradient too, as it would inside a model.
fn convolution(
    device: &Device,
    setting: Setting,
    channels: usize,
    kernel: [usize; 2],
    [rows, columns]: [usize; 2],
) -> Call {
    let options = (&device.clone().autodiff(), setting.dtype);
    let input =
        ComplexTensor::<4>::random_normal([batch(setting, 32), channels, rows, columns], options);
    let layer = ComplexConv2dConfig::new([channels; 2], kernel).init(options);
    steps(layer, move |layer| layer.forward(input.clone().require_grad()).abs_square().mean())
}

fn link_prediction(device: &Device) -> Call {
    // The sizes of UMLS, with its relations reversed too.
    let (entities, relations, mut rng) = (135, 92, rand::rng());
    let mut number = |count| rng.random_range(0..count);
    let fact =
        |_| Triple { head: number(entities), relation: number(relations), tail: number(entities) };
    let batch: Vec<Triple> = (0..256).map(fact).collect();
    steps(ComplEx::new(entities, relations, 128, &device.clone().autodiff()), move |model| {
        model.loss(&batch)
    })
}

#[derive(Module, Debug)]
struct Operator {
    lift: PointwiseConv<4>,
    spectral: Vec<SpectralConv2d>,
    local: Vec<PointwiseConv<4>>,
    project: PointwiseConv<4>,
}

fn operator(device: &Device, setting: Setting, activation: fn(Tensor<4>) -> Tensor<4>) -> Call {
    let device = &device.clone().autodiff();
    let [input, target] =
        [3, 1].map(|channels| random([batch(setting, 32), channels, 128, 128], device, setting));
    let pointwise = |from, to| PointwiseConvConfig::new(from, to).init((device, setting.dtype));
    let spectral = SpectralConv2dConfig::new([64, 64], [16, 16]);
    let model = Operator {
        lift: pointwise(3, 64),
        spectral: (0..4).map(|_| spectral.init((device, setting.dtype))).collect(),
        local: (0..4).map(|_| pointwise(64, 64)).collect(),
        project: pointwise(64, 1),
    };
    steps(model, move |model| {
        let mut x = model.lift.forward(input.clone());
        for (spectral, local) in model.spectral.iter().zip(&model.local) {
            x = activation(spectral.forward(x.clone()) + local.forward(x));
        }
        (model.project.forward(x) - target.clone()).square().mean()
    })
}
