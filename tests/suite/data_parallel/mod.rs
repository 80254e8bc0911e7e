//! Burn's multi-device training, of a module with complex parameters. Burn's `train` feature comes
//! with this crate's `remote` in the tests, so that a run without it builds sooner.

mod quiet;

use burn::data::dataloader::DataLoaderBuilder;
use burn::data::dataloader::batcher::Batcher;
use burn::data::dataset::InMemDataset;
use burn::module::Module;
use burn::optim::SgdConfig;
use burn::tensor::{DType, Device};
use burn::train::{
    ExecutionStrategy, InferenceStep, Learner, MultiDeviceOptim, SupervisedTraining, TrainOutput,
    TrainStep, TrainingStrategy,
};
use burn_argand::{ComplexData, ComplexParam, ComplexTensor};
use num_complex::Complex64;

use crate::devices::Runtime;
use crate::remote::Server;
use crate::site::{Site, Values, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, devices_share_a_batch);
    }
}

const SAMPLES: usize = 12;
const STEPS: usize = 4;
const RATE: f64 = 1.0 / 64.0;

/// Two inputs and a target.
type Sample = [Complex64; 3];

/// Fits `(x . weight) * gain`, in which each parameter's gradient depends on the other.
#[derive(Module, Debug)]
struct Model {
    weight: ComplexParam<2>,
    gain: ComplexParam<2>,
}

impl TrainStep for Model {
    type Input = ComplexTensor<2>;
    type Output = ();

    fn step(&self, batch: ComplexTensor<2>) -> TrainOutput<()> {
        let guess = batch.clone().narrow(1, 0, 2).matmul(self.weight.val()) * self.gain.val();
        let loss = (guess - batch.narrow(1, 2, 1)).abs_square().sum_dim(0);
        TrainOutput::new(self, loss.backward(), ())
    }
}

impl InferenceStep for Model {
    type Input = ComplexTensor<2>;
    type Output = ();

    fn step(&self, _: ComplexTensor<2>) {}
}

struct Rows;

impl Batcher<Sample, ComplexTensor<2>> for Rows {
    fn batch(&self, samples: Vec<Sample>, device: &Device) -> ComplexTensor<2> {
        ComplexTensor::from_data(ComplexData::new(samples.concat(), [samples.len(), 3]), device)
    }
}

/// The two weights and the gain.
const START: [Complex64; 3] = [c(0.5, -0.25), c(0.0, 1.0), c(1.0, 0.5)];

/// An epoch is one step, whose gradient is the sum of those of this many `batches`.
fn trained(
    site: &Site,
    samples: &[Sample],
    strategy: ExecutionStrategy,
    batches: usize,
) -> Vec<Complex64> {
    let param = |values: &[_]| {
        ComplexParam::from_tensor(site.complex(values, [values.len(), 1]).autodiff())
    };
    let model = Model { weight: param(&START[..2]), gain: param(&START[2..]) };
    let loader = |samples: &[Sample]| {
        let builder = DataLoaderBuilder::new(Rows).batch_size(SAMPLES / batches);
        builder.build(InMemDataset::new(samples.to_vec()))
    };
    let folder = tempfile::tempdir().unwrap();
    let result = SupervisedTraining::new(folder.path(), loader(samples), loader(&[]))
        .with_training_strategy(TrainingStrategy::Default(strategy))
        .with_application_logger(None)
        .renderer(Box::new(quiet::Quiet))
        .grads_accumulation(batches)
        .num_epochs(STEPS)
        .launch(Learner::new(model, SgdConfig::new().init(), RATE));
    assert!(result.error.is_none(), "{:?}", result.error);
    [result.model.weight.val().values(), result.model.gain.val().values()].concat()
}

/// The same descent on the host, with the gradients written out.
fn descended(samples: &[Sample]) -> [Complex64; 3] {
    (0..STEPS).fold(START, |[a, b, gain], _| {
        samples.iter().fold([a, b, gain], |next, &[x, y, target]| {
            let (sum, slopes) = (x * a + y * b, [x * gain, y * gain, x * a + y * b]);
            let error = sum * gain - target;
            core::array::from_fn(|at| next[at] - 2.0 * RATE * error * slopes[at].conj())
        })
    })
}

fn devices_share_a_batch(site: &Site) {
    let values = site.uniform(1, 3 * SAMPLES, 1.0);
    let (samples, _) = values.as_chunks();
    let expected = descended(samples);
    let own = || site.device.clone();
    let alone = trained(site, samples, ExecutionStrategy::single(own()), 1);
    assert_near(&alone, &expected, 1e-6, "one device");

    let server = Server::of(&site.device);
    let mut teams =
        vec![vec![own(), own()], vec![server.connect(), server.connect(), server.connect()]];
    teams.extend(Runtime::Flex.open().map(|flex| vec![own(), flex]));
    for devices in teams {
        for optimizer in [MultiDeviceOptim::OptimMainDevice, MultiDeviceOptim::OptimSharded] {
            let strategy = ExecutionStrategy::multi(devices.clone(), optimizer);
            let shared = trained(site, samples, strategy, 2 * devices.len());
            assert_near(&shared, &alone, 1e-6, &format!("{optimizer:?} on {devices:?}"));
        }
    }
}
