//! Loops of small calls, as in solvers and simulations. A call takes [`STEPS`] steps.

use std::cell::Cell;

use burn::tensor::{Device, capture, s};
use burn_argand::{Complex, ComplexTensor, RealTensorExt, Update};

use super::index::Spread;
use super::work::{Call, Setting, Work, phases, random, work};

type Vector = ComplexTensor<1>;

const STEPS: usize = 100;

pub const LOOPS: &[Work] = work! {
    "loop_power", |_s| 0 => power_iteration(256);
    "loop_split_step", |_s| 0 => split_step(4096);
    "loop_split_step_captured", |_s| 0 => captured(4096);
    "loop_gather_scatter", |_s| 0 => gather_and_scatter(1024);
};

fn iterated<const D: usize>(
    start: ComplexTensor<D>,
    step: impl Fn(ComplexTensor<D>) -> ComplexTensor<D> + 'static,
) -> Call {
    Box::new(move || Box::new((0..STEPS).fold(start.clone(), |z, _| step(z)).eval()))
}

fn power_iteration(device: &Device, setting: Setting, side: usize) -> Call {
    let matrix = random(device, setting, [side, side]);
    iterated(random(device, setting, [side, 1]), move |vector| {
        let image = matrix.clone().matmul(vector);
        image.clone() / image.l2_norm(0)
    })
}

/// A step of the nonlinear Schrödinger equation, with the `dispersion` of each frequency.
fn propagated(wave: Vector, dispersion: &Vector) -> Vector {
    let phase = wave.clone().abs_square().complex() * Complex::new(0.0, 0.01);
    ((wave * phase.exp()).fft(0) * dispersion.clone()).ifft(0)
}

fn split_step(device: &Device, setting: Setting, len: usize) -> Call {
    let dispersion = phases(device, setting, len);
    iterated(random(device, setting, [len]), move |wave| propagated(wave, &dispersion))
}

/// The recipe of docs/engines.md.
fn captured(device: &Device, setting: Setting, len: usize) -> Call {
    let dispersion = phases(device, setting, len);
    let state = Cell::new(Some(random(device, setting, [len])));
    let mut graph = capture(device, move || {
        let wave = state.take().expect("each step leaves a wave");
        let next = propagated(wave.clone(), &dispersion);
        state.set(Some(wave.slice_assign(s![..], next)));
    });
    Box::new(move || {
        for _ in 0..STEPS {
            // SAFETY: the closure holds every tensor that it uses, and nothing else uses the device.
            unsafe { graph.replay() };
        }
        Box::new(())
    })
}

fn gather_and_scatter(device: &Device, setting: Setting, len: usize) -> Call {
    let indices = Spread::Into(len).indices(device, Setting { updates: len, ..setting });
    let (values, slots) = (phases(device, setting, len), phases(device, setting, len));
    iterated(slots, move |slots| {
        let chosen = values.clone().gather(0, indices.clone());
        slots.scatter(0, indices.clone(), chosen, Update::Add)
    })
}
