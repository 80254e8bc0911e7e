//! Linear algebra on batches. The axes before the vectors or matrices broadcast.
//!
//! A right-hand side may be real.
//!
//! Matrices may have any size that fits memory, and half precision is computed in `f32`. No plain
//! form waits for the device. A bad matrix spoils its own result and no other, and a `try_` form
//! waits and names it. Each of those has an async twin.

mod cholesky;
mod eig;
mod failure;
mod functions;
mod least_squares;
mod lu;
mod norm;
mod operands;
mod qr;
mod solve;
mod svd;
mod vectors;

pub use argand_ops::plan::linalg::Triangle;

pub use self::cholesky::{Cholesky, cholesky, try_cholesky, try_cholesky_async};
pub use self::eig::{
    eig, eigh, eigh_generalized, eigvals, eigvalsh, try_eig, try_eig_async, try_eigh,
    try_eigh_async, try_eigh_generalized, try_eigh_generalized_async,
};
pub use self::functions::{det, expm, matrix_power, slogdet};
pub use self::least_squares::{lstsq, matrix_rank, pinv};
pub use self::lu::{Lu, lu};
pub use self::norm::{MatrixNorm, matrix_norm};
pub use self::qr::qr;
pub use self::solve::{
    inverse, solve, solve_triangular, try_inverse, try_inverse_async, try_solve, try_solve_async,
    try_solve_triangular, try_solve_triangular_async,
};
pub use self::svd::{SvdOptions, svd, svd_with, svdvals, try_svd, try_svd_async};
pub use self::vectors::{matvec, outer};
