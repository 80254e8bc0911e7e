//! One cube factorises one matrix.

use cubecl::prelude::*;

use super::householder::{project, reflect, reflector_of, scale_of, triangularize};
use crate::kernels::launch::Matrices;
use crate::kernels::linalg::transfer::{Corner, Cursor};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::{Complex, Real};

/// `q` has `inner` columns, and takes the place of the reflectors, as in LAPACK's `ung2r`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn qr_tiles<F: Real>(
    matrices: &Matrices,
    q: &mut Matrices,
    r: &mut Matrices,
    args: &CubeArgs<F>,
    rows: usize,
    columns: usize,
    inner: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (a, matrix) = (space.tile(0usize, 0usize, rows, columns), Corner::of(space.item));
        let steps = min(rows, columns);
        space.load(a, matrices, matrix);
        triangularize::<F>(&mut space, a, &Sequence::new());

        let mut cursor = Cursor::new::<F>(&space, inner, columns, &*r);
        while cursor.is_inside() {
            let (row, column) = cursor.next();
            let reflector = reflector_of::<F>(&space, min(row, steps - 1));
            let above = space.get(a.at(row, column)).plain_times(reflector.phase.conj());
            let value =
                Complex::<F>::choose(row == column, Complex::<F>::from_real(reflector.norm), above);
            let value = value.scaled(scale_of::<F>(&space, column));
            matrix.set::<F>(
                r,
                row,
                column,
                Complex::<F>::choose(row > column, Complex::<F>::zero(), value),
            );
        }
        space.sync();

        // Each column becomes zeros and a one, but for the part that still holds its reflector.
        let unitary = space.tile(0usize, 0usize, rows, inner);
        for column in range_stepped(space.group, inner, space.across) {
            for row in range_stepped(space.lane, select(column < steps, column, rows), space.down) {
                space.set(a.at(row, column), Complex::<F>::from_real(F::cast_from(row == column)));
            }
        }
        space.sync();
        for back in 0..steps {
            let step = steps - 1 - back;
            let (reflector, v) = (reflector_of::<F>(&space, step), a.column(step));
            let (first, factor) = reflector.unit_column(space.get(v + step));
            project::<F>(&mut space, unitary, v, step, step + 1, step + 1);
            reflect::<F>(&mut space, unitary, v, (reflector.head, reflector.tau), step, step + 1);
            space.sync();
            for row in range_stepped(step + space.unit, rows, space.units()) {
                let value =
                    Complex::<F>::choose(row == step, first, space.get(v + row).scaled(factor));
                space.set(v + row, value);
            }
            space.sync();
        }
        space.store(unitary, q, matrix);
    }
}
