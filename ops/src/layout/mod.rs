//! Shapes, strides and windows.

mod walk;
mod window;

pub use walk::{Dims, Lines, Run, Strides, Walk, dense_strides, element_strides};
pub use window::{Frames, Window, inverse};
