//! Complex parameters in Burn's modules and optimizers.

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams, SgdConfig};
use burn::tensor::{DType, Tensor};
use burn_argand::{ComplexParam, ComplexTensor};

use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, a_step_of_descent);
    if tests.site.dtype == DType::F32 {
        add!(tests, adam_finds_the_minimum, records_hold_the_parameter);
    }
}

#[derive(Module, Debug)]
struct Fit {
    weight: ComplexParam<1>,
    target: ComplexTensor<1>,
}

impl Fit {
    fn new(site: &Site) -> Self {
        Self {
            weight: ComplexParam::from_tensor(site.vector(&[c(1.0, 1.0), c(0.0, 0.0)]).autodiff()),
            target: site.vector(&[c(3.0, -1.0), c(0.0, 2.0)]).autodiff(),
        }
    }

    fn loss(&self) -> Tensor<1> {
        let error = self.weight.val() - self.target.clone();
        (error.clone() * error.conj()).real().sum_dim(0)
    }

    fn gradients(&self) -> GradientsParams {
        GradientsParams::from_grads(self.loss().backward(), self)
    }
}

/// The gradient is twice the error, so a rate of a quarter goes half way.
fn a_step_of_descent(site: &Site) {
    let model = Fit::new(site);
    assert_eq!(model.num_params(), 4);
    let gradients = model.gradients();
    let model = SgdConfig::new().init().step(0.25, model, gradients);
    assert_equal(&model.weight.val().values(), &[c(2.0, 0.0), c(0.0, 1.0)]);
    assert_equal(&model.target.clone().values(), &[c(3.0, -1.0), c(0.0, 2.0)]);

    let frozen = model.valid();
    assert!(!frozen.weight.val().is_autodiff() && !frozen.target.is_autodiff());
    assert_equal(&frozen.loss().values(), &[c(3.0, 0.0)]);
}

fn adam_finds_the_minimum(site: &Site) {
    let (mut model, mut optimizer) = (Fit::new(site), AdamConfig::new().init());
    for _ in 0..100 {
        let gradients = model.gradients();
        model = optimizer.step(0.2, model, gradients);
    }
    assert!(model.loss().into_scalar::<f32>() < 1e-2);
}

fn records_hold_the_parameter(site: &Site) {
    let values = [c(5.0, 6.0), c(-7.0, 8.0)];
    let saved = Fit {
        weight: ComplexParam::from_tensor(site.vector(&values).autodiff()),
        ..Fit::new(site)
    };
    let loaded = Fit::new(site).load_record(saved.into_record());
    assert_equal(&loaded.weight.val().values(), &values);
}
