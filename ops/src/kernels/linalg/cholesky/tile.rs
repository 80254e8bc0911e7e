//! One cube factorises a diagonal block, and takes a band of the rows below it through the same steps.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::panel::{Band, PanelArgs};
use crate::kernels::linalg::strip::Strip;
use crate::kernels::linalg::transfer::{Corner, Cursor};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::scalar::linalg::{pivot_reciprocal, pivot_root};
use crate::{Complex, Real};

/// A column is divided by its root whenever it is read, and in place only at the end, so that a step
/// needs one barrier.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn cholesky_tiles<F: Real>(
    matrices: &Matrices,
    lower: &mut Matrices,
    args: &CubeArgs<F>,
    panel: &PanelArgs,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let band = Band::load::<F>(&mut space, matrices, panel);
        let (a, matrix, first, width) = (band.tile, band.matrix, band.first, panel.width);
        space.sync();
        for step in 0..width - 1 {
            let (scale, reciprocal) = pivot_reciprocal::<F>(space.get(a.at(step, step)).re);
            for top in range_stepped(step + 1 + space.lane, a.rows, space.strip_step()) {
                let strip = Strip::<F>::load(&space, a.column(step), top, a.rows);
                // What this leaves above the diagonal is never read.
                for column in range_stepped(step + 1 + space.group, width, space.across) {
                    let factor =
                        space.get(a.at(column, step)).conj().scaled(scale).scaled(reciprocal);
                    strip.subtract_from(&mut space, a.column(column), factor);
                }
            }
            space.sync();
        }
        for column in range_stepped(space.unit, width, space.units()) {
            let (root, reciprocal) = pivot_root::<F>(space.get(a.at(column, column)).re);
            space.set(a.at(column, column), Complex::<F>::new(root, reciprocal));
        }
        space.sync();

        let mut cursor = Cursor::new::<F>(&space, a.rows, width, &*lower);
        while cursor.is_inside() {
            let (row, column) = cursor.next();
            let (own, roots) = (space.get(a.at(row, column)), space.get(a.at(column, column)));
            let rest = Complex::<F>::from_real(select(row == column, roots.re, F::new(0.0)));
            let value = Complex::<F>::choose(row > column, own.scaled(roots.im), rest);
            if row >= width || band.index == 0 {
                Corner::of(matrix).set::<F>(
                    lower,
                    select(row < width, row, row + first - width),
                    column,
                    value,
                );
            }
        }
        let mut cursor = Cursor::new::<F>(&space, width, a.rows - width, &*lower);
        while cursor.is_inside() {
            let (row, column) = cursor.next();
            Corner::of(matrix).set::<F>(lower, row, first + column, Complex::<F>::zero());
        }
    }
}
