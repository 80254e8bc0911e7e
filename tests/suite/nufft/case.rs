//! Points and modes, and the exact sums between them.

use std::f64::consts::PI;

use burn::tensor::{DType, Tensor};
use burn_argand::{ComplexTensor, Nufft, NufftOptions, OneLess, Rank};
use num_complex::Complex64;

use crate::site::{Site, Values, c};

/// The finest tolerance of the site's precision.
pub fn finest(site: &Site) -> f64 {
    if site.dtype == DType::F64 { 1e-13 } else { 1e-5 }
}

/// `exp(i k x)`. The product is kept exactly, and the standard library reduces any angle exactly.
pub fn wave(k: f64, x: f64) -> Complex64 {
    let rounded = k * x;
    Complex64::cis(rounded) * Complex64::cis(k.mul_add(x, -rounded))
}

pub fn norm(values: &[Complex64]) -> f64 {
    values.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt()
}

pub fn pairwise_sum(terms: &[Complex64]) -> Complex64 {
    let (first, second) = terms.split_at(terms.len() / 2);
    if terms.len() <= 8 { terms.iter().sum() } else { pairwise_sum(first) + pairwise_sum(second) }
}

/// Asserts the documented bound on the results of one transform of `input`.
#[track_caller]
pub fn assert_within(
    found: &[Complex64],
    exact: &[Complex64],
    input: &[Complex64],
    tolerance: f64,
    what: &str,
) {
    assert_eq!(found.len(), exact.len(), "{what}: the lengths differ");
    let errors: Vec<_> = found.iter().zip(exact).map(|(found, exact)| found - exact).collect();
    let error = norm(&errors) / norm(exact).max((exact.len() as f64).sqrt() * norm(input));
    if std::env::var_os("ARGAND_SHOW_ERRORS").is_some() {
        println!("error {error:.2e} at {tolerance:.0e} in {what}");
    }
    assert!(
        error <= 3.0 * tolerance,
        "{what}: an error of {error:.2e} at a tolerance of {tolerance:e}"
    );
}

#[derive(Clone)]
pub struct Case<const N: usize> {
    pub site: Site,
    pub modes: [usize; N],
    /// The site's precision holds them exactly.
    pub points: Vec<[f64; N]>,
}

impl<const N: usize> Case<N> {
    pub fn new(site: &Site, modes: [usize; N], points: impl IntoIterator<Item = [f64; N]>) -> Self {
        let points = points.into_iter().map(|point| point.map(|x| site.round(c(x, 0.0)).re));
        Self { site: site.clone(), modes, points: points.collect() }
    }

    /// With points all over three periods.
    pub fn uniform(site: &Site, modes: [usize; N], count: usize) -> Self {
        let angles = site.uniform(count as u64, N * count, 3.0 * PI);
        Self::new(site, modes, angles.as_chunks::<N>().0.iter().map(|point| point.map(|x| x.re)))
    }

    /// With `len` points on each of these many `spokes` through zero.
    pub fn radial(site: &Site, modes: [usize; N], spokes: usize, len: usize) -> Self {
        let along = |(spoke, direction): (usize, [f64; N])| {
            let (sin, cos) = (PI * spoke as f64 / spokes as f64).sin_cos();
            let direction: [f64; N] =
                if N == 2 { core::array::from_fn(|axis| [cos, sin][axis]) } else { direction };
            let length = direction.iter().map(|x| x * x).sum::<f64>().sqrt();
            (0..len).map(move |at| {
                direction.map(|x| x / length * PI * (2.0 * at as f64 / len as f64 - 1.0))
            })
        };
        Self::new(
            site,
            modes,
            Self::uniform(site, modes, spokes).points.into_iter().enumerate().flat_map(along),
        )
    }

    pub fn mode_count(&self) -> usize {
        self.modes.iter().product()
    }

    pub fn angles(&self) -> Tensor<2> {
        let rows: Vec<f64> =
            (0..N).flat_map(|axis| self.points.iter().map(move |point| point[axis])).collect();
        self.site.real(&rows, [N, self.points.len()])
    }

