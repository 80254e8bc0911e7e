//! A cube computes a tile of results, of which each unit holds a few in registers.

use cubecl::prelude::*;

use super::accumulators::Accumulators;
use super::loader::{SharedTile, TileLoader, place_of_unit};
use super::shape::MatmulShape;
use crate::Real;
use crate::kernels::launch::{Buffer, Matrices, coordinates, item};
use crate::plan::Traversal;
use crate::plan::matmul::Tiling;

/// `tiles` counts them along each axis, the slowest of the unit layout first. If there is a list of
/// `wanted` ones, the others are left as they are.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn multiply_tiles<F: Real>(
    left: &Matrices,
    right: &Matrices,
    out: &mut Matrices,
    shape: &MatmulShape,
    tiles: &Sequence<usize>,
    wanted: &Sequence<Buffer>,
    #[comptime] tiling: Tiling,
    #[comptime] traversal: Traversal,
) {
    let is_core = comptime!(traversal == Traversal::Chunks);
    let position = if is_core { item(traversal) } else { CUBE_POS };
    let at = coordinates(position, tiles);
    let mut corner = Sequence::<usize>::new();
    let mut index = 0usize;
    #[unroll]
    for axis in 0..3usize {
        let place = comptime!(2 - crate::inverse(&tiling.layout.order)[axis]);
        corner.push(at[place] * comptime!(tiling.tile()[axis]));
        index = index * tiles[place] + at[place];
    }
    let bottom = corner[1] + comptime!(tiling.tile()[1]);
    let mut is_wanted = at[0] < tiles[0] && shape.is_wanted(corner[0], bottom, corner[2]);
    #[unroll]
    for list in 0..wanted.len() {
        let list = &wanted[list];
        is_wanted = is_wanted && list.read_index(select(is_wanted, index, 0), 1usize) == 1;
    }
    if is_wanted {
        let own = place_of_unit(comptime!(tiling.layout));
        let parts = comptime!([left.parts, right.parts, out.parts]);
        let mut sums = Accumulators::<F>::new(tiling, parts, comptime!(shape.is_subtracted));
        if comptime!(shape.is_subtracted) {
            sums.read(&*out, shape, &corner, &own);
        }
        let mut lefts = TileLoader::<F>::new(left, shape, &corner, shape.rows, tiling, 0usize);
        let mut rights = TileLoader::<F>::new(right, shape, &corner, shape.columns, tiling, 1usize);
        let mut steps = 1usize;
        if comptime!(!tiling.is_one_step) {
            steps = shape.span.div_ceil(comptime!(tiling.depth));
        }

        if comptime!(tiling.fetches.is_some()) {
            let mut left_stage = SharedTile::<F>::new(tiling, 0usize);
            let mut right_stage = SharedTile::<F>::new(tiling, 1usize);
            lefts.load(left, shape, 0usize);
            rights.load(right, shape, 0usize);
            for step in 0..steps {
                left_stage.fill(&lefts.values(left, shape, step));
                right_stage.fill(&rights.values(right, shape, step));
                lefts.load(left, shape, step + 1);
                rights.load(right, shape, step + 1);
                sync_cube();
                // The next loads are under way during the arithmetic. Without this branch, NVIDIA's
                // assembler would move them below it.
                if corner[1] + own[1] < shape.rows {
                    sums.add_staged(&left_stage, &right_stage, &own);
                }
                sums.end_step(step);
                if comptime!(!tiling.is_one_step) {
                    sync_cube();
                }
            }
        } else {
            for step in 0..steps {
                lefts.load(left, shape, step);
                rights.load(right, shape, step);
                let (of_left, of_right) =
                    (lefts.values(left, shape, step), rights.values(right, shape, step));
                sums.add(&of_left, &of_right, comptime!(tiling.depth));
                sums.end_step(step);
            }
        }
        sums.write(out, shape, &corner, &own);
    }
}
