//! Factorisations and solves, beyond the small cases that tensors.rs compares with PyTorch.

mod dereverberate;
mod exponential;
mod gradients;
mod hard;
mod matrix;
mod operands;
mod residuals;
mod singular;

use std::path::Path;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    for add in [
        dereverberate::add,
        exponential::add,
        gradients::add,
        hard::add,
        operands::add,
        residuals::add,
        singular::add,
    ] {
        add(tests);
    }
}

/// The tests of the outside files, whose folders lie beside that of the test `vectors`.
pub fn add_outside(tests: &mut Tests, vectors: &Path) {
    residuals::add_outside(tests, &vectors.with_file_name("matrices"));
    dereverberate::add_outside(tests, &vectors.with_file_name("microphones"));
}

/// The bound on a relative residual, in epsilons, for a matrix with this smaller side.
fn bound(side: usize) -> f64 {
    30.0 + 4.0 * (side as f64).sqrt()
}

/// The same for LU, whose elements may grow.
fn lu_bound(side: usize) -> f64 {
    30.0 + side as f64 / 8.0
}
