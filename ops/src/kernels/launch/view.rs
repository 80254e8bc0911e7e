//! A strided array in device memory, as the host describes it.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::buffer::{BufferLaunch, bind};
use crate::Window;
use crate::expr::Kind;
use crate::layout::{Strides, dense_strides};

/// Real or complex elements in a device buffer.
#[derive(Clone, Debug)]
pub struct View {
    pub(crate) handle: Handle,
    pub(crate) elem: ElemType,
    pub(crate) kind: Kind,
    pub(crate) shape: Vec<usize>,
    pub(crate) strides: Strides,
    /// The offset of the first element, which only a window moves from zero.
    pub(crate) start: usize,
}

impl View {
    /// Describes elements of `shape`, with `strides` as [`crate::layout::element_strides`] gives
    /// them.
    ///
    /// # Panics
    ///
    /// If an element would lie outside the buffer.
    pub fn new(
        handle: Handle,
        elem: ElemType,
        kind: Kind,
        shape: Vec<usize>,
        strides: Strides,
    ) -> Self {
        let array = Self { handle, elem, kind, shape, strides, start: 0 };
        let reach = |end: usize, (&len, &stride): (&usize, &isize)| {
            let stride = usize::try_from(stride).expect("a forward stride");
            end.checked_add(len.saturating_sub(1).checked_mul(stride)?)
        };
        let end = array.shape.iter().zip(&array.strides).try_fold(kind.parts(), reach);
        let fits = array.shape.contains(&0) || end.is_some_and(|end| end <= array.buffer_len());
        assert!(fits, "{array:?} reaches past its buffer");
        array
    }

    /// Describes a dense row-major array.
    pub fn dense(handle: Handle, elem: ElemType, kind: Kind, shape: Vec<usize>) -> Self {
        let strides = dense_strides(&shape, kind.parts());
        Self::new(handle, elem, kind, shape, strides)
    }

    /// The elements that `window` shows.
    ///
    /// # Panics
    ///
    /// If it reaches outside the array.
    #[must_use]
    pub fn through(&self, window: &Window) -> Self {
        let (offset, strides) = window.locate(&self.shape, &self.strides);
        let start = self.start.wrapping_add_signed(offset);
        Self { shape: window.shape().to_vec(), strides, start, ..self.clone() }
    }

    pub(crate) fn flipped(&self, axis: usize) -> Self {
        self.through(&Window::whole(&self.shape).flipped(axis))
    }

    pub(crate) fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// How many numbers its buffer holds.
    pub(crate) fn buffer_len(&self) -> usize {
        (self.handle.size_in_used() / self.elem.size() as u64) as usize
    }

    pub(crate) fn is_dense(&self) -> bool {
        let dense = dense_strides(&self.shape, self.kind.parts());
        (0..dense.len()).all(|axis| self.shape[axis] == 1 || self.strides[axis] == dense[axis])
    }

    /// Whether it fills its buffer from the start, in whatever order of its axes.
    pub(crate) fn is_packed(&self) -> bool {
        self.start == 0 && self.buffer_len() == self.kind.parts() * self.count()
    }

    /// Its strides for a walk over `shape`.
    ///
    /// # Panics
    ///
    /// If it does not broadcast to `shape`.
    pub(crate) fn strides_over(&self, shape: &[usize]) -> Strides {
        assert_eq!(self.shape.len(), shape.len(), "{self:?} has not the rank of {shape:?}");
        let stride = |axis: usize| match self.shape[axis] {
            1 => 0,
            len if len == shape[axis] => self.strides[axis],
            _ => panic!("{self:?} does not broadcast to {shape:?}"),
        };
        (0..shape.len()).map(stride).collect()
    }

    /// The widest vector, up to `most`, in which runs that start at multiples of `strides` can be
    /// read.
    pub(crate) fn aligned_width(&self, most: usize, strides: &[isize]) -> usize {
        let start = self.handle.offset_start.unwrap_or(0) as usize / self.elem.size();
        let offsets =
            strides.iter().fold(start | self.start | most, |all, &stride| all | stride as usize);
        1 << offsets.trailing_zeros()
    }

    /// Binds it for access an element at a time.
    pub(crate) fn buffer(&self) -> BufferLaunch {
        assert!(self.start == 0, "only a strided buffer can start at an offset");
        let moving = self.strides_over(&self.shape);
        self.buffer_of(self.aligned_width(self.kind.parts(), &moving))
    }

    pub(crate) fn buffer_of(&self, width: usize) -> BufferLaunch {
        BufferLaunch { binding: bind(&self.handle), elem: self.elem, width }
    }
}

/// The length of the longest buffer among `arrays`.
pub(crate) fn index_bound<'a>(arrays: impl IntoIterator<Item = &'a View>) -> usize {
    arrays.into_iter().map(View::buffer_len).max().unwrap_or(0)
}
