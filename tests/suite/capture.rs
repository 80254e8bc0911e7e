//! Burn's `capture`, which records launches and replays them on new values.

use std::cell::{Cell, RefCell};
use std::f64::consts::TAU;

use burn::tensor::{DType, capture, s};
use burn_argand::nn::{
    ComplexConvTranspose1dConfig, ComplexMaxPool1dConfig, ComplexUpsampleConfig,
};
use burn_argand::{
    ComplexTensor, Error, FftTensorExt, GatherOptions, Nufft, NufftOptions, Order, PreparedIndex,
    RealTensorExt, StftOptions, linalg,
};
use num_complex::Complex64;

use crate::Tests;
use crate::site::{Site, Values, assert_near};

pub fn add(tests: &mut Tests) {
    // No other thread may use a device while it records.
    if tests.site.dtype == DType::F32 {
        tests.add_alone("capture::a_replay_has_every_op", a_replay_has_every_op);
        tests.add_alone("capture::replays_advance_a_state", replays_advance_a_state);
        tests.add_alone("capture::results_outlast_a_replay", results_outlast_a_replay);
        tests.add_alone("capture::a_read_names_the_way_out", a_read_names_the_way_out);
        if tests.site.has_gpu() {
            tests.add_alone("capture::no_factorisation_waits", no_factorisation_waits);
            tests.add_alone("capture::only_a_plan_waits", only_a_plan_waits);
            tests.add_alone("capture::no_sort_or_layer_waits", no_sort_or_layer_waits);
        }
    }
}

fn a_replay_has_every_op(site: &Site) {
    let input = RefCell::new(Some(site.vector(&site.uniform(0, 8, 1.0))));
    let (order, window) = (site.ints(&[7, 6, 5, 4, 3, 2, 1, 0], [8]), site.real(&[1.0; 4], [4]));
    let (prepared, options) =
        (PreparedIndex::new(order.clone(), 8), StftOptions::new(4).unchecked());
    let mut graph = capture(&site.device, || {
        let z = input.borrow().clone().unwrap();
        let signal = z.clone().unsqueeze::<2>().real();
        let again = signal.stft(window.clone(), options).istft(window.clone(), options);
        [
            z.clone() * 2 + ComplexTensor::ones([8], site.options()),
            z.clone().flip([0]),
            z.clone().roll_dim(3, 0),
            z.clone().select(0, &prepared),
            z.select_with(0, order.clone(), GatherOptions::new().unchecked()),
            ComplexTensor::from_real(again).squeeze_dim(0),
        ]
    });
    for seed in 1..4 {
        let values = site.uniform(seed, 8, 1.0);
        // Nothing else holds the input, so this writes over the buffer that the graph reads.
        input.replace(Some(input.take().unwrap().slice_assign(s![..], site.vector(&values))));
        let each = |op: fn(&Complex64) -> Complex64| values.iter().map(op).collect::<Vec<_>>();
        let reversed: Vec<_> = values.iter().copied().rev().collect();
        let expected = [
            each(|z| z * 2.0 + 1.0),
            reversed.clone(),
            [&values[5..], &values[..5]].concat(),
            reversed.clone(),
            reversed,
            each(|z| z.re.into()),
        ];
        // SAFETY: the tensors that the closure reads are alive, and no other thread uses the device.
        let found = unsafe { graph.replay() }.clone();
        for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
            assert_near(&found.values(), &expected, 1e-6, &format!("output {at}"));
        }
    }
}

/// The recipe of docs/engines.md. Each step only turns the phase of a plane wave.
fn replays_advance_a_state(site: &Site) {
    type Wave = ComplexTensor<1>;
    let (len, bin, steps) = (64, 3, 20);
    let phases = |phase: &dyn Fn(f64) -> f64| -> Vec<_> {
        (0..len).map(|at| Complex64::cis(phase(at.into()))).collect()
    };
    let plane = |at: f64| TAU * f64::from(bin) * at / f64::from(len);
    let dispersion = site.vector(&phases(&|bin| -0.02 * bin));
    let step = |wave: Wave| {
        let phase = wave.clone().abs_square().complex() * Complex64::new(0.0, 0.01);
        ((wave * phase.exp()).fft(0) * dispersion.clone()).ifft(0)
    };

    let state = Cell::new(Some(Wave::zeros([len as usize], site.options())));
    let update = |next: &dyn Fn(Wave) -> Wave| {
        let wave = state.take().unwrap();
        let next = next(wave.clone());
        state.set(Some(wave.slice_assign(s![..], next)));
    };
    let mut graph = capture(&site.device, || update(&step));
    update(&|_| site.vector(&phases(&plane)));
    for _ in 0..steps {
        // SAFETY: the tensors that the closure reads are alive, and no other thread uses the device.
        unsafe { graph.replay() };
    }
    let turn = f64::from(steps) * (0.01 - 0.02 * f64::from(bin));
    assert_near(&state.take().unwrap().values(), &phases(&|at| plane(at) + turn), 2e-5, "the wave");
}

