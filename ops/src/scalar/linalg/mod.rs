//! The scalar steps of factorisations, on the host and in kernels. They have no branches.

#![expect(missing_docs, reason = "`CubeType` derives a public struct without any")]

mod determinant;
mod phase;
mod pivot;
mod reflector;
mod rotation;
mod scaling;
mod size;
mod taylor;

pub(crate) use self::rotation::*;
pub use self::{determinant::*, phase::*, pivot::*, reflector::*, scaling::*, size::*, taylor::*};
