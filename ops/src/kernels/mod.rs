//! The kernels of the primitives, and the host code that launches them.
//!
//! Launches skip CubeCL's bounds checks. Each kernel stays inside the elements of its
//! [`View`](launch::View)s, whose constructor is where the caller vouches for them.

#![expect(clippy::needless_range_loop, reason = "kernels have no iterator adaptors")]

pub mod fft;
pub mod fold;
pub mod index;
pub mod launch;
pub mod linalg;
pub mod map;
pub mod matmul;
pub mod nufft;
pub mod sort;
