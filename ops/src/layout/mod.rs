//! Shapes, strides and windows.

mod walk;
mod window;

pub use walk::{Dims, Lines, Run, Strides, Walk, dense_strides, element_strides};
pub use window::{Frames, Window, inverse};

/// A shape as `[outer, len, inner]`, with the axes before `axis` merged, and those after it.
pub fn merged_around(shape: &[usize], axis: usize) -> [usize; 3] {
    [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()]
}
