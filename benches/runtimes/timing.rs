//! Wall-clock timing. benches/pytorch.py times in the same way.

use std::time::{Duration, Instant};

use burn::tensor::Device;

/// Waiting for a GPU costs a fair part of a short kernel, so several calls share one wait.
pub const CALLS_PER_SYNC: usize = 10;

/// The median time of a call in milliseconds, after one batch of calls to warm up. Samples are taken
/// for the `budget`, and at least three.
pub fn median_ms(budget: Duration, mut call: impl FnMut(), sync: impl Fn()) -> f64 {
    let mut sample = || {
        let start = Instant::now();
        (0..CALLS_PER_SYNC).for_each(|_| call());
        sync();
        start.elapsed().as_secs_f64() * 1e3 / CALLS_PER_SYNC as f64
    };
    sample();
    let start = Instant::now();
    let mut samples = Vec::new();
    while samples.len() < 3 || start.elapsed() < budget {
        samples.push(sample());
    }
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Times a call that launches on `device` and returns its result: the first, and the median.
pub fn on_device<T>(device: &Device, budget: Duration, mut call: impl FnMut() -> T) -> (f64, f64) {
    (first_ms(device, &mut call), median_ms(budget, || launch(device, &mut call), || sync(device)))
}

pub fn first_ms<T>(device: &Device, call: impl FnOnce() -> T) -> f64 {
    sync(device);
    let start = Instant::now();
    launch(device, call);
    sync(device);
    start.elapsed().as_secs_f64() * 1e3
}

fn launch<T>(device: &Device, call: impl FnOnce() -> T) {
    let _result = call();
    // Burn's fusion may skip work whose result is dropped before it is flushed.
    if cfg!(feature = "fusion") {
        device.flush().expect("the device flushes");
    }
}

fn sync(device: &Device) {
    device.sync().expect("the device finishes");
}
