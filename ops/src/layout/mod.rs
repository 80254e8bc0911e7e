//! Shapes, strides and windows.

mod walk;
mod window;

pub(crate) use walk::Lines;
pub use walk::{Run, Walk, dense_strides, element_strides};
pub use window::{Frames, Window, inverse};
