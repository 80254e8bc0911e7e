//! Measuring whole matrices, and scaling them.

use cubecl::prelude::*;

use super::copy::Elements;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use crate::kernels::launch::{Matrices, launch};
use crate::scalar::linalg::{Scaling, abs1, largest_part};
use crate::{Complex, Real};

/// The loads of a column that are in flight together.
const LOADS: usize = 16;

/// What is done with the [`Scaling`] of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rescale {
    Shrink,
    Eigenvalues,
    /// From their negatives, which rounding may have made positive.
    SingularValues,
}

impl<F: Real> Linalg<'_, F> {
    /// Writes a row of the sums of [`abs1`].
    pub(super) fn column_sums(&self, to: &MatrixView, from: &MatrixView) {
        self.fold_columns(to, from, true);
    }

    /// Writes a row of the largest parts.
    pub(super) fn column_maxima(&self, to: &MatrixView, from: &MatrixView) {
        self.fold_columns(to, from, false);
    }

    fn fold_columns(&self, to: &MatrixView, from: &MatrixView, is_sum: bool) {
        let [rows, columns] = from.sides();
        assert_eq!(to.sides(), [1, columns]);
        let (dims, elements) = self.elements(&[to, from]);
        // SAFETY: `to` is a row with an element for each column of `from`.
        unsafe {
            launch!(self.grid, dims => fold_columns::<F>(from.bind(&dims), to.bind(&dims), elements, rows, is_sum));
        }
    }

    /// The largest part of each matrix.
    pub(super) fn largest_parts(&self, a: &MatrixView) -> MatrixView {
        let [of_columns, largest] = [a.sides()[1], 1].map(|len| self.scratch(a, 1, len));
        self.column_maxima(&of_columns, a);
        self.column_maxima(&largest, &of_columns.transposed());
        largest
    }

    /// Scales matrices in place, by the `largest` parts of those that were given.
    pub(super) fn rescale(&self, a: &MatrixView, largest: &MatrixView, how: Rescale) {
        let (dims, elements) = self.elements(&[a, largest]);
        // SAFETY: a unit takes one element, and the one number of its matrix.
        unsafe {
            launch!(self.grid, dims => scale_elements::<F>(a.bind(&dims), largest.bind(&dims), elements, how));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn fold_columns<F: Real>(
    from: &Matrices,
    to: &mut Matrices,
    elements: &Elements,
    rows: usize,
    #[comptime] is_sum: bool,
) {
    let (exists, matrix, _, column) = elements.own();
    if exists {
        let mut found = F::new(0.0);
        for first in range_stepped(0usize, rows, LOADS) {
            #[unroll]
            for at in 0..LOADS {
                let own = matrix.get::<F>(from, min(first + at, rows - 1), column);
                if is_sum {
                    found += select(first + at < rows, abs1::<F>(own), F::new(0.0));
                } else {
                    found = largest_part::<F>(found, own);
                }
            }
        }
        matrix.set::<F>(to, 0usize, column, Complex::<F>::from_real(found));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn scale_elements<F: Real>(
    a: &mut Matrices,
    largest: &Matrices,
    elements: &Elements,
    #[comptime] how: Rescale,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let scaling = Scaling::<F>::new(matrix.get::<F>(largest, 0usize, 0usize).re);
        let z = matrix.get::<F>(&*a, row, column);
        let value = match how {
            Rescale::Shrink => scaling.shrink(z),
            Rescale::Eigenvalues => Complex::<F>::from_real(z.re * scaling.up),
            Rescale::SingularValues => {
                Complex::<F>::from_real(max(-z.re, F::new(0.0)) * scaling.up).unsigned()
            }
        };
        matrix.set::<F>(a, row, column, value);
    }
}