/// Each replay adds one to the state. What was made of it before must not see that.
fn results_outlast_a_replay(site: &Site) {
    let len = 1024;
    let state = RefCell::new(Some(ComplexTensor::<1>::zeros([len], site.options())));
    let update = |next: &dyn Fn(ComplexTensor<1>) -> ComplexTensor<1>| {
        let last = state.take().unwrap();
        let next = next(last.clone());
        state.replace(Some(last.slice_assign(s![..], next)));
    };
    let mut graph = capture(&site.device, || update(&|last| last + 1));
    update(&|last| last.zeros_like());
    let history = [1.0, 2.0, 3.0].map(|steps| {
        // SAFETY: the tensors that the closure reads are alive, and no other thread uses the device.
        unsafe { graph.replay() };
        let now = state.borrow().clone().unwrap();
        (steps, now.clone() * 2, now.fft(0))
    });
    for (steps, doubled, spectrum) in history {
        assert_eq!(doubled.values(), vec![Complex64::from(2.0 * steps); len]);
        let mut bins = vec![Complex64::ZERO; len];
        bins[0].re = steps * len as f64;
        assert_near(&spectrum.values(), &bins, 1e-6, "the spectrum");
    }
}

/// The replay's matrices need more squarings than those that were recorded.
fn no_factorisation_waits(site: &Site) {
    for side in [4, 40, 300] {
        let results = |a: ComplexTensor<1>| {
            let a = a.reshape([side, side]);
            let definite =
                a.clone().matmul(a.clone().adjoint()) + ComplexTensor::eye(side, site.options());
            [
                linalg::inverse(a.clone()),
                linalg::cholesky(definite, false),
                linalg::qr(a.clone(), true).0,
                linalg::slogdet(a.clone()).0,
                linalg::eigh(a.clone()).1,
                linalg::eig(a.clone()).1,
                linalg::pinv(a.clone()),
                linalg::expm(a),
            ]
        };
        assert_replayed(site, side * side, results);
    }
}

fn no_sort_or_layer_waits(site: &Site) {
    let conv = ComplexConvTranspose1dConfig::new([2, 1], 3).with_stride(2).init(site.options());
    let (pool, upsample) =
        (ComplexMaxPool1dConfig::new(2).init(), ComplexUpsampleConfig::new(2.0).init());
    assert_replayed(site, 10_000, |z| {
        let z = || z.clone().reshape([1, 2, -1]);
        [
            z().sort(2, Order::Magnitude),
            z().median(1, Order::Lexicographic),
            z().cov(2, 1),
            z().unwrap_phase(2).hilbert(2).resample(2, 100),
            upsample.forward(pool.forward(conv.forward(z()))),
        ]
    });
}

fn only_a_plan_waits(site: &Site) {
    let angles: Vec<_> = site.uniform(0, 600, 3.0).iter().map(|z| z.re).collect();
    let plan = Nufft::new(site.real(&angles, [2, 300]), [20, 15], NufftOptions::new());
    drop(plan.normal(ComplexTensor::zeros([1, 20, 15], site.options())));
    assert_replayed(site, 300, |z| {
        let image = z.reshape([1, 20, 15]);
        [plan.adjoint(plan.forward(image.clone())), plan.normal(image)]
    });
}

/// A replay on new values must give what a plain call does. They are a vector, since CUDA pads the rows of a
/// matrix, which an assignment would then copy.
fn assert_replayed<const D: usize, const N: usize>(
    site: &Site,
    len: usize,
    results: impl Fn(ComplexTensor<1>) -> [ComplexTensor<D>; N],
) {
    let values = |seed, limit| site.vector(&site.uniform(seed, len, limit));
    let input = RefCell::new(Some(values(0, 0.01)));
    let mut graph = capture(&site.device, || results(input.borrow().clone().unwrap()));
    input.replace(Some(input.take().unwrap().slice_assign(s![..], values(1, 1.0))));
    // SAFETY: the tensors that the closure reads are alive, and no other thread uses the device.
    let found = unsafe { graph.replay() }.clone();
    for (at, (found, expected)) in found.into_iter().zip(results(values(1, 1.0))).enumerate() {
        assert_near(
            &found.values(),
            &expected.values(),
            1e-6,
            &format!("output {at} of {len} values"),
        );
    }
}

/// Where Burn cannot record, it runs the closure again, and reads work.
fn a_read_names_the_way_out(site: &Site) {
    let (z, first) = (ComplexTensor::eye(3, site.options()), site.ints(&[0], [1]));
    let window = site.real(&[1.0; 4], [4]);
    let graph = capture(&site.device, || {
        [
            (z.clone().try_select(0, first.clone()).map(drop), "PreparedIndex"),
            (z.clone().try_istft(window.clone(), StftOptions::new(4)).map(drop), "unchecked"),
            (linalg::try_inverse(z.clone()).map(drop), "without `try_`"),
            (
                Nufft::try_new(z.clone().real(), [4; 3], NufftOptions::new()).map(drop),
                "before the capture",
            ),
            (z.clone().try_into_data().map(drop), "after a replay"),
        ]
    });
    for (result, remedy) in graph.output() {
        match result {
            Err(error @ Error::Capturing { .. }) => {
                assert!(error.to_string().contains(remedy), "{error}")
            }
            other => assert!(other.is_ok() && !graph.is_hardware(), "{other:?}"),
        }
    }
}
