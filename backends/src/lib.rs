//! The Burn backend extension behind `burn-argand`, and the dispatch tables.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand` re-exports.

mod autodiff;
#[cfg(any(feature = "cube", feature = "flex"))]
mod cache;
mod contraction;
#[cfg(feature = "cube")]
mod cube;
mod error;
mod extension;
mod fill;
#[cfg(feature = "flex")]
mod flex;
mod queued;
#[cfg(feature = "remote")]
pub mod remote;
mod shape;
mod sharing;
mod spec;
pub mod table;
mod tensors;
mod update;
mod views;

pub use contraction::{Axes, Factor, Method, ProductSpec, SolveSpec, shape_of};
#[cfg(feature = "cube")]
pub use cube::configure_cubecl;
pub use error::{Error, raise};
pub use extension::ComplexOps;
pub use fill::filled;
pub use shape::{MAX_ELEMENTS, SLAB, element_shape, is_countable, stored_shape};
pub use sharing::hold;
pub use spec::{
    AssignSpec, AxisSpec, Choice, FftSpec, GatherSpec, MapSpec, ReduceSpec, ScanSpec, ScatterSpec,
    wide,
};
pub use tensors::Tensors;
pub use update::Update;
