//! Factorisations of batches of matrices, and what is computed from them.
//!
//! Each has three regimes. One unit holds a small matrix in its `registers`, one cube holds a
//! medium one as a `tile`, and a `blocked` algorithm factorises panels as tiles and leaves the rest
//! to products. All matrices are complex, have elements, and are stored in the type that they are
//! computed in.

mod all_reduce;
mod arithmetic;
mod cholesky;
mod copy;
mod determinant;
mod eigh;
mod expm;
mod launcher;
mod lu;
mod matrix;
mod panel;
mod phases;
mod qr;
pub mod qr_algorithm;
mod registers;
mod scale;
mod strip;
mod substitute;
mod svd;
mod transfer;
mod workspace;

pub use self::{launcher::Linalg, matrix::MatrixView, substitute::Permutation};
