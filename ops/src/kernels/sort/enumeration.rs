//! Enumeration sort, for short segments: an entry's place is the number of those that precede it.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::entries::{Segments, SortEntry, key};
use crate::kernels::launch::{Grid, bind, item, launch};
use crate::plan::Traversal;

/// # Safety
///
/// `entries` must hold the segments.
pub(super) unsafe fn sort(grid: Grid, entries: Handle, segments: Segments) -> Handle {
    let count = segments.entries();
    let (moved, dims) = (grid.scratch::<[u32; 2]>(count), grid.dims(count, 2 * count));
    // SAFETY: fewer than all entries of a segment precede any one of them.
    unsafe {
        launch!(grid, dims => move_to_ranks(
            bind(&entries), bind(&moved), count, segments.len, grid.traversal,
        ));
    }
    moved
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn move_to_ranks(
    entries: &[SortEntry],
    moved: &mut [SortEntry],
    count: usize,
    len: usize,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < count {
        let (own, first) = (entries[at], at / len * len);
        let mut rank = 0u32;
        for other in first..first + len {
            let theirs = key(entries[other]);
            rank += u32::cast_from((theirs < key(own)) | ((theirs == key(own)) & (other < at)));
        }
        moved[first + rank as usize] = own;
    }
}
