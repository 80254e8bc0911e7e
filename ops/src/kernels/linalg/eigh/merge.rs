//! Cuppen's divide and conquer (1981) for a Hermitian tridiagonal matrix, from blocks of one row up.
//!
//! Two adjacent blocks and the element between them are a diagonal matrix plus a rank-one update, in the
//! basis of the blocks' eigenvectors. Each level solves those, and multiplies the eigenvectors. A row of
//! eigenvectors is stored with the columns of its own block alone, so that a level is a batch of products.

use cubecl::prelude::*;

use super::secular::{Level, LevelLaunch, find_roots, form_vectors, match_update};
use super::table::{BAND, PHASE, POLE, RANK, UPDATE, VALUE};
use crate::kernels::launch::{Matrices, launch};
use crate::kernels::linalg::copy::Elements;
use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::linalg::transfer::Corner;
use crate::plan::PLANE;
use crate::scalar::linalg::{epsilons, squared};
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

impl<F: Real> Linalg<'_, F> {
    /// Leaves the eigenvalues in the table.
    pub(super) fn divide_and_conquer(&self, table: &MatrixView, vectors: Option<&MatrixView>) {
        let ([_, side], columns) = (table.sides(), table.block(..1, ..));
        let mut basis = self.scratch(table, side, 1);
        let (dims, elements) = self.elements(&[&columns, table]);
        // SAFETY: here and below, a unit or a cube takes a column of the table, and stays within its
        // block. The basis and the mixing have a row for each, and the columns of a block.
        unsafe {
            launch!(self.grid, dims => tear::<F>(table.bind(&dims), basis.bind(&dims), elements));
        }
        for half in (0..side.next_power_of_two().ilog2()).map(|level| 1 << level) {
            let (width, level) = (side.min(2 * half), || LevelLaunch::new(side, half));
            let cubes = |used: &[&MatrixView]| {
                self.cubes(table.count() * side, self.regimes.reduction(PLANE), used)
            };
            let (dims, elements) = self.elements(&[&columns, table, &basis]);
            // SAFETY: see above.
            unsafe {
                launch!(self.grid, dims => sort_poles::<F>(table.bind(&dims), basis.bind(&dims), elements, level()));
                let (dims, args) = cubes(&[table]);
                launch!(self.grid, dims => find_roots::<F>(table.bind(&dims), args, level()));
            }
            let merged = match vectors {
                _ if width < side => self.scratch(table, side, width),
                Some(vectors) => vectors.clone(),
                None => return,
            };
            let mixing = self.scratch(table, side, width);
            // SAFETY: see above.
            unsafe {
                let (dims, args) = cubes(&[table]);
                launch!(self.grid, dims => match_update::<F>(table.bind(&dims), args, level()));
                let (dims, args) = cubes(&[table, &mixing]);
                launch!(self.grid, dims => form_vectors::<F>(table.bind(&dims), mixing.bind(&dims), args, level()));
            }
            self.mix(&merged, &basis, &mixing, half);
            basis = merged;
        }
    }

    /// Multiplies each block of `half` as many rows by its rows of the `mixing`.
    fn mix(&self, merged: &MatrixView, basis: &MatrixView, mixing: &MatrixView, half: usize) {
        let [side, _] = merged.sides();
        // The last two halves take turns, so that tensor cores pack less at a time.
        let whole = if 2 * half < side { side / (2 * half) * 2 } else { 0 };
        if whole > 0 {
            let [out, left, right] = [merged, basis, mixing].map(|all| all.chunks(whole, half));
            self.multiply(&out, &left, &right);
        }
        for first in (whole * half..side).step_by(half) {
            let (rows, width) = (first..side.min(first + half), side - whole * half);
            let [out, right] = [merged, mixing].map(|all| all.block(rows.clone(), ..width));
            self.multiply(&out, &basis.block(rows.clone(), ..rows.len()), &right);
        }
    }
}

/// The size of the update between a row and the next. It is never zero, so that every pole has a weight.
#[cube]
fn coupling<F: Real>(table: &Matrices, matrix: Corner, row: usize) -> F {
    max(matrix.get::<F>(table, BAND, row).im, epsilons::<F>(0.03125))
}

/// Takes all the updates out of the diagonal, which leaves blocks of one row.
#[cube(launch_unchecked, address_type = "dynamic")]
fn tear<F: Real>(table: &mut Matrices, basis: &mut Matrices, elements: &Elements) {
    let (exists, matrix, _, row) = elements.own();
    if exists {
        let above =
            select(row > 0, coupling::<F>(&*table, matrix, max(row, 1usize) - 1), F::new(0.0));
        let value =
            matrix.get::<F>(&*table, BAND, row).re - (above + coupling::<F>(&*table, matrix, row));
        matrix.set::<F>(table, VALUE, row, Complex::<F>::from_real(value));
        matrix.set::<F>(basis, row, 0usize, Complex::<F>::from_real(F::new(1.0)));
    }
}

/// The update is the last row of the upper block's eigenvectors, and the first row of the lower one's. A
/// last block without a partner gets the least update that there is.
#[cube(launch_unchecked, address_type = "dynamic")]
fn sort_poles<F: Real>(table: &mut Matrices, basis: &Matrices, elements: &Elements, level: &Level) {
    let (exists, matrix, _, own) = elements.own();
    if exists {
        let (start, len) = level.block(own);
        let value = matrix.get::<F>(&*table, VALUE, own).re;
        let mut rank = 0usize;
        for other in start..start + len {
            let found = matrix.get::<F>(&*table, VALUE, other).re;
            rank += select((found < value) | ((found == value) & (other < own)), 1usize, 0usize);
        }
        let seam = start + min(level.half, len) - 1;
        let mut z =
            matrix.get::<F>(basis, select(own > seam, seam + 1, seam), own % level.half).conj();
        if own > seam {
            z = z.plain_times(matrix.get::<F>(&*table, PHASE, seam));
        }
        let least = epsilons::<F>(0.25) * epsilons::<F>(0.25) / F::cast_from(len as u32);
        let square = max(squared::<F>(z), least);
        let one = Complex::<F>::from_real(F::new(1.0));
        let phase = Complex::<F>::choose(square > least, z.divided(square.root()), one);
        let weight = square * coupling::<F>(&*table, matrix, seam);
        matrix.set::<F>(table, POLE, start + rank, Complex::<F>::new(value, weight));
        matrix.set::<F>(table, RANK, own, Complex::<F>::from_real(F::cast_from(rank as u32)));
        matrix.set::<F>(table, UPDATE, own, phase);
    }
}
