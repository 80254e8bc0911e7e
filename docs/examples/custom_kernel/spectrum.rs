//! The spectrum of unevenly spaced samples, by Greengard and Lee's (2004) Gaussian gridding.

use core::f64::consts::{PI, TAU};

use burn::tensor::{Device, Tensor};
use burn_argand::{Complex, ComplexTensor};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::gridding::{Adding, SHARPNESS, grid};

const CELLS: usize = 256;
/// The frequencies below this, of both signs, are accurate.
const BAND: i32 = CELLS as i32 / 4;
/// In turns over the whole grid.
pub const TONE: i32 = -17;

/// A complex tone at random places.
pub struct Samples {
    positions: Vec<f32>,
    values: Vec<Complex<f32>>,
}

impl Samples {
    pub fn new(count: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(0);
        let positions: Vec<f32> = (0..count).map(|_| rng.random_range(0.0..CELLS as f32)).collect();
        let values = positions
            .iter()
            .map(|&at| wave(TONE, at))
            .map(|z| Complex::new(z.re as f32, z.im as f32));
        Self { values: values.collect(), positions }
    }

    /// The strongest frequency of the gridded spectrum, and its relative error against the direct sums.
    pub fn analyse(&self, adding: Adding, device: &Device) -> (i32, f64) {
        let values = ComplexTensor::from_data(self.values.as_slice(), device);
        let positions = Tensor::from_data(self.positions.as_slice(), device);
        let bins = grid(values, positions, CELLS, adding).fft(0).into_data().to_vec::<f64>();

        // Dividing by the spectrum of the Gaussian undoes the spreading.
        let sharpness = f64::from(SHARPNESS);
        let gridded = |k: i32| {
            let gain = (PI / sharpness).sqrt()
                * (-(PI * f64::from(k) / CELLS as f64).powi(2) / sharpness).exp();
            bins[k.rem_euclid(CELLS as i32) as usize] / gain
        };
        let direct = |k: i32| -> Complex<f64> {
            let terms = self.values.iter().zip(&self.positions);
            terms
                .map(|(z, &at)| Complex::new(f64::from(z.re), f64::from(z.im)) * wave(-k, at))
                .sum()
        };
        let energy =
            |of: &dyn Fn(i32) -> Complex<f64>| (-BAND..BAND).map(|k| of(k).norm_sqr()).sum::<f64>();
        let peak = (-BAND..BAND).max_by(|&a, &b| gridded(a).norm().total_cmp(&gridded(b).norm()));
        (
            peak.expect("the band is not empty"),
            (energy(&|k| gridded(k) - direct(k)) / energy(&direct)).sqrt(),
        )
    }
}

fn wave(frequency: i32, position: f32) -> Complex<f64> {
    Complex::cis(TAU * f64::from(frequency) * f64::from(position) / CELLS as f64)
}
