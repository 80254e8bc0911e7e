//! Products, beyond the small cases that tensors.rs compares with PyTorch.

mod circuit;
mod einsum;
mod kernels;
mod misuse;
mod range;

use burn_argand::MatmulOptions;
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Tests;
use crate::site::{Site, c};

pub fn add(tests: &mut Tests) {
    for add in [circuit::add, einsum::add, kernels::add, misuse::add, range::add] {
        add(tests);
    }
}

/// Each strategy that the device has, forced.
fn strategies(site: &Site) -> Vec<(String, MatmulOptions)> {
    let all = site.table.matmul_strategies(site.dtype.into()).into_iter();
    all.map(|strategy| {
        (strategy.to_string().replace(' ', "_"), MatmulOptions::new().strategy(strategy))
    })
    .collect()
}

/// Seeded parts from -3 to 3, whose sums of products are exact in any order.
pub fn whole(seed: u64, len: usize) -> Vec<Complex64> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut part = || f64::from(rng.random_range(-3..=3));
    (0..len).map(|_| c(part(), part())).collect()
}

/// The defining sums of a batch of row-major products, in `f64`. A factor with one matrix repeats.
pub fn defined(a: &[Complex64], b: &[Complex64], [batch, m, k, n]: [usize; 4]) -> Vec<Complex64> {
    let element = |at: usize| {
        let (product, row, column) = (at / (m * n), at / n % m, at % n);
        let term = |t| {
            a[((product * m + row) * k + t) % a.len()]
                * b[((product * k + t) * n + column) % b.len()]
        };
        (0..k).map(term).sum()
    };
    (0..batch * m * n).map(element).collect()
}

/// The conjugate transposes of row-major matrices.
fn adjoint(values: &[Complex64], [rows, columns]: [usize; 2]) -> Vec<Complex64> {
    let size = rows * columns;
    (0..values.len())
        .map(|at| values[at / size * size + at % rows * columns + at % size / rows].conj())
        .collect()
}
