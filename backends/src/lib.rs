//! The Burn backend extension behind `burn-argand`, and the dispatch tables.
//!
//! This crate is internal to `burn-argand` and may change in any release, apart from the items
//! that `burn_argand` re-exports.
// With no backend, nothing checks or runs a call.
#![cfg_attr(not(any(feature = "cube", feature = "flex")), allow(dead_code, unused_variables))]

mod autodiff;
#[cfg(any(feature = "cube", feature = "flex"))]
mod cache;
#[expect(missing_docs, reason = "it is internal, and a comment must say more than the name")]
mod call;
#[cfg(any(feature = "cube", feature = "flex"))]
mod conv;
#[cfg(feature = "cube")]
mod cube;
mod error;
mod extension;
#[cfg(feature = "flex")]
mod flex;
mod fusion;
#[cfg(any(feature = "cube", feature = "flex"))]
mod nufft;
#[cfg(feature = "remote")]
pub mod remote;
mod storage;
mod strategy;
pub mod table;
mod update;
#[cfg(feature = "remote")]
mod wire;

pub use call::*;
pub use error::{Error, raise};
#[cfg(feature = "cube")]
pub use extension::configure_cubecl;
pub use extension::{ComplexOps, Tensors, dispatch, filled, hold};
pub use storage::{MAX_ELEMENTS, SLAB, element_shape, is_countable, stored_shape, wide};
pub use strategy::{MatmulMethod, ScatterChoice, Strategy};
pub use update::Update;
