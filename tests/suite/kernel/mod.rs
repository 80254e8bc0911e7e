//! The scalar and the atomics that users' own kernels are given.

#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
mod atomics;
#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
mod custom_kernel;
#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
mod raw;
mod scalar;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
    atomics::add(tests);
    #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
    custom_kernel::add(tests);
    scalar::add(tests);
}
