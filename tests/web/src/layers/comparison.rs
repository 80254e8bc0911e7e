//! The `case` that the suite's list of layers is written in, with async reads.

use burn::module::Module;
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::Tensor;
use burn_argand::ComplexTensor;

use super::fixture::{Case, Options, RATE, STEPS};
use crate::site::{EPSILON, Site, values};

pub fn case<M: Module + 'static>(
    tests: &mut super::Tests,
    name: &'static str,
    init: fn(Options) -> M,
    forward: fn(&M, Tensor<1>) -> Tensor<1>,
) {
    tests.push((name, Box::new(move |site| Box::pin(train(site, Case { name, init, forward })))));
}

async fn train<M: Module>(site: &Site, case: Case<M>) {
    let device = site.device.clone().autodiff();
    let options = (&device, site.dtype);
    let (mut layer, mut optimizer) = (case.loaded("start", options), SgdConfig::new().init());
    for _ in 0..STEPS {
        let gradients = GradientsParams::from_grads(case.loss(&layer, options).backward(), &layer);
        layer = optimizer.step(RATE, layer, gradients);
    }
    let output = (case.forward)(&layer.valid(), case.tensor("input", site.options()));
    case.check("inference", &values(ComplexTensor::from_real(output)).await, 64.0 * EPSILON);
}
