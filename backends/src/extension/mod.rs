//! The Burn backend extension that every call passes through, and what guards it.

mod compose;
#[cfg(any(feature = "cube", feature = "flex"))]
mod execute;
#[cfg(feature = "cube")]
mod first_launch;
#[cfg(feature = "kernel-cache")]
mod kernel_cache;
mod queue;
#[cfg(feature = "cube")]
mod stream;
mod submit;
mod tensors;
#[cfg(any(feature = "cube", feature = "flex"))]
mod views;

pub(crate) use self::submit::*;
pub use self::{compose::*, queue::*, tensors::*};
#[cfg(any(feature = "cube", feature = "flex"))]
pub(crate) use self::{execute::*, views::*};
#[cfg(feature = "cube")]
pub use {first_launch::await_if_first, stream::configure_cubecl};

use burn_core as burn;
use burn_core::backend::{Backend, backend_extension};

use crate::call::Call;

/// The primitives of complex tensors, on interleaved storage.
#[backend_extension(
    Flex: cfg(feature = "flex"),
    Cube: cfg(feature = "cube"),
    Remote: cfg(feature = "remote"),
    Autodiff,
)]
pub trait ComplexOps: Backend {
    /// Runs a primitive. The caller has checked the shapes, devices and precisions of the `inputs`.
    fn run(call: Call, #[extension_type] inputs: Tensors<Self>) -> Tensors<Self>;
}

impl<B: ComplexOps> Tensors<B> {
    /// Runs a primitive on these inputs.
    #[must_use]
    pub fn run(self, call: impl Into<Call>) -> Self {
        B::run(call.into(), self)
    }
}
