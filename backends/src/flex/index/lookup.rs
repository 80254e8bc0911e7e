//! Following an index tensor: what gather and scatter have in common.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use argand_ops::expr::Kind;
use argand_ops::layout::{Run, Strides, Walk};
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::{DType, Element, IntDType};
use burn_flex::{Flex, FlexTensor};
use bytemuck::Pod;

use crate::flex::storage::Elements;

/// A type that indices are read in.
pub(super) trait Index: Element + Pod + Into<i64> {
    /// A negative index is past every bound.
    #[inline(always)]
    fn position(self) -> usize {
        usize::try_from(self.into() as u64).unwrap_or(usize::MAX)
    }
}

impl Index for i32 {}
impl Index for i64 {}

/// Indices as one of the two types that are read.
pub(super) fn readable(indices: FlexTensor) -> FlexTensor {
    if indices.dtype() == DType::I32 { indices } else { Flex::int_cast(indices, IntDType::I64) }
}

pub(super) fn flag(has_bad_index: bool) -> FlexTensor {
    FlexTensor::filled_typed([1].into(), DType::I32, i32::from(has_bad_index))
}

/// Pairs each element of a shape with the element of an indexed array that its index chooses.
pub(super) struct Lookup {
    indices: Elements,
    /// Over the indices, and over the indexed array with its axis `dim` held at zero.
    walk: Walk,
    axis: Axis,
    /// Whether a visit has met an index out of range.
    has_bad_index: AtomicBool,
}

/// What is done with the pairs of a [`Lookup`]. Positions count elements, and offsets count numbers.
pub(super) trait Visitor: Sized {
    /// For an element whose index is in range.
    fn pair(&mut self, position: usize, offset: isize);

    /// For elements whose indices are not.
    #[inline(always)]
    fn skip(&mut self, _positions: Range<usize>) {}

    /// For elements from the position `first` on, whose `indices` choose among `bound` adjacent ones from
    /// `offset` on. It says whether an index was out of range.
    #[inline(always)]
    fn line(&mut self, first: usize, indices: &[impl Index], offset: isize, bound: usize) -> bool {
        let mut axis = Axis { stride: 2, bound, has_bad_index: false };
        (first..)
            .zip(indices)
            .for_each(|(position, &index)| axis.visit(self, position, index, offset));
        axis.has_bad_index
    }

    /// For elements that are paired with adjacent ones, from `offset` on.
    #[inline(always)]
    fn slice(&mut self, positions: Range<usize>, offset: isize) {
        for (at, position) in (0..).zip(positions) {
            self.pair(position, offset + 2 * at);
        }
    }
}

impl Lookup {
    pub(super) fn new(
        indices: FlexTensor,
        shape: &[usize],
        (dim, bound): (usize, usize),
        mut indexed: Strides,
    ) -> Self {
        let indices = Elements::new(readable(indices), Kind::Real);
        let stride = core::mem::take(&mut indexed[dim]);
        let walk = Walk::new(shape, &[&indices.strides, &indexed]);
        Self {
            indices,
            walk,
            axis: Axis { stride, bound, has_bad_index: false },
            has_bad_index: AtomicBool::new(false),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.walk.count()
    }

    /// The output of an op that checks its own indices, once all have been visited.
    pub(super) fn flag(&self) -> FlexTensor {
        flag(self.has_bad_index.load(Ordering::Relaxed))
    }

    /// Shows the `visitor` these `elements`, in order.
    #[inline(always)]
    pub(super) fn visit(&self, elements: Range<usize>, visitor: impl Visitor) {
        match self.indices.dtype() {
            DType::I32 => self.visit_as::<i32>(elements, visitor),
            _ => self.visit_as::<i64>(elements, visitor),
        }
    }

    #[inline(always)]
    fn visit_as<I: Index>(&self, elements: Range<usize>, mut visitor: impl Visitor) {
        let (indices, mut axis) = (self.indices.numbers::<I>(), self.axis);
        let mut first = elements.start;
        for (own, layer) in self.walk.runs(0, elements.clone()).zip(self.walk.runs(1, elements)) {
            let Run { offset, step, len } = layer;
            match (own.step, step) {
                (1, 0) if axis.stride == 2 => {
                    let (indices, bound) = (indices.run(own.offset, len), axis.bound);
                    axis.has_bad_index |= visitor.line(first, indices, offset, bound);
                }
                (0, 2) => match axis.offset(indices.run(own.offset, 1)[0]) {
                    Some(chosen) => visitor.slice(first..first + len, offset + chosen),
                    None => visitor.skip(first..first + len),
                },
                _ => {
                    for at in 0..len as isize {
                        let index = indices.run(own.offset + at * own.step, 1)[0];
                        axis.visit(&mut visitor, first + at as usize, index, offset + at * step);
                    }
                }
            }
            first += len;
        }
        if axis.has_bad_index {
            self.has_bad_index.store(true, Ordering::Relaxed);
        }
    }
}

/// The indexed axis. A visit has a copy of its own, which stays in registers.
#[derive(Clone, Copy)]
struct Axis {
    stride: isize,
    bound: usize,
    has_bad_index: bool,
}

impl Axis {
    #[inline(always)]
    fn offset(&mut self, index: impl Index) -> Option<isize> {
        if index.position() >= self.bound {
            core::hint::cold_path();
            self.has_bad_index = true;
            return None;
        }
        Some(index.position() as isize * self.stride)
    }

    /// `base` is the offset of the partner that the index zero would choose.
    #[inline(always)]
    fn visit(
        &mut self,
        visitor: &mut impl Visitor,
        position: usize,
        index: impl Index,
        base: isize,
    ) {
        match self.offset(index) {
            Some(offset) => visitor.pair(position, base + offset),
            None => visitor.skip(position..position + 1),
        }
    }
}
