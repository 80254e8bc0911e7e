//! The gridding kernel, for a grid with at least twice as many cells as modes.
//!
//! Each tap is a polynomial in the point's offset from the middle of its taps, as in Barnett, Magland and
//! af Klinteberg (2019). The taps are Fessler and Sutton's (2003) least-squares fit to the spectrum of a
//! Kaiser-Bessel window. Their largest error is about a quarter of that of the exponential of a
//! semicircle, which would need one tap more to keep the bound at the edge of the band.

use core::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use super::fit::{interpolating, least_squares, nodes};
use crate::Real;
use crate::scalar::real::primitives::{constant, multiply_add};

/// For each width from two on, the window's best shape parameter over its width, and the largest error
/// of one axis for any mode at any point.
const DESIGNS: [(f64, f64); 14] = [
    (2.45, 1.0e-1),
    (2.11, 7.4e-3),
    (2.145, 5.8e-4),
    (2.2, 5.0e-5),
    (2.25, 5.8e-6),
    (2.28, 6.0e-7),
    (2.3, 7.2e-8),
    (2.31, 7.8e-9),
    (2.32, 9.0e-10),
    (2.325, 9.6e-11),
    (2.33, 1.1e-11),
    (2.33, 1.3e-12),
    (2.335, 1.5e-13),
    (2.335, 1.9e-14),
];

/// The highest frequency of a mode, in cycles for each cell.
const BAND: f64 = 0.25;

/// How many cells a point touches along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "usize", into = "usize")]
pub struct Width(usize);

impl Width {
    const MIN: usize = 2;
    const MAX: usize = Self::MIN + DESIGNS.len() - 1;

    /// The least whose errors along `rank` axes add up to twice the `tolerance` at most, or else the greatest.
    pub fn for_tolerance(tolerance: f64, rank: usize) -> Self {
        let meets = |&(_, error): &(f64, f64)| rank as f64 * error <= 2.0 * tolerance;
        Self(DESIGNS.iter().position(meets).map_or(Self::MAX, |at| Self::MIN + at))
    }

    /// The number of taps.
    pub fn get(self) -> usize {
        self.0
    }

    /// Its kernel, which is fitted once.
    pub fn kernel(self) -> &'static GriddingKernel {
        static KERNELS: [OnceLock<GriddingKernel>; DESIGNS.len()] =
            [const { OnceLock::new() }; DESIGNS.len()];
        let at = self.0 - Self::MIN;
        KERNELS[at].get_or_init(|| GriddingKernel::fitted(self.0, DESIGNS[at].0))
    }
}

impl TryFrom<usize> for Width {
    type Error = String;

    fn try_from(taps: usize) -> Result<Self, String> {
        crate::require!(
            (Self::MIN..=Self::MAX).contains(&taps),
            "no gridding kernel has {taps} taps"
        );
        Ok(Self(taps))
    }
}

impl From<Width> for usize {
    fn from(width: Width) -> Self {
        width.0
    }
}

/// Polynomials, as their coefficients with the constant first.
pub struct GriddingKernel {
    /// One for each tap. The taps add up to one.
    pub taps: Vec<Vec<f64>>,
    /// The reciprocal of its spectrum, in the square of the frequency.
    deconvolution: Vec<f64>,
}

impl GriddingKernel {
    fn fitted(width: usize, shape: f64) -> Self {
        let terms = nodes(width + 1);
        let window = |square: f64| {
            let root = width as f64 * (shape * shape - PI * PI * square).sqrt();
            root.sinh() / root
        };
        let squares: Vec<f64> = terms.iter().map(|x| BAND * BAND * (x + 1.0) / 2.0).collect();
        let factors = squares.iter().map(|&square| window(0.0) / window(square)).collect();
        let mut kernel = Self { taps: Vec::new(), deconvolution: interpolating(&squares, factors) };

        // A tap at this distance from the point adds this to each deconvolved mode, which should be one.
        let frequencies: Vec<f64> = nodes(64).iter().map(|x| BAND * x).collect();
        let response = |distance: f64| {
            let parts = |&frequency: &f64| {
                let (sin, cos) = (TAU * frequency * distance).sin_cos();
                [cos, sin].map(|part| part * kernel.deconvolution(frequency))
            };
            frequencies.iter().flat_map(parts).collect()
        };
        let offsets: Vec<f64> = terms.iter().map(|x| x / 2.0).collect();
        let best_taps = |offset: &f64| {
            let distances = (0..width).map(|tap| tap as f64 - (width - 1) as f64 / 2.0 - offset);
            least_squares(distances.map(response).collect(), [1.0, 0.0].repeat(frequencies.len()))
        };
        let samples: Vec<Vec<f64>> = offsets.iter().map(best_taps).collect();
        let through = |tap| interpolating(&offsets, samples.iter().map(|taps| taps[tap]).collect());
        kernel.taps = (0..width).map(through).collect();
        kernel
    }

    /// The factor of the mode with this many cycles for each cell.
    pub fn deconvolution(&self, frequency: f64) -> f64 {
        horner(&self.deconvolution, frequency * frequency)
    }
}

fn horner(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// Unlike the series of the elementary functions, it need not pin each step, which would slow a shader.
#[cube]
fn polynomial<F: Real>(x: F, #[comptime] coefficients: &'static [f64]) -> F {
    let last = comptime!(coefficients.len() - 1);
    let mut sum = constant::<F>(comptime!(coefficients[last]));
    #[unroll]
    for k in 0..last {
        sum = multiply_add::<F>(sum, x, constant::<F>(comptime!(coefficients[last - 1 - k])));
    }
    sum
}

/// [`GriddingKernel::deconvolution`] in a kernel.
#[cube]
pub(crate) fn deconvolution<F: Real>(frequency: F, #[comptime] width: Width) -> F {
    polynomial::<F>(frequency * frequency, comptime!(&width.kernel().deconvolution[..]))
}

/// The taps of a point at this `offset`, from -0.5 to 0.5.
#[cube]
pub(crate) fn taps<F: Real>(offset: F, #[comptime] width: Width) -> Sequence<F> {
    let mut taps = Sequence::<F>::new();
    #[unroll]
    for tap in 0..comptime!(width.get()) {
        taps.push(polynomial::<F>(offset, comptime!(&width.kernel().taps[tap][..])));
    }
    taps
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;

    #[test]
    fn each_kernel_interpolates_every_mode_within_its_listed_error() {
        for (width, (_, listed)) in (Width::MIN..).zip(DESIGNS) {
            let (kernel, mut largest) = (Width(width).kernel(), 0f64);
            for offset in (0..=40).map(|step| f64::from(step) / 40.0 - 0.5) {
                for frequency in (0..=200).map(|step| BAND * f64::from(step) / 200.0) {
                    let term = |(tap, coefficients): (usize, &Vec<f64>)| {
                        let distance = tap as f64 - (width - 1) as f64 / 2.0 - offset;
                        Complex64::cis(TAU * frequency * distance) * horner(coefficients, offset)
                    };
                    let sum: Complex64 = kernel.taps.iter().enumerate().map(term).sum();
                    largest = largest.max((sum * kernel.deconvolution(frequency) - 1.0).norm());
                }
            }
            assert!(largest <= listed && largest > 0.8 * listed, "{width} taps: {largest:e}");
        }
    }
}
