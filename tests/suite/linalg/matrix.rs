//! Matrices on the host in `f64`: generated ones with chosen spectra, and the arithmetic of residuals.

use core::f64::consts::TAU;
use core::ops::{Index, Mul, Sub};

use burn_argand::ComplexTensor;
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::site::{Site, Values};

/// Row-major.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub values: Vec<Complex64>,
    pub rows: usize,
    pub columns: usize,
}

/// A batch.
pub fn upload<'a>(site: &Site, all: impl IntoIterator<Item = &'a Matrix>) -> ComplexTensor<3> {
    let all: Vec<_> = all.into_iter().collect();
    let values: Vec<_> = all.iter().flat_map(|matrix| matrix.values.iter().copied()).collect();
    site.complex(&values, [all.len(), all[0].rows, all[0].columns])
}

impl Matrix {
    pub fn from_fn(
        [rows, columns]: [usize; 2],
        mut value: impl FnMut(usize, usize) -> Complex64,
    ) -> Self {
        let values = (0..rows * columns).map(|at| value(at / columns, at % columns)).collect();
        Self { values, rows, columns }
    }

    /// The matrices of a batch.
    pub fn all(batch: ComplexTensor<3>) -> Vec<Self> {
        let [_, rows, columns] = batch.dims();
        batch
            .values()
            .chunks(rows * columns)
            .map(|values| Self { values: values.to_vec(), rows, columns })
            .collect()
    }

    pub fn identity(side: usize) -> Self {
        Self::from_fn([side; 2], |row, column| f64::from(row == column).into())
    }

    pub fn random(site: &Site, seed: u64, [rows, columns]: [usize; 2]) -> Self {
        Self { values: site.uniform(seed, rows * columns, 1.0), rows, columns }
    }

    /// `u diag(values) v^H`, for random unitary `u` and `v`.
    pub fn with_spectrum(seed: u64, sides: [usize; 2], value: impl Fn(usize) -> f64) -> Self {
        Self::between([seed, !seed], sides, |at| value(at).into())
    }

    /// `u diag(values) u^H`. The seed and the side decide `u`.
    pub fn normal(seed: u64, side: usize, value: impl Fn(usize) -> Complex64) -> Self {
        Self::between([seed; 2], [side; 2], value)
    }

    fn between(
        [left, right]: [u64; 2],
        sides: [usize; 2],
        value: impl Fn(usize) -> Complex64,
    ) -> Self {
        let diagonal =
            Self::from_fn(
                sides,
                |row, column| if row == column { value(row) } else { Complex64::ZERO },
            );
        diagonal.mixed(left).adjoint().mixed(right).adjoint()
    }

    /// Rotates random pairs of rows, until each row holds something of most others.
    fn mixed(mut self, seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut order: Vec<_> = (0..self.rows).collect();
        for _ in 0..=self.rows.ilog2() {
            order.shuffle(&mut rng);
            for &[first, second] in order.as_chunks().0 {
                let (sin, cos) = rng.random_range(0.4..1.2f64).sin_cos();
                let sin = Complex64::from_polar(sin, rng.random_range(0.0..TAU));
                for column in 0..self.columns {
                    let [i, j] = [first, second].map(|row| row * self.columns + column);
                    let (a, b) = (self.values[i], self.values[j]);
                    (self.values[i], self.values[j]) =
                        (a * cos + sin * b, b * cos - sin.conj() * a);
                }
            }
        }
        self
    }

    pub fn map(&self, mut value: impl FnMut(usize, usize, Complex64) -> Complex64) -> Self {
        Self::from_fn([self.rows, self.columns], |row, column| {
            value(row, column, self[(row, column)])
        })
    }

    pub fn rounded(&self, site: &Site) -> Self {
        self.map(|_, _, z| site.round(z))
    }

    pub fn adjoint(&self) -> Self {
        Self::from_fn([self.columns, self.rows], |row, column| self[(column, row)].conj())
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        let largest = self.values.iter().map(Complex64::l1_norm).fold(f64::MIN_POSITIVE, f64::max);
        self.values.iter().map(|z| (z / largest).norm_sqr()).sum::<f64>().sqrt() * largest
    }

    /// The norm of `self` less the product of the `factors`. For a large matrix it is estimated
    /// from the effect on a few random columns, which takes quadratic time.
    pub fn distance(&self, factors: &[&Self]) -> f64 {
        const PROBES: usize = 4;
        let mut rng = StdRng::seed_from_u64(0);
        let probes = match self.columns {
            ..=20 => Self::identity(self.columns),
            _ => Self::from_fn([self.columns, PROBES], |_, _| {
                Complex64::from_polar((PROBES as f64).sqrt().recip(), rng.random_range(0.0..TAU))
            }),
        };
        let product = factors.iter().rev().fold(probes.clone(), |right, &left| left * &right);
        (&(self * &probes) - &product).norm()
    }

    pub fn is_zero_where(&self, is_outside: impl Fn(usize, usize) -> bool) -> bool {
        let mut all = self.values.iter().enumerate();
        all.all(|(at, z)| {
            !is_outside(at / self.columns, at % self.columns) || *z == Complex64::ZERO
        })
    }

    pub fn diagonal(&self) -> impl Iterator<Item = Complex64> {
        (0..self.rows.min(self.columns)).map(|at| self[(at, at)])
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = Complex64;

    fn index(&self, (row, column): (usize, usize)) -> &Complex64 {
        &self.values[row * self.columns + column]
    }
}

/// The sum of `a * conj(b)`. It is pairwise, so that its own error stays far below the bounds.
fn dot(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    if a.len() <= 16 {
        return a.iter().zip(b).map(|(a, b)| a * b.conj()).sum();
    }
    let half = a.len() / 2;
    dot(&a[..half], &b[..half]) + dot(&a[half..], &b[half..])
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, other: Self) -> Matrix {
        assert_eq!(self.columns, other.rows);
        let columns = other.adjoint();
        Matrix::from_fn([self.rows, other.columns], |row, column| {
            let [a, b] = [(self, row), (&columns, column)]
                .map(|(all, at)| &all.values[at * self.columns..][..self.columns]);
            dot(a, b)
        })
    }
}

impl Sub for &Matrix {
    type Output = Matrix;

    fn sub(self, other: Self) -> Matrix {
        assert_eq!([self.rows, self.columns], [other.rows, other.columns]);
        self.map(|row, column, z| z - other[(row, column)])
    }
}
