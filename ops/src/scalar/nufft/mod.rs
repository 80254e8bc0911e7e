//! The maths of one point of a non-uniform FFT: where it lies on the grid, and its gridding kernel.

mod coordinate;
mod fit;
mod kernel;

pub use coordinate::{cells_per_radian, locate, split_coordinate};
pub use kernel::{GriddingKernel, Width};
pub(crate) use kernel::{deconvolution, taps};
