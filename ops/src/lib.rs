//! Complex maths, atomics, expressions and kernels for CubeCL.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand::kernel` re-exports. It knows nothing of Burn.

pub mod atomic;
mod combiner;
mod complex;
pub mod expr;
pub mod kernels;
pub mod layout;
mod real;
mod stored;

pub use combiner::Combiner;
pub use complex::{Complex, ComplexExpand, Order, SharedComplex};
pub use real::{Real, RealOperand};
