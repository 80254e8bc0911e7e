//! Factorisations and solves, beyond the small cases that tensors.rs compares with PyTorch.

mod exponential;
mod gradients;
mod hard;
mod matrix;
mod operands;
mod residuals;
mod singular;

pub use residuals::add_outside;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    for add in
        [exponential::add, gradients::add, hard::add, operands::add, residuals::add, singular::add]
    {
        add(tests);
    }
}

/// The bound on a relative residual, in epsilons, for a matrix with this smaller side.
fn bound(side: usize) -> f64 {
    30.0 + 4.0 * (side as f64).sqrt()
}

/// The same for LU, whose elements may grow.
fn lu_bound(side: usize) -> f64 {
    30.0 + side as f64 / 8.0
}
