//! Wall-clock timing. benches/pytorch.py times in the same way.

use std::time::{Duration, Instant};

use burn::tensor::Device;

use crate::work::Call;

/// Waiting for a GPU costs a fair part of a short kernel, so several calls share one wait.
pub const CALLS_PER_SYNC: usize = 10;

/// A call that takes longer has a wait of its own, which no longer counts beside it.
const LONG_MS: f64 = 30.0;

/// The median time of a call in milliseconds, after a warm-up. Samples are taken for the `budget`, and
/// at least three.
pub fn median_ms(budget: Duration, mut call: impl FnMut(), sync: impl Fn()) -> f64 {
    let mut sample = |calls: usize| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        sync();
        start.elapsed().as_secs_f64() * 1e3 / calls as f64
    };
    // The first calls may compile.
    let calls = if (0..3).all(|_| sample(1) > LONG_MS) { 1 } else { CALLS_PER_SYNC };
    sample(calls);
    let start = Instant::now();
    let mut samples = Vec::new();
    while samples.len() < 3 || start.elapsed() < budget {
        samples.push(sample(calls));
    }
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Times a call that launches on `device` and returns its result: the first, and the median.
pub fn on_device<T>(device: &Device, budget: Duration, mut call: impl FnMut() -> T) -> (f64, f64) {
    (first_ms(device, &mut call), median_ms(budget, || drop(call()), || sync(device)))
}

pub fn first_ms<T>(device: &Device, call: impl FnOnce() -> T) -> f64 {
    sync(device);
    let start = Instant::now();
    let _result = call();
    sync(device);
    start.elapsed().as_secs_f64() * 1e3
}

/// For work that ends in Burn's own ops, which its fusion may skip if their result is dropped before a flush.
pub fn flushing(device: &Device, mut call: Call) -> Call {
    let device = device.clone();
    Box::new(move || {
        let result = call();
        if cfg!(feature = "fusion") {
            device.flush().expect("the device flushes");
        }
        result
    })
}

fn sync(device: &Device) {
    device.sync().expect("the device finishes");
}
