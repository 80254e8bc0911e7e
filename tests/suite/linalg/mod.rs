//! Factorisations, solves and decompositions, beyond the small cases that tensors.rs compares with PyTorch.

mod cases;
mod convergence;
mod decompositions;
mod degenerate;
mod dereverberate;
mod exponential;
mod gradients;
mod hard;
mod least_squares;
mod matrix;
mod operands;
mod residuals;
mod singular;
mod tensor_network;

use std::path::Path;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    for add in [
        convergence::add,
        decompositions::add,
        degenerate::add,
        dereverberate::add,
        exponential::add,
        gradients::add,
        hard::add,
        least_squares::add,
        operands::add,
        residuals::add,
        singular::add,
        tensor_network::add,
    ] {
        add(tests);
    }
}

/// The tests of the outside files, whose folders lie beside that of the test `vectors`.
pub fn add_outside(tests: &mut Tests, vectors: &Path) {
    residuals::add_outside(tests, &vectors.with_file_name("matrices"));
    decompositions::add_outside(tests, &vectors.with_file_name("matrices"));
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
