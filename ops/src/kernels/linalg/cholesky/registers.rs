//! One unit factorises one matrix.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::arithmetic::minus_product;
use crate::kernels::linalg::registers::{Registers, Staging};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::scalar::linalg::pivot_root;
use crate::{Complex, Real};

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn cholesky_in_registers<F: Real>(
    matrices: &Matrices,
    lower: &mut Matrices,
    args: &CubeArgs<F>,
    staging: &Staging,
    #[comptime] side: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let mut a = Registers::<F>::new(side, side);
        a.load(&mut space, matrices, staging, side);
        #[unroll]
        for step in 0..side {
            let (root, reciprocal) = pivot_root::<F>(a.get(step, step).re);
            a.set(step, step, Complex::<F>::from_real(root));
            #[unroll]
            for row in comptime!(step + 1)..side {
                let own = a.get(row, step).scaled(reciprocal);
                a.set(row, step, own);
                a.set(step, row, Complex::<F>::zero());
                #[unroll]
                for column in comptime!(step + 1)..comptime!(row + 1) {
                    let value =
                        minus_product::<F>(a.get(row, column), own, a.get(column, step).conj());
                    a.set(row, column, value);
                }
            }
        }
        a.store(&mut space, lower, staging, comptime!((side, side)));
    }
}