    pub fn plan(&self, options: NufftOptions) -> Nufft<N> {
        Nufft::new(self.angles(), self.modes, options)
    }

    pub fn images<const D: usize>(&self, values: &[Complex64]) -> ComplexTensor<D>
    where
        Rank<N>: OneLess<D>,
    {
        let batch = values.len() / self.mode_count();
        self.site.complex(
            values,
            core::array::from_fn(|axis| if axis == 0 { batch } else { self.modes[axis - 1] }),
        )
    }

    pub fn samples(&self, values: &[Complex64]) -> ComplexTensor<2> {
        self.site.complex(values, [values.len() / self.points.len(), self.points.len()])
    }

    /// The wavenumbers of the mode at this position of an image.
    pub fn wavenumbers(&self, mode: usize) -> [f64; N] {
        core::array::from_fn(|axis| {
            let (len, later) = (self.modes[axis], self.modes[axis + 1..].iter().product::<usize>());
            (mode / later % len) as f64 - (len / 2) as f64
        })
    }

    /// One exact result of type 2.
    pub fn sample(&self, image: &[Complex64], point: usize) -> Complex64 {
        let contract = |terms: Vec<Complex64>, axis: usize| {
            let (len, x) = (self.modes[axis], self.points[point][axis]);
            let waves: Vec<_> = (0..len).map(|at| wave((len / 2) as f64 - at as f64, x)).collect();
            let sum = |line: &[Complex64]| {
                pairwise_sum(&line.iter().zip(&waves).map(|(a, b)| a * b).collect::<Vec<_>>())
            };
            terms.chunks(len).map(sum).collect()
        };
        (0..N).rev().fold(image.to_vec(), contract)[0]
    }

    /// One exact result of type 1.
    pub fn mode(&self, samples: &[Complex64], mode: usize) -> Complex64 {
        let k = self.wavenumbers(mode);
        let term = |(x, &sample): (&[f64; N], &Complex64)| {
            (0..N).fold(sample, |z, axis| z * wave(k[axis], x[axis]))
        };
        pairwise_sum(&self.points.iter().zip(samples).map(term).collect::<Vec<_>>())
    }

    pub fn forward(&self, image: &[Complex64]) -> Vec<Complex64> {
        (0..self.points.len()).map(|point| self.sample(image, point)).collect()
    }

    pub fn adjoint(&self, samples: &[Complex64]) -> Vec<Complex64> {
        (0..self.mode_count()).map(|mode| self.mode(samples, mode)).collect()
    }

    /// Checks both types on a `batch` of seeded values, at up to `most` results of each transform.
    #[track_caller]
    pub fn check<const D: usize>(
        &self,
        options: NufftOptions,
        tolerance: f64,
        batch: usize,
        most: usize,
    ) where
        Rank<N>: OneLess<D>,
    {
        let (modes, count, plan) =
            (self.mode_count(), self.points.len(), self.plan(options.tolerance(tolerance)));
        let (images, samples) =
            (self.site.uniform(1, batch * modes, 1.0), self.site.uniform(2, batch * count, 1.0));
        let forward = plan.forward(self.images(&images)).values();
        let adjoint = plan.adjoint(self.samples(&samples)).values();
        type Exact<const N: usize> = fn(&Case<N>, &[Complex64], usize) -> Complex64;
        for (kind, inputs, results, exact) in
            [(2, images, forward, Self::sample as Exact<N>), (1, samples, adjoint, Self::mode)]
        {
            for (input, found) in
                inputs.chunks(inputs.len() / batch).zip(results.chunks(results.len() / batch))
            {
                // They include the first and the last, which are corners of an image.
                let taken = most.min(found.len());
                let places = (0..taken).map(|at| at * (found.len() - 1) / (taken - 1).max(1));
                let (found, exact): (Vec<_>, Vec<_>) =
                    places.map(|at| (found[at], exact(self, input, at))).unzip();
                assert_within(
                    &found,
                    &exact,
                    input,
                    tolerance,
                    &format!("type {kind}, {:?} and {count} points", self.modes),
                );
            }
        }
    }
}
