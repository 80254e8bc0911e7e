//! The scalar steps of factorisations, on the host and in kernels. They have no branches.

#![expect(missing_docs, reason = "`CubeType` derives a public struct without any")]

mod determinant;
mod pivot;
mod reflector;
mod size;
mod taylor;

pub use self::{determinant::*, pivot::*, reflector::*, size::*, taylor::*};
