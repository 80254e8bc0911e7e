//! Maths on single values, written once for the host and for kernels.

pub mod atomic;
pub(crate) mod combiner;
pub(crate) mod complex;
pub(crate) mod fold;
pub mod linalg;
pub mod nufft;
pub(crate) mod op;
pub(crate) mod real;
pub(crate) mod stored;
