//! Non-uniform FFTs of both types, and making their plans. benches/nufft.py has the same workloads.

use std::f64::consts::PI;

use burn::tensor::{DType, Device, Distribution, Tensor};
use burn_argand::{Nufft, NufftOptions, OneLess, Rank};

use super::work::{Call, Setting, Work, random};

const SPOKE: usize = 512;

#[derive(Clone, Copy)]
enum Step {
    Type1,
    Deterministic,
    Type2,
    Normal,
    Plan,
}

/// Each line has a name, the ranks of the plan and of its images, and the workload on a GPU and on a CPU.
macro_rules! work {
    ($($name:literal, $ranks:tt: $gpu:expr, $cpu:expr;)*) => {
        &[$(
            work!("nufft1_", Type1, $name, $ranks, $gpu, $cpu),
            work!("nufft2_", Type2, $name, $ranks, $gpu, $cpu),
            work!("nufft_plan_", Plan, $name, $ranks, $gpu, $cpu),
            work!("nufft_deterministic_", Deterministic, $name, $ranks, $gpu, $cpu),
            work!("nufft_normal_", Normal, $name, $ranks, $gpu, $cpu),
        )*]
    };
    ($prefix:literal, $step:ident, $name:literal, [$n:literal, $d:literal], $gpu:expr, $cpu:expr) => {
        Work {
            name: concat!($prefix, $name),
            bytes: |_| 0,
            prepare: |device, setting| {
                prepare::<$n, $d>(device, setting, if setting.is_gpu { $gpu } else { $cpu }, Step::$step)
            },
        }
    };
}

pub const NUFFT: &[Work] = work! {
    "1d", [1, 2]: uniform(1 << 20), uniform(1 << 10);
    "2d", [2, 3]: uniform(2048), uniform(512);
    "3d", [3, 4]: uniform(256), uniform(64);
    "spokes", [3, 4]: Workload { is_radial: true, ..uniform(256) }, Workload { is_radial: true, ..uniform(64) };
    "coils", [2, 3]: coils(16), coils(4);
};

struct Workload {
    batch: usize,
    side: usize,
    /// By default, a quarter of the setting's elements.
    points: Option<usize>,
    is_radial: bool,
}

fn uniform(side: usize) -> Workload {
    Workload { batch: 1, side, points: None, is_radial: false }
}

fn coils(batch: usize) -> Workload {
    Workload { batch, side: 320, points: Some(1 << 18), is_radial: true }
}

fn prepare<const N: usize, const D: usize>(
    device: &Device,
    setting: Setting,
    Workload { batch, side, points, is_radial }: Workload,
    step: Step,
) -> Call
where
    Rank<N>: OneLess<D>,
{
    let (count, options) =
        (points.unwrap_or(setting.elements / 4).next_multiple_of(SPOKE), (device, setting.dtype));
    let points = if is_radial {
        let directions =
            Tensor::<3>::random([N, count / SPOKE, 1], Distribution::Normal(0.0, 1.0), options);
        let lengths = directions.clone().square().sum_dim(0).sqrt();
        let radii: Vec<f64> =
            (0..SPOKE).map(|at| PI * (2.0 * at as f64 / SPOKE as f64 - 1.0)).collect();
        (directions / lengths * Tensor::<1>::from_data(&radii[..], options).unsqueeze())
            .reshape([N, count])
    } else {
        Tensor::random([N, count], Distribution::Uniform(-PI, PI), options)
    };
    let tolerance = match setting.dtype {
        DType::F64 => 1e-12,
        _ if setting.is_gpu => 1e-5,
        // FINUFFT refuses less.
        _ => 1e-4,
    };
    let choices = NufftOptions::new().tolerance(tolerance);
    let choices =
        if matches!(step, Step::Deterministic) { choices.deterministic() } else { choices };
    let new_plan = move || Nufft::new(points.clone(), [side; N], choices.clone());
    let image = || {
        random::<D>(
            device,
            setting,
            core::array::from_fn(|axis| if axis == 0 { batch } else { side }),
        )
        .eval()
    };
    match step {
        Step::Plan => Box::new(move || Box::new(new_plan())),
        Step::Type1 | Step::Deterministic => {
            let (plan, samples) = (new_plan(), random(device, setting, [batch, count]).eval());
            Box::new(move || Box::new(plan.adjoint(samples.clone())))
        }
        Step::Type2 => {
            let (plan, image) = (new_plan(), image());
            Box::new(move || Box::new(plan.forward(image.clone())))
        }
        Step::Normal => {
            let (plan, image) = (new_plan(), image());
            Box::new(move || Box::new(plan.normal(image.clone())))
        }
    }
}
