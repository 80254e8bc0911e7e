//! One unit solves for one right-hand side. Neighbours share a matrix, so nothing is staged.

use cubecl::prelude::*;

use super::Triangular;
use crate::kernels::launch::{Matrices, item};
use crate::kernels::linalg::arithmetic::minus_product;
use crate::kernels::linalg::registers::Registers;
use crate::kernels::linalg::transfer::{Corner, RowOrder};
use crate::plan::Traversal;
use crate::plan::linalg::Triangle;
use crate::scalar::linalg::Reciprocal;
use crate::{Complex, Real};

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn substitute_in_registers<F: Real>(
    sweeps: &Sequence<Triangular>,
    rhs: &Matrices,
    out: &mut Matrices,
    gather: &Sequence<RowOrder>,
    scatter: &Sequence<RowOrder>,
    items: usize,
    sides: usize,
    #[comptime] unknowns: usize,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < items {
        let (matrix, side) = (Corner::of(own / sides), own % sides);
        let mut x = Registers::<F>::new(unknowns, 1usize);
        #[unroll]
        for row in 0..unknowns {
            x.set(row, 0usize, matrix.read::<F>(rhs, gather, row, side));
        }
        #[unroll]
        for sweep in 0..sweeps.len() {
            let sweep = &sweeps[sweep];
            let is_lower = comptime!(sweep.triangle == Triangle::Lower);
            #[unroll]
            for step in 0..unknowns {
                let row = comptime!(if is_lower { step } else { unknowns - 1 - step });
                let mut value = x.get(row, 0usize);
                #[unroll]
                for earlier in 0..step {
                    let known = comptime!(if is_lower { earlier } else { unknowns - 1 - earlier });
                    let factor = matrix.get::<F>(&sweep.matrices, row, known);
                    value = minus_product::<F>(value, factor, x.get(known, 0usize));
                }
                let divided =
                    Reciprocal::<F>::of(matrix.get::<F>(&sweep.matrices, row, row)).times(value);
                x.set(row, 0usize, Complex::<F>::choose(sweep.is_unit == 1, value, divided));
            }
        }
        #[unroll]
        for row in 0..unknowns {
            matrix.write::<F>(out, scatter, row, side, x.get(row, 0usize));
        }
    }
}
