//! A long training run neither grows in memory nor goes on compiling.

use burn::module::Module;
use burn::nn::loss::Reduction;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::DType;
use burn_argand::nn::*;
use burn_argand::{Complex, ComplexTensor};
use cubecl::launched::LaunchedKernels;

use crate::Tests;
use crate::devices::Runtime;
use crate::site::{Site, Values};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype != DType::F32 || tests.site.runtime == Runtime::Flex {
        return;
    }
    // Memory and kernels are counted for the whole process, so the test starts one of its own.
    tests.add_alone("layers::steady::memory_and_kernels_stay_flat", train);
}

#[derive(Module, Debug)]
struct Model {
    conv: ComplexConv1d,
    spectral: SpectralConv1d,
    lru: Lru,
}

fn train(site: &Site) {
    let device = &site.device.clone().autodiff();
    let model = Model {
        conv: ComplexConv1dConfig::new(2, 2, 3).init(device),
        spectral: SpectralConv1dConfig::new(2, 2, 3).init(device),
        lru: LruConfig::new(8, 4).with_r_max(0.9).init(device),
    };
    let (input, target) =
        (ComplexTensor::random_normal([2, 2, 10], device), ComplexTensor::zeros([2, 2, 8], device));
    // On wgpu, CubeCL keeps a small buffer for each of the last 512 sets of scalars.
    (0..1000).for_each(|scalar| drop((input.clone().inner() * scalar).eval()));
    let (mut model, mut optimizer) = (Some(model), AdamConfig::new().init());
    let mut run = |steps: core::ops::Range<u32>| {
        let (kernels, mut last) = (LaunchedKernels::new(), None);
        for step in steps.map(f64::from) {
            let now = model.take().unwrap();
            let z = now.conv.forward(input.clone() * Complex::cis(step) + 1.0 / step);
            let output = ComplexTensor::from_real(now.lru.forward(now.spectral.forward(z.abs())));
            let loss = ComplexMseLoss::default().forward(output, target.clone(), Reduction::Mean);
            let gradients = GradientsParams::from_grads(loss.backward(), &now);
            model = Some(optimizer.step(0.1 / (9.0 + step), now, gradients));
            last = Some(loss.inner());
        }
        let loss = last.unwrap().values()[0].re;
        device.sync().unwrap();
        (kernels.finish(), device.memory_pool_usage().unwrap(), loss)
    };
    let steps = if site.has_gpu() { 10_000 } else { 60 };
    let ((first, early, before), (rest, late, after)) = (run(1..21), run(21..steps + 1));
    println!(
        "after 20 steps {} kernels and {early:?}; after {steps}, {} and {late:?}",
        first.len(),
        first.union(&rest).count()
    );
    // Whether an op may write over its input depends on how far the device is, so a kernel can come
    // in its other form at any time. One for each scalar would be at least 40.
    assert!(after < before && !rest.is_empty() && rest.difference(&first).count() < 16);
    assert!(late.number_allocs <= early.number_allocs);
    // The scalars of Burn's fused kernels are larger than those that filled that cache, up to 2 KiB.
    let is_refilling = cfg!(feature = "fusion") && site.runtime == Runtime::Wgpu;
    assert!(
        late.bytes_reserved <= early.bytes_reserved + if is_refilling { 512 * 2048 } else { 0 }
    );
}
