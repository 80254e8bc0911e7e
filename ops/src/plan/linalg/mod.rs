//! What a factorisation decides before it launches.

mod decomposition;
mod layout;
mod polar;
mod regimes;
mod sweep;
mod tridiagonal;

pub use self::{decomposition::*, regimes::*, sweep::*};
pub(crate) use self::{layout::*, polar::*, tridiagonal::*};

/// The most rows of an LU factorisation, whose row numbers are held as `f32`.
pub const MAX_LU_ROWS: usize = 1 << 24;
