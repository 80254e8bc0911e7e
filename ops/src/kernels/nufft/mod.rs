//! Moving values between non-uniform points and a grid. [`crate::plan::nufft`] explains the terms.

mod add_tiles;
mod bins;
mod interpolate;
mod points;
mod spread;
mod stage;
mod sweep;

pub use bins::sort_points;
pub use interpolate::interpolate;
pub use points::SortedPoints;
pub use spread::spread;
