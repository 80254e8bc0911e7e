//! Factorisations of batches of matrices, and what is computed from them.
//!
//! Each has three regimes. One unit holds a small matrix in its `registers`, one cube holds a
//! medium one as a `tile`, and a `blocked` algorithm factorises panels as tiles and leaves the rest
//! to products. All matrices are complex, have elements, and are stored in the type that they are
//! computed in.

mod arithmetic;
mod cholesky;
mod copy;
mod determinant;
mod expm;
mod launcher;
mod lu;
mod matrix;
mod panel;
mod qr;
mod registers;
mod strip;
mod substitute;
mod transfer;
mod workspace;

pub use self::{launcher::Linalg, matrix::MatrixView, substitute::Permutation};
