//! Finding the elements of the lines that are sorted.

use cubecl::prelude::*;

/// A dense array as `[outer, len, inner]`, and its result as `[outer, kept, inner]`.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Lines {
    /// `outer * inner`.
    pub(super) count: usize,
    pub(super) len: usize,
    pub(super) kept: usize,
    inner: usize,
    /// Whether `inner` is one, which spares a division.
    #[cube(comptime)]
    is_last_axis: bool,
}

pub(super) fn of([outer, len, inner]: [usize; 3], kept: usize) -> LinesLaunch {
    LinesLaunch::new(outer * inner, len, kept, inner, inner == 1)
}

#[cube]
impl Lines {
    /// The place of a line's element in an array whose lines have this `len`.
    pub(super) fn place(&self, line: usize, position: usize, len: usize) -> usize {
        if comptime!(self.is_last_axis) {
            line * len + position
        } else {
            (line / self.inner * len + position) * self.inner + line % self.inner
        }
    }
}
