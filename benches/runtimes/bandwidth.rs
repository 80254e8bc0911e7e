//! How fast a device copies memory, measured without any of the library's code.

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use burn::tensor::{DType, Device, Tensor};

use super::timing;

/// Bytes read plus bytes written in a millisecond, when copying `bytes`.
pub fn bytes_per_ms(device: &Device, is_gpu: bool, bytes: usize, budget: Duration) -> f64 {
    let ms = if is_gpu { gpu_copy_ms(device, bytes, budget) } else { host_copy_ms(bytes, budget) };
    2.0 * bytes as f64 / ms
}

/// Burn's negation, which on a GPU is bound by memory alone.
fn gpu_copy_ms(device: &Device, bytes: usize, budget: Duration) -> f64 {
    let source = Tensor::<1>::random([bytes / 4], Default::default(), (device, DType::F32));
    let negate = timing::flushing(device, Box::new(move || Box::new(-source.clone())));
    timing::on_device(device, budget, negate).1
}

/// `memcpy` on every core.
fn host_copy_ms(bytes: usize, budget: Duration) -> f64 {
    let (source, mut target) = (vec![1u8; bytes], vec![2u8; bytes]);
    let share = bytes.div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let copy = || {
        thread::scope(|scope| {
            for (to, from) in target.chunks_mut(share).zip(source.chunks(share)) {
                scope.spawn(|| black_box(to).copy_from_slice(from));
            }
        });
    };
    timing::median_ms(budget, copy, || {})
}
