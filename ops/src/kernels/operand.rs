//! Finding an array's elements from their coordinates, inside a kernel.

use cubecl::prelude::*;

use super::column::Column;
use crate::{Complex, Real};

pub(super) fn sizes(values: &[usize]) -> SequenceArg<usize> {
    values.iter().copied().collect()
}

/// Strides are never negative on a CubeCL device, as `View::new` checks.
pub(super) fn strides(values: &[isize]) -> SequenceArg<usize> {
    values.iter().map(|&stride| stride as usize).collect()
}

/// The coordinates of the element at `position` in row-major order.
#[cube]
pub(super) fn coordinates(position: usize, shape: &Sequence<usize>) -> Sequence<usize> {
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

#[cube]
pub(super) fn offset(coordinates: &Sequence<usize>, strides: &Sequence<usize>) -> usize {
    let mut sum = 0usize;
    #[unroll]
    for axis in 0..strides.len() {
        sum += coordinates[axis] * strides[axis];
    }
    sum
}

/// How the elements of a row are spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Spacing {
    Adjacent,
    Repeated,
    Strided,
}

/// An input or output of the map kernel, read a row at a time.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Operand {
    pub(super) column: Column,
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
impl Operand {
    /// Where the row at these coordinates starts.
    pub(super) fn row(&self, coordinates: &Sequence<usize>) -> usize {
        offset(coordinates, &self.row_strides)
    }

    /// Reads `lanes` elements of a row, starting at `first`.
    pub(super) fn read<F: Real>(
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
            let numbers = self.column.read_run::<F>(start, comptime!(per_run * parts));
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

    /// Writes adjacent elements of a row, starting at `first`.
    pub(super) fn write<F: Real>(
        &mut self,
        row: usize,
        first: usize,
        values: &Sequence<Complex<F>>,
    ) {
        let mut numbers = Sequence::<F>::new();
        #[unroll]
        for lane in 0..values.len() {
            let value = values[lane];
            numbers.push(value.re);
            if comptime!(self.parts == 2) {
                numbers.push(value.im);
            }
        }
        let start = self.position(row, first);
        self.column.write_run::<F>(start, &numbers);
    }

    fn position(&self, row: usize, element: usize) -> usize {
        match comptime!(self.spacing) {
            Spacing::Adjacent => row + element * comptime!(self.parts),
            Spacing::Repeated => row,
            Spacing::Strided => row + element * self.step,
        }
    }
}
