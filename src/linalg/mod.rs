//! Linear algebra on batches. The axes before the vectors or matrices broadcast.
//!
//! Matrices may have any size that fits memory, and half precision is computed in `f32`. No plain
//! form waits for the device. A bad matrix spoils its own result and no other, and a `try_` form
//! waits and names it.

mod cholesky;
mod failure;
mod functions;
mod lu;
mod operands;
mod qr;
mod solve;
mod vectors;

pub use argand_ops::plan::linalg::Triangle;

pub use self::cholesky::{Cholesky, cholesky, try_cholesky};
pub use self::functions::{det, expm, matrix_power, slogdet};
pub use self::lu::{Lu, lu};
pub use self::qr::qr;
pub use self::solve::{
    inverse, solve, solve_triangular, try_inverse, try_solve, try_solve_triangular,
};
pub use self::vectors::{matvec, outer};
