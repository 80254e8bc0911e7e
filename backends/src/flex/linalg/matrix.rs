//! A dense column-major matrix on the host.

use core::ops::{Index, IndexMut};

use faer::diag::DiagMut;
use faer::{ColMut, MatMut, MatRef};

use super::entry::Entry;
use crate::flex::memory::with_capacity;

pub(super) struct Matrix<E> {
    /// With zeros between the columns, if those are padded.
    pub(super) cells: Vec<E>,
    stride: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl<E: Entry> Matrix<E> {
    pub(super) fn zeros([rows, columns]: [usize; 2]) -> Self {
        // Columns that are a power of two apart would evict each other from the cache.
        let stride = if columns > 1 && rows.is_multiple_of(64) { rows + 8 } else { rows };
        let mut cells = with_capacity(stride * columns);
        cells.resize(stride * columns, E::zero());
        Self { cells, stride, rows, columns }
    }

    /// A copy of a block.
    pub(super) fn of(block: MatRef<E>) -> Self {
        let mut copy = Self::zeros(block.shape().into());
        for (to, from) in copy.columns_mut().zip(block.col_iter()) {
            to.copy_from_slice(from.try_as_col_major().expect("it is column-major").as_slice());
        }
        copy
    }

    #[inline(always)]
    pub(super) fn column(&self, column: usize) -> &[E] {
        &self.cells[column * self.stride..][..self.rows]
    }

    #[inline(always)]
    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut [E]> {
        self.cells.chunks_mut(self.stride).map(|column| &mut column[..self.rows])
    }

    /// A column, and those after it.
    #[inline(always)]
    pub(super) fn split(&mut self, column: usize) -> (&mut [E], impl Iterator<Item = &mut [E]>) {
        let (own, later) = self.cells[column * self.stride..].split_at_mut(self.stride);
        (
            &mut own[..self.rows],
            later.chunks_mut(self.stride).map(|column| &mut column[..self.rows]),
        )
    }

    pub(super) fn view(&self) -> MatRef<'_, E> {
        MatRef::from_column_major_slice(&self.cells, self.stride, self.columns)
            .subrows(0, self.rows)
    }

    /// One row, as `faer` takes eigenvalues and singular values.
    pub(super) fn as_diagonal(&mut self) -> DiagMut<'_, E> {
        ColMut::from_slice_mut(&mut self.cells).as_diagonal_mut()
    }

    pub(super) fn view_mut(&mut self) -> MatMut<'_, E> {
        MatMut::from_column_major_slice_mut(&mut self.cells, self.stride, self.columns)
            .subrows_mut(0, self.rows)
    }
}

impl<E> Index<(usize, usize)> for Matrix<E> {
    type Output = E;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &E {
        &self.cells[column * self.stride + row]
    }
}

impl<E> IndexMut<(usize, usize)> for Matrix<E> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut E {
        &mut self.cells[column * self.stride + row]
    }
}
