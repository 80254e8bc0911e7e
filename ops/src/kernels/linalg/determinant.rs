//! Determinants, from an LU factorisation.

use cubecl::prelude::*;

use super::copy::Elements;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::whole;
use crate::Real;
use crate::kernels::launch::{Matrices, launch};
use crate::scalar::linalg::{Determinant, DeterminantForm};

impl<F: Real> Linalg<'_, F> {
    /// Each output of the `form` is a matrix of one element.
    pub fn determinant(
        &self,
        outputs: &[MatrixView],
        factors: &MatrixView,
        pivots: &MatrixView,
        form: DeterminantForm,
    ) {
        let [side, _] = factors.sides();
        assert!(factors.sides() == [side; 2] && pivots.sides() == [side + 1, 1]);
        let (dims, elements) = self.elements(&[&outputs[0], factors, pivots]);
        let outputs = outputs.iter().map(|output| output.bind(&dims)).collect();
        // SAFETY: a unit reads the diagonal and the pivots of its matrix, whose sizes were asserted.
        unsafe {
            launch!(self.grid, dims => multiply_pivots::<F>(factors.bind(&dims), pivots.bind(&dims), outputs, elements, side, form));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn multiply_pivots<F: Real>(
    factors: &Matrices,
    pivots: &Matrices,
    outputs: &mut Sequence<Matrices>,
    elements: &Elements,
    side: usize,
    #[comptime] form: DeterminantForm,
) {
    let (exists, matrix, _, _) = elements.own();
    if exists {
        let exchanges = whole::<F>(matrix.get::<F>(pivots, side, 0usize).re);
        let mut product = Determinant::<F>::of_exchanges(exchanges as u32);
        for row in 0..side {
            let shift = i32::cast_from(matrix.get::<F>(pivots, row, 0usize).im);
            product = product.times(matrix.get::<F>(factors, row, row), shift);
        }
        #[unroll]
        for at in 0..outputs.len() {
            matrix.set::<F>(&mut outputs[at], 0usize, 0usize, product.output(form, at));
        }
    }
}
