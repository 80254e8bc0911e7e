//! The suite's cases of small tensors and of elementwise ops, against PyTorch's and mpmath's values.

#[path = "../../suite/tensors/cases.rs"]
mod cases;
#[path = "../../suite/map/extremes/cases.rs"]
mod extremes;
#[path = "../../suite/map/registry.rs"]
mod registry;

use burn::tensor::{Tensor, TensorData};
use burn_argand::ComplexTensor;
use wasm_bindgen_test::console_log;

use self::registry::{Op, Output};
use crate::site::{EPSILON, Site, assert_each, values};
use crate::{on_each_device, reference};

on_each_device!(tensors, transforms, elementwise_ops, functions, extreme_inputs);

async fn tensors(site: &Site) {
    // `mask_select` blocks, and one axis of an op is enough.
    let is_wanted =
        |case: &cases::Instance| !case.is_fourier && case.name != "mask_select" && case.dim != 1;
    check_cases(site, cases::all().filter(is_wanted)).await;
}

async fn transforms(site: &Site) {
    check_cases(site, cases::all().filter(|case| case.is_fourier)).await;
}

async fn check_cases(site: &Site, all: impl Iterator<Item = cases::Instance>) {
    for case in all {
        console_log!("{}", case.key);
        for (found, expected) in case.run(|values| site.vector(values)) {
            case.assert_near(&values(found).await, &expected, EPSILON);
        }
    }
}

async fn elementwise_ops(site: &Site) {
    for op in registry::ops() {
        check_op(site, &op).await;
    }
}

async fn functions(site: &Site) {
    for op in registry::functions() {
        check_op(site, &op).await;
    }
}

/// These fail if the browser's compiler reorders the arithmetic.
async fn extreme_inputs(site: &Site) {
    let number = |x: f64| Tensor::<1>::from_data([x], site.options());
    let halved = number(site.smallest_normal()) * number(0.5);
    let flushes = halved.into_scalar_async::<f64>().await.unwrap() == 0.0;
    for case in extremes::ALL {
        console_log!("{}", case.0);
        let (found, check) = extremes::run(site, case, flushes);
        check(&values(found).await);
    }
}

/// Every left operand of the reference against every right one.
async fn check_op(site: &Site, op: &Op) {
    console_log!("{}", op.name);
    let operand = |(side, &parts): (usize, &usize)| {
        let inputs = reference::inputs(["left", "right"][side]);
        let numbers = inputs.iter().flat_map(|z| [z.re, z.im].into_iter().take(parts)).collect();
        let shape = [[1, inputs.len(), parts], [1, 1, inputs.len() * parts]][side];
        Tensor::<3>::from_data(TensorData::new::<f64, _>(numbers, shape), site.options())
    };
    let stored: Vec<_> = op.parts.iter().enumerate().map(operand).collect();
    let found = match (op.apply)(&stored) {
        Output::Complex(z) => z,
        Output::Real(x) => ComplexTensor::from_real(x),
        Output::Bool(b) => ComplexTensor::from_real(b.float()),
    };
    let expected: Vec<_> = reference::results(&op.name).iter().map(|row| row[0]).collect();
    assert_each(&values(found).await, &expected, |at, z| {
        (z - expected[at]).norm() <= registry::VALUE_ERROR * EPSILON * expected[at].norm()
    });
}
