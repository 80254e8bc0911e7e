//! What a factorisation decides before it launches.

mod layout;
mod regimes;
mod sweep;

pub(crate) use self::layout::*;
pub use self::{regimes::*, sweep::*};

/// The most rows of an LU factorisation, whose row numbers are held as `f32`.
pub const MAX_LU_ROWS: usize = 1 << 24;
