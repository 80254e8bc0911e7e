//! Pending expressions: fusing them, or writing over an input, must not show in any result.

use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::map::properties::small_integers;
use crate::site::{INF, NAN, Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

type Z = ComplexTensor<1>;

pub fn add(tests: &mut Tests) {
    add!(tests, inputs_that_are_held_are_not_overwritten, many_inputs_and_their_gradients);
    if !tests.site.is_half() {
        add!(tests, fusing_changes_no_bit);
    }
    if tests.site.dtype == burn::tensor::DType::F32 {
        add!(
            tests,
            long_chains_are_cut,
            length_changes_no_bit,
            shared_nodes_are_computed_once,
            repeated_and_constant_inputs,
            the_parts_run_backward_apart
        );
    }
}

fn fusing_changes_no_bit(site: &Site) {
    let rare = [c(INF, 1.0), c(NAN, 0.0), c(-0.0, 0.0), c(1e30, -1e30), c(1e-30, 3e9)];
    let [a, b, d] = [1, 2, 3].map(|seed| {
        let mut values = site.uniform(seed, 1000, 3.0);
        values[100 * seed as usize..][..rare.len()].copy_from_slice(&rare);
        site.vector(&values)
    });
    let results = |step: fn(Z) -> Z| {
        let (a, b, d) = (|| a.clone(), || b.clone(), || d.clone());
        [
            step(step(step(a() * step(b().conj())) + d()).exp()).abs().values(),
            (step(a() * b()) - step(b() * a())).values(),
            (step(step(a() + 1e8) - 1e8) / step(step(b() * 1e-20) * 1e20)).values(),
            step(step(a().sign()) * 0.1 + step(d() * 0.0)).angle().values(),
        ]
    };
    for (fused, stepwise) in results(|z| z).iter().zip(results(Z::eval)) {
        assert_identical(fused, &stepwise);
    }
}

/// The CPU runtime has a scalar kernel for short tensors, a vectorised one for longer ones, and shares the
/// longest among its cores.
fn length_changes_no_bit(site: &Site) {
    let mut values = site.uniform(1, 1000, 3.0);
    values[500..503].copy_from_slice(&[c(INF, 1.0), c(NAN, 0.0), c(1e30, -1e-30)]);
    let results = |times: usize| {
        let z = site.vector(&values.repeat(times));
        ((z.clone() * z.clone().conj().sqrt()).exp() / z).values()
    };
    let short = results(1);
    for times in [10, 300] {
        assert_identical(&results(times), &short.repeat(times));
    }
}

fn inputs_that_are_held_are_not_overwritten(site: &Site) {
    let values = small_integers(1, 600);
    let map = |op: fn(&Complex64) -> Complex64| values.iter().map(op).collect::<Vec<_>>();

    let held = site.vector(&values);
    let storage = held.clone().into_interleaved();
    assert_equal(&(held.clone() * 2).values(), &map(|z| z * 2.0));
    assert_equal(&(held * 2).values(), &map(|z| z * 2.0));
    assert_equal(&Z::from_interleaved(storage).values(), &values);

    // Nothing else holds these, so they are written over, on the rare path too.
    let mut alone = site.vector(&values);
    alone *= alone.clone();
    assert_equal(&alone.values(), &map(|z| z * z));
    let quotients =
        site.vector(&[c(4.0, 2.0), c(1.0, 1.0)]) / site.vector(&[c(2.0, 0.0), c(INF, 0.0)]);
    assert_equal(&quotients.values(), &[c(2.0, 1.0), c(0.0, 0.0)]);
}

/// More tensors than any device binds to one kernel.
fn many_inputs_and_their_gradients(site: &Site) {
    let leaves: [Z; 20] =
        core::array::from_fn(|k| site.vector(&[c(k as f64, 1.0); 2]).autodiff().require_grad());
    let sum = leaves.iter().cloned().reduce(|sum, leaf| leaf - sum).unwrap();
    assert_equal(&sum.clone().values(), &[c(10.0, 0.0); 2]);
    let found = gradients(sum, site.vector(&[c(1.0, 2.0); 2]), leaves.each_ref());
    for (k, found) in found.iter().enumerate() {
        assert_equal(found, &[if k % 2 == 1 { c(1.0, 2.0) } else { c(-1.0, -2.0) }; 2]);
    }
}

fn long_chains_are_cut(site: &Site) {
    let mut z = site.vector(&[c(0.0, 1.0); 4]);
    for _ in 0..5000 {
        z += 1;
    }
    assert_equal(&z.values(), &[c(5000.0, 1.0); 4]);
}

/// Written out as a tree, this has 2^100 leaves.
fn shared_nodes_are_computed_once(site: &Site) {
    let doubled = (0..100).fold(site.vector(&[c(1.0, -1.0)]), |z, _| z.clone() + z);
    assert_equal(&doubled.values(), &[c(1.0, -1.0) * 2f64.powi(100)]);
}

fn repeated_and_constant_inputs(site: &Site) {
    let plain = site.device.clone().autodiff();
    for device in [plain.clone(), plain.gradient_checkpointing()] {
        let site = Site { device, ..site.clone() };
        let (z, constant) =
            (site.vector(&[c(1.0, 2.0)]).require_grad(), site.vector(&[c(0.0, 1.0)]));
        let square = z.clone() * z.clone();
        let (re, im) = (square.clone() * constant.clone() + square).into_parts();
        let grads = (re + im * 2.0).backward();
        // The loss has the gradient 1 + 2i at (1 + i) z^2.
        let expected = c(1.0, 2.0) * (c(2.0, 2.0) * c(1.0, 2.0)).conj();
        assert_equal(&z.grad(&grads).unwrap().values(), &[expected]);
        assert!(constant.grad(&grads).is_none());
    }
}

/// Burn frees the steps that `backward` has run, so the two outputs of one kernel must share none.
fn the_parts_run_backward_apart(site: &Site) {
    let z = site.vector(&[c(1.0, 2.0)]).autodiff().require_grad();
    let (re, im) = z.clone().square().into_parts();
    assert_equal(&z.grad(&re.backward()).unwrap().values(), &[c(2.0, -4.0)]);
    assert_equal(&z.grad(&im.backward()).unwrap().values(), &[c(4.0, 2.0)]);
}
