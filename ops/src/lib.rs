//! Complex maths, atomics, expressions and kernels for CubeCL.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand::kernel` re-exports. It knows nothing of Burn.

pub mod atomic;
mod combiner;
mod complex;
pub mod elimination;
pub mod expr;
pub mod fft;
mod fold;
pub mod kernels;
pub mod layout;
pub mod product;
mod real;
mod stored;
mod window;

/// Returns the formatted message as an error, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

pub use combiner::Combiner;
pub use complex::{Complex, ComplexExpand, Order, SharedComplex};
pub use fold::{Fold, Partial, Running};
pub use real::{Real, RealOperand};
pub use window::{Frames, Window, inverse};
