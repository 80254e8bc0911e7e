//! One cube solves for some right-hand sides, which lie beside the triangular matrix in its tile.

use cubecl::prelude::*;

use super::Triangular;
use crate::kernels::launch::Matrices;
use crate::kernels::linalg::strip::Strip;
use crate::kernels::linalg::transfer::{Corner, RowOrder};
use crate::kernels::linalg::workspace::{CubeArgs, Tile, Workspace};
use crate::plan::linalg::Triangle;
use crate::scalar::linalg::Reciprocal;
use crate::{Complex, Real};

/// A cube takes `width` of the `sides`. They come from `rhs` if there is one, and else from `out`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn substitute_tiles<F: Real>(
    sweeps: &Sequence<Triangular>,
    rhs: &Sequence<Matrices>,
    out: &mut Matrices,
    gather: &Sequence<RowOrder>,
    scatter: &Sequence<RowOrder>,
    args: &CubeArgs<F>,
    unknowns: usize,
    sides: usize,
    width: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let tiles = sides.div_ceil(width);
        let (matrix, first) = (space.item / tiles, space.item % tiles * width);
        let corner = Corner::new(matrix, 0usize, first);
        let factor = space.tile(0usize, 0usize, unknowns, unknowns);
        let x = space.tile(0usize, unknowns, unknowns, min(width, sides - first));
        let sources = rhs.len();
        if comptime!(sources == 0) {
            space.load(x, &*out, corner);
        } else {
            space.gather(x, &rhs[0usize], corner, gather);
        }
        #[unroll]
        for sweep in 0..sweeps.len() {
            let sweep = &sweeps[sweep];
            space.load(factor, &sweep.matrices, Corner::of(matrix));
            substitute::<F>(&mut space, factor, x, sweep.is_unit == 1, comptime!(sweep.triangle));
        }
        space.scatter(x, out, corner, scatter);
    }
}

/// Replaces the first rows of `x` by the solutions, with a barrier before and after. It takes two
/// vectors.
///
/// A row is divided by the diagonal whenever it is read, and in place only at the end, so that a step
/// needs one barrier.
#[cube]
pub(in crate::kernels::linalg) fn substitute<F: Real>(
    space: &mut Workspace<F>,
    factor: Tile,
    x: Tile,
    is_unit: bool,
    #[comptime] triangle: Triangle,
) {
    let unknowns = factor.rows;
    space.sync();
    if !is_unit {
        for row in range_stepped(space.unit, unknowns, space.units()) {
            let (at, own) =
                (space.vectors + 2 * row, Reciprocal::<F>::of(space.get(factor.at(row, row))));
            space.set(at, own.mantissa);
            space.set(at + 1, Complex::<F>::from_real(own.scale));
        }
        space.sync();
    }
    for step in 1..unknowns {
        let is_lower = comptime!(triangle == Triangle::Lower);
        let row = if is_lower { step - 1 } else { unknowns - step };
        let (first, end) = if is_lower { (step, unknowns) } else { (0usize.runtime(), row) };
        let diagonal = reciprocal::<F>(&*space, row);
        for top in range_stepped(first + space.lane, end, space.strip_step()) {
            let strip = Strip::<F>::load(&*space, factor.column(row), top, end);
            for side in range_stepped(space.group, x.columns, space.across) {
                let mut known = space.get(x.at(row, side));
                if !is_unit {
                    known = diagonal.times(known);
                }
                strip.subtract_from(space, x.column(side), known);
            }
        }
        space.sync();
    }
    if !is_unit {
        for side in range_stepped(space.group, x.columns, space.across) {
            for row in range_stepped(space.lane, unknowns, space.down) {
                let value = reciprocal::<F>(&*space, row).times(space.get(x.at(row, side)));
                space.set(x.at(row, side), value);
            }
        }
    }
    space.sync();
}

#[cube]
fn reciprocal<F: Real>(space: &Workspace<F>, row: usize) -> Reciprocal<F> {
    let at = space.vectors + 2 * row;
    Reciprocal::<F> { mantissa: space.get(at), scale: space.get(at + 1).re }
}
