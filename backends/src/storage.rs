//! The shapes and precisions of elements, and of the numbers that store them.

use argand_ops::expr::Kind;
use burn_core::tensor::{DType, Shape};

/// The most elements of a broadcast, which a reduction may go through without storing them. With 32-bit
/// addresses, as in a browser, an `isize` must still count their parts.
pub const MAX_ELEMENTS: u64 = if usize::BITS < 64 { (1 << 30) - 1 } else { 1 << 40 };

/// A long expression over a larger broadcast is reduced this many elements at a time.
pub const SLAB: usize = 1 << 20;

/// Whether a shape stays within [`MAX_ELEMENTS`], even were its empty axes one long.
pub fn is_countable(shape: impl IntoIterator<Item = u64>) -> bool {
    shape.into_iter().fold(1u64, |count, len| count.saturating_mul(len.max(1))) <= MAX_ELEMENTS
}

/// The shape that stores elements of `shape`: for complex ones, its last axis is doubled.
pub fn stored_shape(shape: &[usize], kind: Kind) -> Shape {
    let mut stored = shape.to_vec();
    stored[shape.len() - 1] *= kind.parts();
    stored.into()
}

/// The inverse of [`stored_shape`].
pub fn element_shape(stored: &[usize], kind: Kind) -> Vec<usize> {
    let mut shape = stored.to_vec();
    shape[stored.len() - 1] /= kind.parts();
    shape
}

/// The type that parts of `dtype` are computed in.
pub fn wide(dtype: DType) -> DType {
    if dtype == DType::F64 { dtype } else { DType::F32 }
}
