//! Complex maths, atomics, expressions and kernels for CubeCL.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand::kernel` re-exports. It knows nothing of Burn.

pub mod expr;
#[expect(missing_docs, reason = "it is internal, and a comment must say more than the name")]
pub mod kernels;
#[expect(missing_docs, reason = "as above")]
pub mod layout;
#[expect(missing_docs, reason = "as above")]
pub mod plan;
pub mod scalar;
mod simd;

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

pub use layout::{Frames, Window, inverse};
pub use scalar::combiner::Combiner;
pub use scalar::complex::{Complex, ComplexExpand, Order, SharedComplex};
pub use scalar::fold::{Fold, Partial, ScanState, product_of_four};
pub use scalar::real::compiler::is_nvidia_vulkan;
pub use scalar::real::{Real, RealOperand};
pub use simd::{even_and_odd_sums, vectorised};
