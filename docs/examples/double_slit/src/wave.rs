//! Schrödinger's equation on a grid, by the split-step Fourier method.
//!
//! The unit of length is a cell, and the mass and Planck's constant are one. So a packet's velocity is its
//! wavenumber.

use core::f64::consts::TAU;

use burn::tensor::Device;
use burn_argand::{Complex, ComplexData, ComplexTensor, RealTensorExt, fftfreq};

pub const WIDTH: usize = 384;
pub const HEIGHT: usize = 256;

pub const TIME_STEP: f64 = 0.5;

/// The standard deviation of a packet's probability.
const SPREAD: f64 = 14.0;

/// The potential of the wall, which is several times the energy of any packet.
const WALL: f64 = 3.0;

/// Within this many cells of an edge, the wave is absorbed before the FFT can wrap it around.
const MARGIN: f64 = 20.0;

pub fn is_wall(x: usize, y: usize) -> bool {
    let is_slit = (11..18).contains(&y.abs_diff(HEIGHT / 2));
    (150..154).contains(&x) && !is_slit
}

pub struct Wave {
    pub psi: ComplexTensor<2>,
    /// The factors of one step: that of the potential at each cell, and that of the motion at each wavenumber.
    potential: ComplexTensor<2>,
    kinetic: ComplexTensor<2>,
}

impl Wave {
    /// It starts with no packet.
    pub fn new(device: &Device) -> Self {
        let potential = on_grid(device, |x, y| {
            let edge = x.min(y).min(WIDTH - 1 - x).min(HEIGHT - 1 - y) as f64;
            let absorbed = (1.0 - edge / MARGIN).max(0.0).powi(2);
            Complex::new(if is_wall(x, y) { WALL } else { 0.0 }, -absorbed)
        });
        let wavenumbers = |len| fftfreq(len, 1.0, device).complex() * TAU;
        let energy = (wavenumbers(HEIGHT).square().reshape([HEIGHT, 1])
            + wavenumbers(WIDTH).square().reshape([1, WIDTH]))
            / 2;
        let advance =
            |energy: ComplexTensor<2>| (energy * Complex::new(0.0, -TIME_STEP)).exp().eval();
        let psi = ComplexTensor::zeros([HEIGHT, WIDTH], device);
        Self { psi, potential: advance(potential), kinetic: advance(energy) }
    }

    /// Replaces the wave by a Gaussian packet, whose modulus is one at its centre.
    pub fn launch(&mut self, [x0, y0]: [f64; 2], [kx, ky]: [f64; 2]) {
        let exponent = on_grid(&self.psi.device(), |x, y| {
            let (x, y) = (x as f64 - x0, y as f64 - y0);
            Complex::new(-(x * x + y * y) / (4.0 * SPREAD * SPREAD), kx * x + ky * y)
        });
        self.psi = exponent.exp();
    }

    /// Each product is computed as the next transform reads it.
    pub fn step(&mut self) {
        self.psi = ((&self.psi * &self.potential).fft2() * &self.kinetic).ifft2();
    }
}

fn on_grid(device: &Device, value: impl Fn(usize, usize) -> Complex<f64>) -> ComplexTensor<2> {
    let values = (0..HEIGHT * WIDTH).map(|at| value(at % WIDTH, at / WIDTH)).collect();
    ComplexTensor::from_data(ComplexData::new(values, [HEIGHT, WIDTH]), device)
}
