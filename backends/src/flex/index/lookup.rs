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
    fn position(self) -> u64 {
        self.into() as u64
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
    dim_stride: isize,
    bound: u64,
    /// Whether a visit has met an index out of range.
    has_bad_index: AtomicBool,
}

/// What is done with the pairs of a [`Lookup`]. Positions count elements, and offsets count numbers.
pub(super) trait Visitor {
    /// For an element whose index is in range.
    fn pair(&mut self, position: usize, offset: isize);

    /// For elements whose indices are not.
    #[inline(always)]
    fn skip(&mut self, _positions: Range<usize>) {}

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
        let dim_stride = core::mem::take(&mut indexed[dim]);
        let walk = Walk::new(shape, &[&indices.strides, &indexed]);
        Self {
            indices,
            walk,
            dim_stride,
            bound: bound as u64,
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

    #[cold]
    fn refused(&self, positions: Range<usize>) -> Range<usize> {
        self.has_bad_index.store(true, Ordering::Relaxed);
        positions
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
        let (indices, &Self { dim_stride, bound, .. }) = (self.indices.numbers::<I>(), self);
        let mut first = elements.start;
        for (own, layer) in self.walk.runs(0, elements.clone()).zip(self.walk.runs(1, elements)) {
            let Run { offset, step, len } = layer;
            let mut one = |at: usize, index: I, base: isize| match index.position() {
                index if index < bound => {
                    visitor.pair(first + at, base + index as isize * dim_stride)
                }
                _ => visitor.skip(self.refused(first + at..first + at + 1)),
            };
            match (own.step, step) {
                (1, 0) => {
                    for (at, &index) in indices.run(own.offset, len).iter().enumerate() {
                        one(at, index, offset);
                    }
                }
                (0, 2) => match indices.run(own.offset, 1)[0].position() {
                    index if index < bound => {
                        visitor.slice(first..first + len, offset + index as isize * dim_stride)
                    }
                    _ => visitor.skip(self.refused(first..first + len)),
                },
                _ => {
                    for at in 0..len as isize {
                        one(
                            at as usize,
                            indices.run(own.offset + at * own.step, 1)[0],
                            offset + at * step,
                        );
                    }
                }
            }
            first += len;
        }
    }
}
