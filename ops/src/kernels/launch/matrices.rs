//! A batch of matrices inside a kernel. Its batch, lines and positions may each span several axes.

use cubecl::prelude::*;

use super::buffer::Buffer;
use super::grid::{Grid, LaunchDims};
use super::strided::{coordinates, offset, sizes};
use super::view::View;
use crate::layout::Walk;
use crate::plan::matmul::label_strides;
use crate::{Complex, Real};

/// An array whose axes run over labels. See [`crate::plan::matmul`].
#[derive(Clone, Debug)]
pub struct Labelled {
    pub(crate) view: View,
    pub(crate) is_conjugated: bool,
}

impl Labelled {
    /// Each of the `axes` of `view` runs over some of the labels, whose lengths are `lens`.
    ///
    /// # Panics
    ///
    /// If an axis is not as long as its labels together.
    pub fn new(view: View, axes: &[Vec<usize>], lens: &[usize], is_conjugated: bool) -> Self {
        let shape =
            axes.iter().map(|labels| labels.iter().map(|&label| lens[label]).product::<usize>());
        assert!(view.shape.iter().copied().eq(shape), "{view:?} has not the labels {axes:?}");
        let strides = label_strides(axes, &view.strides, lens);
        Self { view: View { shape: lens.to_vec(), strides, ..view }, is_conjugated }
    }

    /// Its stride along each label.
    pub fn strides(&self) -> &[isize] {
        &self.view.strides
    }

    /// Binds it as array number `array` of the walks along its batch, its lines and a line.
    pub(crate) fn bind(
        &self,
        walks: [&Walk; 3],
        array: usize,
        dims: &LaunchDims,
    ) -> MatricesLaunch {
        let walks = walks.map(|walk| Walk::new(&walk.shape, &[&walk.strides[array]]));
        self.bind_axes(walks.each_ref().map(|walk| (&walk.shape[..], &walk.strides[0][..])), dims)
    }

    /// The same from the shapes and the strides of those three.
    pub(crate) fn bind_axes(
        &self,
        axes: [(&[usize], &[isize]); 3],
        dims: &LaunchDims,
    ) -> MatricesLaunch {
        let parts = self.view.kind.parts();
        let width = self.view.aligned_width(parts, self.strides());
        let [batch, lines, along] = axes.map(|(shape, strides)| {
            let strides = strides.iter().map(|&stride| dims.stride(stride / width as isize));
            StridedAxesLaunch::new(sizes(shape), strides.collect())
        });
        let (buffer, start) = (self.view.buffer_of(width), self.view.start / width);
        let sign = if self.is_conjugated { -1.0 } else { 1.0 };
        MatricesLaunch::new(buffer, start, batch, lines, along, sign, parts)
    }
}

impl Grid<'_> {
    /// A browser refuses a kernel that binds the buffer that it writes a second time, even for another block.
    /// So those of the `arguments` that share the buffer of the `written` one get a single binding. They must
    /// be the kernel's first buffers, in order.
    pub(crate) fn bind_once(&self, arguments: &mut [&mut MatricesLaunch], written: usize) {
        if !self.may_be_browser {
            return;
        }
        let memory = arguments[written].buffer.memory();
        let buffers = arguments.iter_mut().map(|matrices| &mut matrices.buffer);
        let mut sharing = buffers.enumerate().filter(|(_, buffer)| buffer.memory() == memory);
        let (position, first) = sharing.next().expect("the written one is among them");
        for (_, other) in sharing {
            assert!((other.elem, other.width) == (first.elem, first.width));
            other.binding = BufferArg::alias(position, 0);
        }
    }
}

/// Several axes under one linear index.
#[derive(CubeType, CubeLaunch)]
pub(crate) struct StridedAxes {
    shape: Sequence<usize>,
    strides: Sequence<usize>,
}

#[cube]
impl StridedAxes {
    pub(crate) fn offset(&self, index: usize) -> usize {
        offset(&coordinates(index, &self.shape), &self.strides)
    }
}

/// An element is at the sum of a `matrix`, and of an offset in `lines` and in `along`.
#[derive(CubeType, CubeLaunch)]
pub(crate) struct Matrices {
    buffer: Buffer,
    start: usize,
    batch: StridedAxes,
    pub(crate) lines: StridedAxes,
    pub(crate) along: StridedAxes,
    /// Of the imaginary parts that are read.
    sign: f32,
    #[cube(comptime)]
    pub(crate) parts: usize,
}

#[cube]
impl Matrices {
    pub(crate) fn matrix(&self, index: usize) -> usize {
        self.start + self.batch.offset(index)
    }

    /// The place of an element of the matrix that starts at `matrix`.
    pub(crate) fn at(&self, matrix: usize, line: usize, position: usize) -> usize {
        matrix + self.lines.offset(line) + self.along.offset(position)
    }

    pub(crate) fn read<F: Real>(&self, at: usize) -> Complex<F> {
        self.signed::<F>(self.load::<F>(at))
    }

    /// An element as it is stored. The load can stay in flight until it is [signed](Self::signed).
    pub(crate) fn load<F: Real>(&self, at: usize) -> Complex<F> {
        let numbers = self.buffer.read_vectors::<F>(at, comptime!(self.parts));
        Complex::<F>::new(
            numbers[0],
            if comptime!(self.parts == 2) { numbers[1] } else { F::new(0.0) },
        )
    }

    /// Starts a copy of what [`Self::load`] gives. See [`Buffer::copy_async`].
    pub(crate) fn copy_async<F: Real>(
        &self,
        at: usize,
        shared: &mut Vector<F, Const<2>>,
        cell: usize,
        exists: bool,
    ) {
        self.buffer.copy_async::<F>(at, comptime!(self.parts), shared, cell, exists);
    }

    pub(crate) fn signed<F: Real>(&self, value: Complex<F>) -> Complex<F> {
        Complex::<F>::new(value.re, value.im * F::cast_from(self.sign))
    }

    pub(crate) fn write<F: Real>(&mut self, at: usize, value: Complex<F>) {
        let mut numbers = Sequence::<F>::new();
        numbers.push(value.re);
        if comptime!(self.parts == 2) {
            numbers.push(value.im);
        }
        self.buffer.write_vectors::<F>(at, &numbers);
    }
}
