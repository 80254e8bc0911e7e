//! The Burn backend extension behind `burn-argand`, and the dispatch tables.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand` re-exports.

mod autodiff;
#[cfg(any(feature = "cube", feature = "flex"))]
mod cache;
mod call;
#[cfg(feature = "cube")]
mod cube;
mod error;
mod extension;
#[cfg(feature = "flex")]
mod flex;
mod fusion;
#[cfg(feature = "remote")]
pub mod remote;
mod shape;
mod sharing;
pub mod table;
mod update;

pub use call::map::{
    AssignSpec, AxisSpec, Choice, FftSpec, GatherSpec, MapSpec, ReduceSpec, ScanSpec, ScatterSpec,
    wide,
};
pub use call::matmul::{Axes, Factor, Method, ProductSpec, SolveSpec, shape_of};
pub use error::{Error, raise};
pub use extension::ComplexOps;
pub use extension::fill::filled;
#[cfg(feature = "cube")]
pub use extension::stream::configure_cubecl;
pub use extension::tensors::Tensors;
pub use shape::{MAX_ELEMENTS, SLAB, element_shape, is_countable, stored_shape};
pub use sharing::hold;
pub use update::Update;
