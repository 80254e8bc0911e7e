//! Eigenvalues and eigenvectors of Hermitian matrices.
//!
//! A small matrix takes the QR algorithm. A large one is reduced to tridiagonal form, which is solved by
//! divide and conquer. That has no iteration whose length depends on the matrix.

mod merge;
mod secular;
mod table;
mod tridiagonalize;

use cubecl::prelude::*;

use super::copy::Elements;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::scale::Rescale;
use crate::kernels::launch::{Matrices, launch};
use crate::plan::linalg::{MAX_ITERATED, Problem};
use crate::{Complex, Real};

/// How a matrix is made Hermitian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Hermitian {
    FromLower,
    /// `-(a + a^H) / 2`.
    NegatedPart,
}

impl<F: Real> Linalg<'_, F> {
    /// The `outputs` are a row of ascending eigenvalues, and the eigenvectors if wanted.
    pub fn eigh(&self, outputs: &[MatrixView], a: &MatrixView) {
        let [side, _] = a.sides();
        if side <= MAX_ITERATED {
            return self.qr_algorithm(Problem::Hermitian, outputs, a);
        }
        let (values, vectors) = (&outputs[0], outputs.get(1));
        let work = self.hermitian(self.scratch(a, side, side), a, Hermitian::FromLower);
        let largest = self.largest_parts(&work);
        self.rescale(&work, &largest, Rescale::Shrink);
        self.blocked_eigh(values, vectors, work);
        self.rescale(values, &largest, Rescale::Eigenvalues);
        if let Some(vectors) = vectors {
            self.fix_phases(vectors, None, values);
        }
    }

    /// Writes the matrices into dense `room`, in the layout that [`Self::blocked_eigh`] is fastest on.
    pub(super) fn hermitian(&self, room: MatrixView, a: &MatrixView, how: Hermitian) -> MatrixView {
        assert!(room.sides() == a.sides() && a.sides()[0] == a.sides()[1]);
        // Without planes each unit of a GPU has a row, and neighbours should read adjacent elements.
        let by_columns = !self.regimes.has_planes && self.regimes.units > 1;
        let work = if by_columns { room.transposed() } else { room };
        let (dims, elements) = self.elements(&[&work, a]);
        // SAFETY: both are square, and of one size.
        unsafe {
            launch!(self.grid, dims => make_hermitian::<F>(a.bind(&dims), work.bind(&dims), elements, how));
        }
        work
    }

    /// Overwrites `work`, which is finite, and whose norm is at least one and at most a few times its
    /// side, unless it is zero. The vectors get any phases.
    pub(super) fn blocked_eigh(
        &self,
        values: &MatrixView,
        vectors: Option<&MatrixView>,
        work: MatrixView,
    ) {
        let [side, _] = work.sides();
        let table = self.scratch(&work, table::FIELDS, side);
        self.tridiagonalize(&table, &work);
        self.divide_and_conquer(&table, vectors);
        self.copy(values, &table.block(table::VALUE..table::VALUE + 1, ..));
        if let Some(vectors) = vectors {
            self.multiply_by_q(&vectors.block(1.., ..), &work.transposed().block(1.., ..side - 1));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn make_hermitian<F: Real>(
    a: &Matrices,
    to: &mut Matrices,
    elements: &Elements,
    #[comptime] how: Hermitian,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let (late, early) = (max(row, column), min(row, column));
        let mut lower = matrix.get::<F>(a, late, early);
        if comptime!(how == Hermitian::NegatedPart) {
            lower = lower.plus(matrix.get::<F>(a, early, late).conj()).scaled(F::new(-0.5));
        }
        let beside = Complex::<F>::choose(row > column, lower, lower.conj());
        let value = Complex::<F>::choose(row == column, Complex::<F>::from_real(lower.re), beside);
        matrix.set::<F>(to, row, column, value);
    }
}
