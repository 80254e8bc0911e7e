//! One unit factorises one matrix.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::arithmetic::minus_product;
use crate::kernels::linalg::registers::{Registers, Staging};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::scalar::linalg::{Reciprocal, RowRange, abs1, exceeds, exp2i};
use crate::{Complex, Real};

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn lu_in_registers<F: Real>(
    matrices: &Matrices,
    factors: &mut Matrices,
    pivots: &mut Matrices,
    args: &CubeArgs<F>,
    staging: &Staging,
    is_scaled: u32,
    #[comptime] rows: usize,
    #[comptime] columns: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let mut a = Registers::<F>::new(rows, columns);
        let mut order = Registers::<F>::new(comptime!(rows + 1), 1usize);
        a.load(&mut space, matrices, staging, columns);
        #[unroll]
        for row in 0..rows {
            let mut range = RowRange::of::<F>(a.get(row, 0usize));
            #[unroll]
            for column in 1..columns {
                range = range.with::<F>(a.get(row, column));
            }
            let shift = select(is_scaled == 1, range.shift::<F>(), 0i32);
            order.set(
                row,
                0usize,
                Complex::<F>::new(F::new(comptime!(row as f32)), F::cast_from(shift)),
            );
            #[unroll]
            for column in 0..columns {
                let value = a.get(row, column).scaled(exp2i::<F>(shift));
                a.set(row, column, value);
            }
        }

        let mut exchanges = 0u32;
        #[unroll]
        for step in 0..comptime!(rows.min(columns)) {
            let mut best = abs1::<F>(a.get(step, step));
            let mut chosen = comptime!(step as u32).runtime();
            #[unroll]
            for row in comptime!(step + 1)..rows {
                let own = abs1::<F>(a.get(row, step));
                chosen = select(exceeds::<F>(own, best), comptime!(row as u32), chosen);
                best = select(exceeds::<F>(own, best), own, best);
            }
            exchanges += u32::cast_from(chosen != comptime!(step as u32));
            #[unroll]
            for row in comptime!(step + 1)..rows {
                let is_chosen = chosen == comptime!(row as u32);
                swap_if::<F>(&mut a, is_chosen, step, row, columns);
                swap_if::<F>(&mut order, is_chosen, step, row, 1usize);
            }
            let reciprocal = Reciprocal::<F>::of_pivot(a.get(step, step));
            #[unroll]
            for row in comptime!(step + 1)..rows {
                let multiplier = reciprocal.times(a.get(row, step));
                a.set(row, step, multiplier);
                #[unroll]
                for column in comptime!(step + 1)..columns {
                    let value =
                        minus_product::<F>(a.get(row, column), multiplier, a.get(step, column));
                    a.set(row, column, value);
                }
            }
        }
        order.set(rows, 0usize, Complex::<F>::from_real(F::cast_from(exchanges)));
        a.store(&mut space, factors, staging, comptime!((rows, columns)));
        order.store(&mut space, pivots, staging, comptime!((rows + 1, 1)));
    }
}

#[cube]
fn swap_if<F: Real>(
    a: &mut Registers<F>,
    condition: bool,
    #[comptime] first: usize,
    #[comptime] second: usize,
    #[comptime] columns: usize,
) {
    #[unroll]
    for column in 0..columns {
        let (upper, lower) = (a.get(first, column), a.get(second, column));
        let (upper, lower) = (
            Complex::<F>::choose(condition, lower, upper),
            Complex::<F>::choose(condition, upper, lower),
        );
        a.set(first, column, upper);
        a.set(second, column, lower);
    }
}
