//! One unit factorises one matrix.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::arithmetic::{minus_product, plus_dot};
use crate::kernels::linalg::registers::{Registers, Staging};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::scalar::linalg::{Reflector, abs1, column_exponent, exp2i};
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

/// `q` has `inner` columns, and takes the place of the reflectors, as in LAPACK's `ung2r`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn qr_in_registers<F: Real>(
    matrices: &Matrices,
    q: &mut Matrices,
    r: &mut Matrices,
    args: &CubeArgs<F>,
    staging: &Staging,
    #[comptime] rows: usize,
    #[comptime] columns: usize,
    #[comptime] inner: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let steps = comptime!(rows.min(columns));
        let mut a = Registers::<F>::new(rows, comptime!(columns.max(inner)));
        a.load(&mut space, matrices, staging, columns);
        let mut scales = Sequence::<F>::new();
        #[unroll]
        for column in 0..columns {
            let mut sum = F::new(0.0);
            #[unroll]
            for row in 0..rows {
                sum += abs1::<F>(a.get(row, column));
            }
            let exponent = column_exponent::<F>(sum);
            scales.push(exp2i::<F>(exponent));
            #[unroll]
            for row in 0..rows {
                let value = a.get(row, column).shrunk(exponent);
                a.set(row, column, value);
            }
        }

        let mut reflectors = Sequence::<Reflector<F>>::new();
        #[unroll]
        for step in 0..steps {
            let mut rest = Complex::<F>::zero();
            #[unroll]
            for row in comptime!(step + 1)..rows {
                rest = plus_dot::<F>(rest, a.get(row, step), a.get(row, step));
            }
            let reflector = Reflector::<F>::new(a.get(step, step), rest.re);
            reflect::<F>(&mut a, &reflector, step, rows, columns);
            reflectors.push(reflector);
        }

        let mut upper = Registers::<F>::new(inner, columns);
        #[unroll]
        for row in 0..inner {
            #[unroll]
            for column in 0..columns {
                let value = if comptime!(row > column) {
                    Complex::<F>::zero()
                } else if comptime!(row == column) {
                    let reflector = &reflectors[row];
                    Complex::<F>::from_real(reflector.norm.times(scales[column]))
                } else {
                    let reflector = &reflectors[row];
                    a.get(row, column).plain_times(reflector.phase.conj()).scaled(scales[column])
                };
                upper.set(row, column, value);
            }
        }
        upper.store(&mut space, r, staging, comptime!((inner, columns)));

        #[unroll]
        for back in 0..inner {
            let step = comptime!(inner - 1 - back);
            let mut first = Complex::<F>::from_real(F::new(1.0));
            let mut factor = F::new(0.0);
            if comptime!(step < steps) {
                let reflector = &reflectors[step];
                reflect::<F>(&mut a, reflector, step, rows, inner);
                let (own, rest) = reflector.unit_column(a.get(step, step));
                first = own;
                factor = rest;
            }
            #[unroll]
            for row in 0..rows {
                let value = if comptime!(row == step) {
                    first
                } else if comptime!(row > step && step < steps) {
                    a.get(row, step).scaled(factor)
                } else {
                    Complex::<F>::zero()
                };
                a.set(row, step, value);
            }
        }
        a.store(&mut space, q, staging, comptime!((rows, inner)));
    }
}

/// Applies the reflector of a step to the later ones of the first `columns`.
#[cube]
fn reflect<F: Real>(
    a: &mut Registers<F>,
    reflector: &Reflector<F>,
    #[comptime] step: usize,
    #[comptime] rows: usize,
    #[comptime] columns: usize,
) {
    let mut v = Sequence::<Complex<F>>::new();
    v.push(reflector.head);
    #[unroll]
    for row in comptime!(step + 1)..rows {
        v.push(a.get(row, step));
    }
    #[unroll]
    for column in comptime!(step + 1)..columns {
        let mut sum = Complex::<F>::zero();
        #[unroll]
        for row in step..rows {
            sum = plus_dot::<F>(sum, v[comptime!(row - step)], a.get(row, column));
        }
        let weight = sum.scaled(reflector.tau);
        #[unroll]
        for row in step..rows {
            let value = minus_product::<F>(a.get(row, column), weight, v[comptime!(row - step)]);
            a.set(row, column, value);
        }
    }
}
