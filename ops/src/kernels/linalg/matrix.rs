//! A batch of matrices in device memory, and the blocks of it that an algorithm works on.

use core::ops::{Bound, RangeBounds};

use crate::kernels::launch::{Labelled, LaunchDims, MatricesLaunch, View};
use crate::layout::Walk;

/// The last two axes are the rows and the columns.
#[derive(Clone, Debug)]
pub struct MatrixView(pub(super) Labelled);

impl MatrixView {
    /// Repeats the matrices of `view` over a `batch`.
    ///
    /// # Panics
    ///
    /// If its own batch does not broadcast to that.
    pub fn new(view: View, batch: &[usize]) -> Self {
        let shape = [batch, &view.shape[batch.len()..]].concat();
        let mut strides = view.strides_over(&shape);
        strides[batch.len()..].copy_from_slice(&view.strides[batch.len()..]);
        Self(Labelled { view: View { shape, strides, ..view }, is_conjugated: false })
    }

    pub(super) fn view(&self) -> &View {
        &self.0.view
    }

    pub(super) fn batch(&self) -> &[usize] {
        &self.view().shape[..self.view().shape.len() - 2]
    }

    pub(super) fn count(&self) -> usize {
        self.batch().iter().product()
    }

    /// The rows and the columns.
    pub(super) fn sides(&self) -> [usize; 2] {
        *self.view().shape.last_chunk().expect("a matrix has two axes")
    }

    pub(super) fn steps(&self) -> [isize; 2] {
        *self.view().strides.last_chunk().expect("a matrix has two axes")
    }

    /// # Panics
    ///
    /// If it reaches outside the matrices.
    pub(super) fn block(
        &self,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Self {
        let axis = self.batch().len();
        self.clone().narrowed(axis, rows).narrowed(axis + 1, columns)
    }

    fn narrowed(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let view = &mut self.0.view;
        let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        let end =
            if let Bound::Excluded(&end) = range.end_bound() { end } else { view.shape[axis] };
        assert!(start <= end && end <= view.shape[axis], "{view:?} has no {start}..{end}");
        view.shape[axis] = end - start;
        view.start = view.start.wrapping_add_signed(start as isize * view.strides[axis]);
        self
    }

    pub(super) fn transposed(&self) -> Self {
        let (mut turned, axis) = (self.clone(), self.batch().len());
        turned.0.view.shape.swap(axis, axis + 1);
        turned.0.view.strides.swap(axis, axis + 1);
        turned
    }

    pub(super) fn adjoint(&self) -> Self {
        let mut turned = self.transposed();
        turned.0.is_conjugated ^= true;
        turned
    }

    /// That of square matrices, as a column.
    pub(super) fn diagonal(&self) -> Self {
        let mut column = self.block(.., ..1);
        column.0.view.strides[self.batch().len()] += self.steps()[1];
        column
    }

    /// Its first rows as a further batch of `count` matrices of this `height`.
    pub(super) fn chunks(&self, count: usize, height: usize) -> Self {
        let (mut all, axis) = (self.block(..count * height, ..), self.batch().len());
        all.0.view.shape.splice(axis..=axis, [count, height]);
        all.0.view.strides.insert(axis, self.steps()[0] * height as isize);
        all
    }

    pub(super) fn bind(&self, dims: &LaunchDims) -> MatricesLaunch {
        let (View { shape, strides, .. }, axis) = (self.view(), self.batch().len());
        let batch = Walk::new(&shape[..axis], &[&strides[..axis]]);
        let [rows, columns] = [axis, axis + 1].map(|own| (&shape[own..=own], &strides[own..=own]));
        self.0.bind_axes([(&batch.shape, &batch.strides[0]), rows, columns], dims)
    }
}
