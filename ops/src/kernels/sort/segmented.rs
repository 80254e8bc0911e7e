//! Choosing the sort for a device and a length.

use cubecl::server::Handle;

use super::entries::Segments;
use super::{chunks, enumeration, multisplit};
use crate::kernels::launch::Grid;

/// Sorts each segment by its keys, which have this many `bits`.
///
/// # Safety
///
/// `entries` must hold the segments.
pub(crate) unsafe fn sort(grid: Grid, entries: Handle, segments: Segments, bits: u32) -> Handle {
    let grid = grid.for_work(8 * segments.entries());
    // SAFETY: the caller vouches for the entries.
    unsafe {
        match grid.plane {
            _ if segments.len <= grid.per_traversal(128, 32) => {
                enumeration::sort(grid, entries, segments)
            }
            Some(size) => multisplit::sort(grid, entries, segments, bits, size as usize),
            None => chunks::sort(grid, entries, segments, bits),
        }
    }
}
