//! Strided addressing inside a kernel.

use cubecl::prelude::*;

use super::buffer::Buffer;
use super::grid::LaunchDims;
use super::view::View;
use crate::{Complex, Real};

pub(crate) fn sizes(values: &[usize]) -> SequenceArg<usize> {
    values.iter().copied().collect()
}

/// For arrays that no window shows, whose strides are never negative.
pub(crate) fn strides(values: &[isize]) -> SequenceArg<usize> {
    values.iter().map(|&stride| stride as usize).collect()
}

/// The coordinates of the element at `position` in row-major order.
#[cube]
pub(crate) fn coordinates(position: usize, shape: &Sequence<usize>) -> Sequence<usize> {
    let rank = shape.len();
    let mut backward = Sequence::<usize>::new();
    let mut rest = position;
    #[unroll]
    for step in 1..rank {
        let len = shape[comptime!(rank - step)];
        let outer = rest / len;
        backward.push(rest - outer * len);
        rest = outer;
    }
    backward.push(rest);
    backward.reversed()
}

/// The coordinates `outer`, and then `inner`.
#[cube]
pub(crate) fn joined(outer: &Sequence<usize>, inner: &Sequence<usize>) -> Sequence<usize> {
    let mut all = Sequence::<usize>::new();
    #[unroll]
    for axis in 0..outer.len() {
        all.push(outer[axis]);
    }
    #[unroll]
    for axis in 0..inner.len() {
        all.push(inner[axis]);
    }
    all
}

#[cube]
pub(crate) fn offset(coordinates: &Sequence<usize>, strides: &Sequence<usize>) -> usize {
    let mut sum = 0usize;
    #[unroll]
    for axis in 0..strides.len() {
        sum += coordinates[axis] * strides[axis];
    }
    sum
}

/// How the elements of a row are spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spacing {
    Adjacent,
    Repeated,
    Strided,
}

impl View {
    /// Binds it for a walk with these strides, `lanes` elements at a time or else number by number.
    pub(crate) fn strided(
        &self,
        strides: &[isize],
        lanes: Option<usize>,
        dims: &LaunchDims,
    ) -> StridedBufferLaunch {
        let parts = self.kind.parts();
        let (&step, row_strides) = strides.split_last().expect("a walk has an axis");
        let spacing = match step {
            0 => Spacing::Repeated,
            _ if step == parts as isize => Spacing::Adjacent,
            _ => Spacing::Strided,
        };
        let width = match (lanes, spacing) {
            (None, _) => 1,
            (Some(lanes), Spacing::Adjacent) => self.aligned_width(lanes * parts, row_strides),
            (Some(_), _) => self.aligned_width(parts, strides),
        };
        StridedBufferLaunch::new(
            self.buffer_of(width),
            self.start,
            row_strides.iter().map(|&stride| dims.stride(stride)).collect(),
            dims.stride(step),
            spacing,
            parts,
        )
    }
}

/// An array that is read or written a row at a time.
#[derive(CubeType, CubeLaunch)]
pub(crate) struct StridedBuffer {
    pub(crate) buffer: Buffer,
    start: usize,
    /// The strides of all axes but the last.
    row_strides: Sequence<usize>,
    /// The stride of the last axis. Read only if the spacing is `Strided`.
    step: usize,
    #[cube(comptime)]
    spacing: Spacing,
    #[cube(comptime)]
    parts: usize,
}

#[cube]
impl StridedBuffer {
    /// Where the row at these coordinates starts.
    pub(crate) fn row(&self, coordinates: &Sequence<usize>) -> usize {
        self.start + offset(coordinates, &self.row_strides)
    }

    /// Reads `lanes` elements of a row, starting at `first`.
    pub(crate) fn read<F: Real>(
        &self,
        row: usize,
        first: usize,
        #[comptime] lanes: usize,
    ) -> Sequence<Complex<F>> {
        let parts = comptime!(self.parts);
        let per_run = comptime!(if self.spacing == Spacing::Adjacent { lanes } else { 1 });
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for run in 0..comptime!(lanes / per_run) {
            let start = self.position(row, first + run);
            let numbers = self.buffer.read_run::<F>(start, comptime!(per_run * parts));
            #[unroll]
            for lane in 0..per_run {
                let re = numbers[comptime!(lane * parts)];
                if comptime!(parts == 2) {
                    values.push(Complex::<F>::new(re, numbers[comptime!(2 * lane + 1)]));
                } else {
                    values.push(Complex::<F>::from_real(re));
                }
            }
        }
        values
    }

    /// Writes elements of a row, starting at `first`.
    pub(crate) fn write<F: Real>(
        &mut self,
        row: usize,
        first: usize,
        values: &Sequence<Complex<F>>,
    ) {
        let lanes = values.len();
        let per_run = comptime!(if self.spacing == Spacing::Adjacent { lanes } else { 1 });
        #[unroll]
        for run in 0..comptime!(lanes / per_run) {
            let mut numbers = Sequence::<F>::new();
            #[unroll]
            for lane in 0..per_run {
                let value = values[comptime!(run + lane)];
                numbers.push(value.re);
                if comptime!(self.parts == 2) {
                    numbers.push(value.im);
                }
            }
            let start = self.position(row, first + run);
            self.buffer.write_run::<F>(start, &numbers);
        }
    }

    /// Loads the vector that holds an element, and gives one of its numbers.
    pub(crate) fn prefetch<F: Real>(&self, row: usize, element: usize) -> F {
        let width = comptime!(self.buffer.width);
        let numbers = self.buffer.read_run::<F>(self.position(row, element), width);
        numbers[0]
    }

    fn position(&self, row: usize, element: usize) -> usize {
        match comptime!(self.spacing) {
            Spacing::Adjacent => row + element * comptime!(self.parts),
            Spacing::Repeated => row,
            Spacing::Strided => row + element * self.step,
        }
    }
}
