//! How a layer is compared with PyTorch's on the same weights.

use std::collections::BTreeMap;

use burn::module::{Module, ModuleVisitor, Param};
use burn::optim::{AdamConfig, GradientsParams, SgdConfig};
use burn::tensor::{DType, Device, Gradients, Tensor};
use num_complex::Complex64;

use super::fixture::{Case, Options, RATE, STEPS};
use crate::Tests;
use crate::site::{Site, Values};

pub fn case<M: Module + 'static>(
    tests: &mut Tests,
    name: &'static str,
    init: fn(Options) -> M,
    forward: fn(&M, Tensor<1>) -> Tensor<1>,
) {
    let (case, repeats) = (Case { name, init, forward }, tests.site.dtype != DType::F32);
    tests.add_thorough(repeats, &format!("layers::pytorch::{name}"), move |site| {
        let device = site.device.clone().autodiff();
        case.check_gradients(site, &device);
        case.check_gradients(site, &device.clone().gradient_checkpointing());
        // A step is below the resolution of half precision.
        if !site.is_half() {
            case.check_training(site, &device);
        }
    });
}

impl<M: Module> Case<M> {
    fn check_gradients(&self, site: &Site, device: &Device) {
        let (options, bound) =
            ((device, site.dtype), if site.is_half() { 4.0 } else { 32.0 } * site.epsilon());
        let (layer, input) =
            (self.loaded("start", options), self.tensor("input", options).require_grad());
        let output = (self.forward)(&layer, input.clone());
        let gradients = (output.clone() * self.tensor("seed", options)).backward();
        self.check("output", &output.values(), bound);
        if self.name != "embedding" {
            self.check("input_gradient", &input.grad(&gradients).unwrap().values(), bound);
        }
        let found = by_name(&layer, Some(&gradients));
        assert_eq!(
            found.len(),
            by_name(&layer, None).keys().filter(|name| !name.contains("running")).count()
        );
        found
            .iter()
            .for_each(|(name, values)| self.check(&format!("gradient.{name}"), values, bound));
    }

    fn check_training(&self, site: &Site, device: &Device) {
        let (options, bound) = ((device, site.dtype), 64.0 * site.epsilon());
        // Burn's Adam computes its factors in `f32`, and `1 - beta_2` is then off by 1.3e-5.
        let optimizers = [
            ("adam", AdamConfig::new().with_epsilon(1e-8).init(), 1e-5),
            ("sgd", SgdConfig::new().init(), bound),
        ];
        let mut layer = (self.init)(options);
        for (state, mut optimizer, bound) in optimizers {
            layer = self.loaded("start", options);
            for _ in 0..STEPS {
                let loss = self.loss(&layer, options);
                let gradients = GradientsParams::from_grads(loss.backward(), &layer);
                layer = optimizer.step(RATE, layer, gradients);
            }
            by_name(&layer, None)
                .iter()
                .for_each(|(name, values)| self.check(&format!("{state}.{name}"), values, bound));
        }
        for layer in [layer.valid(), self.loaded("sgd", site.options())] {
            let output = (self.forward)(&layer, self.tensor("input", site.options()));
            assert!(!output.device().is_autodiff());
            self.check("inference", &output.values(), bound);
        }
    }
}

/// The stored numbers of each parameter, or of its gradient if it has one, under PyTorch's name.
fn by_name(layer: &impl Module, gradients: Option<&Gradients>) -> BTreeMap<String, Vec<Complex64>> {
    struct Visitor<'a>(Vec<String>, Option<&'a Gradients>, BTreeMap<String, Vec<Complex64>>);
    impl ModuleVisitor for Visitor<'_> {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.0.push(name.into());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.0.pop();
        }

        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            let tensor = self.1.map_or(Some(param.val()), |gradients| param.val().grad(gradients));
            self.2.extend(tensor.map(|tensor| (self.0[0].clone(), tensor.values())));
        }
    }
    let mut visitor = Visitor(Vec::new(), gradients, BTreeMap::new());
    layer.visit(&mut visitor);
    visitor.2
}
