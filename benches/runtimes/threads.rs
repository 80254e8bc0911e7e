//! Several threads on one device, which shows what it costs that they share a stream.

use burn::tensor::Device;
use burn_argand::ComplexTensor;

use super::work::{Call, Setting, Work, normal};

const THREADS: usize = 4;

pub const THREADED: &[Work] = &[
    Work {
        name: "threads_mul",
        bytes: |_| 0,
        prepare: |device, setting| on_each_thread(device, setting, (1024, 250), |z| z.clone() * z),
    },
    // Each launch is long, and leaves most of a GPU idle.
    Work {
        name: "threads_matmul",
        bytes: |_| 0,
        prepare: |device, setting| {
            on_each_thread(device, setting, (128 * 4096, 25), |z| {
                let rows = z.reshape([128, 4096]);
                rows.clone().matmul(rows.adjoint()).flatten(0, 1)
            })
        },
    },
];

/// Each thread applies `op` this many `times` to its own tensor, and waits for the device.
fn on_each_thread(
    device: &Device,
    setting: Setting,
    (elements, times): (usize, usize),
    op: fn(ComplexTensor<1>) -> ComplexTensor<1>,
) -> Call {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().expect("threads start");
    let inputs = pool.broadcast(|_| normal(device, Setting { elements, ..setting }));
    Box::new(move || {
        Box::new(pool.broadcast(|thread| {
            let z = &inputs[thread.index()];
            let results: Vec<_> = (0..times).map(|_| op(z.clone()).eval()).collect();
            z.device().sync().expect("the device finishes");
            results
        }))
    })
}
