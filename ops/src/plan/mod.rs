//! What is decided before a launch, as plain data.

pub mod fft;
pub mod linalg;
pub mod matmul;
pub mod nufft;
mod strategy;

pub use strategy::*;

use crate::{Fold, Order};

/// The units of a cube on a GPU, unless it allows fewer.
pub const CUBE_UNITS: usize = 256;

/// The largest size that fits a `u32`. On a host with 32-bit addresses it is below one that has saturated.
pub(crate) const MAX_U32_SIZE: usize =
    if usize::BITS > u32::BITS { u32::MAX as usize } else { isize::MAX as usize };

/// More shared memory for a cube of products would leave a multiprocessor too few of them.
pub(crate) const SHARED_BYTES: usize = 36 << 10;

/// The units of a plane on NVIDIA's GPUs. Elsewhere too, this many should read adjacent memory
/// together.
pub(crate) const PLANE: usize = 32;

#[derive(Clone, Copy, Debug, Hash, serde::Serialize, serde::Deserialize)]
pub struct Scan {
    pub axis: usize,
    /// A sum, a product or an affine fold.
    pub fold: Fold,
    pub reverse: bool,
    pub exclusive: bool,
}

#[derive(Clone, Copy, Debug, Hash, serde::Serialize, serde::Deserialize)]
pub struct Sort {
    pub axis: usize,
    pub order: Order,
    pub is_descending: bool,
    /// How many of the first elements of each line are wanted.
    pub kept: usize,
}
