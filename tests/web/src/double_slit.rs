//! The example page's simulation, against the exact motion of a free packet.

#[path = "../../../docs/examples/double_slit/src/wave.rs"]
mod wave;

use self::wave::{TIME_STEP, WIDTH, Wave};
use crate::on_each_device;
use crate::site::{Site, values};

on_each_device!(a_free_packet_moves_by_its_wavenumber);

/// The total probability, and the mean position.
async fn moments(wave: &Wave) -> (f64, [f64; 2]) {
    let density: Vec<_> = values(wave.psi.clone()).await.iter().map(|z| z.norm_sqr()).collect();
    let sum = |weight: fn(usize) -> usize| -> f64 {
        density.iter().enumerate().map(|(at, p)| weight(at) as f64 * p).sum()
    };
    let total = sum(|_| 1);
    (total, [sum(|at| at % WIDTH) / total, sum(|at| at / WIDTH) / total])
}

async fn a_free_packet_moves_by_its_wavenumber(site: &Site) {
    const STEPS: usize = 8;
    // That is far from the wall and from the edges.
    let (start, velocity) = ([260.0, 128.0], [0.8, -0.5]);
    let mut wave = Wave::new(&site.device);
    wave.launch(start, velocity);
    let (before, _) = moments(&wave).await;
    (0..STEPS).for_each(|_| wave.step());

    let (after, centre) = moments(&wave).await;
    assert!((after / before - 1.0).abs() < 1e-5, "{before} became {after}");
    for axis in 0..2 {
        let exact = start[axis] + velocity[axis] * STEPS as f64 * TIME_STEP;
        assert!((centre[axis] - exact).abs() < 1e-3, "{centre:?}");
    }
}
