//! The exponential of large matrices, a launch for each product.
//!
//! Only the device knows how many squarings a matrix needs. So a fixed number is launched, and each
//! skips the matrices that are finished.

use cubecl::prelude::*;

use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Matrices, View, launch};
use crate::kernels::linalg::arithmetic::plus_scaled;
use crate::kernels::linalg::copy::Elements;
use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::matmul::BlockUpdate;
use crate::scalar::linalg::{
    Quadratic, first_halvings, further_halvings, taylor_blocks, taylor_coefficient,
};
use crate::scalar::real::bits::nan;
use crate::{Complex, Real};

/// Later squarings are rare, and avoid tensor cores, which take four launches.
const COMMON_SQUARINGS: usize = 8;

/// Each squaring doubles the error, so no digit of a normal matrix's exponential outlasts these.
fn most_squarings<F: Real>() -> usize {
    8 * size_of::<F>()
}

impl<F: Real> Linalg<'_, F> {
    pub(super) fn blocked_expm(&self, out: &MatrixView, given: &MatrixView) {
        let [side, _] = given.sides();
        let [a, square, cube, other] = [(); 4].map(|()| self.scratch(given, side, side));
        // Those of the given matrix, and of the square and the cube of `a`.
        let norms = self.scratch(given, 1, 3);
        self.one_norms(&norms.block(.., ..1), &[given]);
        let (dims, elements) = self.elements(&[&a, given, &norms]);
        // SAFETY: here and below, a unit takes one element of matrices of one size, and their norms
        // or count.
        unsafe {
            launch!(self.grid, dims => halve::<F>(given.bind(&dims), a.bind(&dims), norms.bind(&dims), elements));
        }
        self.multiply(&square, &a, &a);
        self.multiply(&cube, &square, &a);
        self.one_norms(&norms.block(.., 1..), &[&square, &cube]);

        let count = given.count();
        let counts = View::dense(
            self.grid.scratch::<u32>(count),
            u32::elem_type_native(),
            Kind::Real,
            vec![count],
        );
        // The number of blocks is even, so the polynomial ends up in `out`.
        let results = [out, &other];
        for block in (0..taylor_blocks::<F>()).rev() {
            let to = results[block % 2];
            let (dims, elements) = self.elements(&[to, &a, &norms]);
            let [a, square, cube_in, norms, to_in] =
                [&a, &square, &cube, &norms, to].map(|matrices| matrices.bind(&dims));
            // SAFETY: see above.
            unsafe {
                launch!(self.grid, dims => taylor_block::<F>(a, square, cube_in, norms, to_in, counts.buffer(), elements, block));
            }
            if block + 1 < taylor_blocks::<F>() {
                self.subtract(to, &cube, results[1 - block % 2]);
            }
        }
        for turn in 0..most_squarings::<F>() {
            let update =
                BlockUpdate { turn: Some((counts.clone(), turn)), ..BlockUpdate::default() };
            let (from, to) = (results[turn % 2], results[1 - turn % 2]);
            self.product([from, from, to], update, turn < COMMON_SQUARINGS);
        }
        let (dims, elements) = self.elements(&[out, &other]);
        // SAFETY: see above.
        unsafe {
            launch!(self.grid, dims => choose_result::<F>(out.bind(&dims), other.bind(&dims), counts.buffer(), elements));
        }
    }

    /// Writes a row of `norms`, one for each of the square `matrices`.
    fn one_norms(&self, norms: &MatrixView, matrices: &[&MatrixView]) {
        let sums = self.scratch(norms, matrices.len(), matrices[0].sides()[0]);
        for (at, matrices) in matrices.iter().enumerate() {
            self.column_sums(&sums.block(at..at + 1, ..), matrices);
        }
        self.column_maxima(norms, &sums.transposed());
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn halve<F: Real>(given: &Matrices, a: &mut Matrices, norms: &Matrices, elements: &Elements) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let halvings = first_halvings::<F>(matrix.get::<F>(norms, 0usize, 0usize).re);
        matrix.set::<F>(a, row, column, matrix.get::<F>(given, row, column).shrunk(halvings));
    }
}

/// Writes one of the quadratics. The highest also takes in the last term, counts the squarings, and
/// halves the cube. It negates that too, since products can only be subtracted.
#[cube(launch_unchecked, address_type = "dynamic")]
fn taylor_block<F: Real>(
    a: &Matrices,
    square: &Matrices,
    cube: &mut Matrices,
    norms: &Matrices,
    to: &mut Matrices,
    counts: &mut Buffer,
    elements: &Elements,
    block: usize,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let further = further_halvings::<F>(
            matrix.get::<F>(norms, 0usize, 1usize).re,
            matrix.get::<F>(norms, 0usize, 2usize).re,
        );
        let mut value = Quadratic::<F>::new(block, further).of(
            row == column,
            matrix.get::<F>(a, row, column),
            matrix.get::<F>(square, row, column),
        );
        if block == comptime!(taylor_blocks::<F>() - 1) {
            let halved = matrix.get::<F>(&*cube, row, column).shrunk(3 * further);
            matrix.set::<F>(cube, row, column, halved.negated());
            value = plus_scaled::<F>(value, halved, taylor_coefficient::<F>(3 * block + 3));
            if row + column == 0 {
                let first = first_halvings::<F>(matrix.get::<F>(norms, 0usize, 0usize).re);
                counts.write_one::<u32>(matrix.matrix, (first + further) as u32);
            }
        }
        matrix.set::<F>(to, row, column, value);
    }
}

/// An odd number of squarings ends in `other`. If a matrix needed more than there were, its elements
/// that the last one still changed become NaN.
#[cube(launch_unchecked, address_type = "dynamic")]
fn choose_result<F: Real>(
    out: &mut Matrices,
    other: &Matrices,
    counts: &Buffer,
    elements: &Elements,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let most = comptime!(most_squarings::<F>());
        let count = counts.read_index(matrix.matrix, comptime!(most + 1));
        if count % 2 == 1 {
            let value = matrix.get::<F>(other, row, column);
            let is_right = count < most || value.equals(matrix.get::<F>(&*out, row, column));
            let unknown = Complex::<F>::new(nan::<F>(), nan::<F>());
            matrix.set::<F>(out, row, column, Complex::<F>::choose(is_right, value, unknown));
        }
    }
}
