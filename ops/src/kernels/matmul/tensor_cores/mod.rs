//! The launches of a product on tensor cores: packing, multiplying, and repeating what is in doubt.

mod mma;
mod split_f16;

use cubecl::prelude::*;

use self::mma::{Crew, PackedLaunch, multiply_halves};
use self::split_f16::{BLOCK, PACKERS, pack_halves};
use super::Product;
use super::shape::Course;
use crate::expr::Kind;
use crate::kernels::launch::View;
use crate::kernels::launch::grid::bind;
use crate::kernels::launch::operand::sizes;
use crate::plan::matmul::{Sizes, Split, Tiling};

/// The most bytes that a factor takes once it is packed for the tensor cores.
pub fn packed_bytes(Sizes { batch, rows, columns, inner }: Sizes) -> usize {
    // Splitting a sum pads it by less than a third.
    let lens = [batch, rows.max(columns).next_multiple_of(BLOCK), inner + inner / 3 + 2 * BLOCK];
    lens.into_iter().fold(8, usize::saturating_mul)
}

impl Product<'_> {
    pub(super) fn on_tensor_cores(&self, split: Split, is_coarse: bool) {
        let crew = self.crew(split, is_coarse);
        let doubts = self.halves(split, crew);
        let tile = [1, crew.held[0] * BLOCK, crew.held[1] * BLOCK];
        let tiling = Tiling::sharing(&self.groups, split, tile, [1, 4, 4], self.memory::<f32>());
        self.tiles::<f32>(split, tiling, Some(doubts));
    }

    fn crew(&self, split: Split, is_coarse: bool) -> Crew {
        let Sizes { batch, rows, columns, .. } = self.groups.sizes();
        let parts = [0, 1].map(|side| self.arrays[side].view.kind.parts());
        let halves = if is_coarse || self.arrays[0].view.elem.size() == 2 { 1 } else { 2 };
        // Tiles of 128 x 128 would be half empty, or leave multiprocessors idle.
        let is_few = rows.min(columns) <= 64
            || batch * split.parts * rows.div_ceil(128) * columns.div_ceil(128) < 100;
        let (planes, held) = if is_few { ([2, 2], [2, 2]) } else { ([2, 4], [4, 2]) };
        Crew { planes, held, parts, halves, depth: 2 / halves }
    }

    /// Packs the factors and multiplies them. Returns whether each plane's results are in doubt.
    fn halves(&self, split: Split, crew: Crew) -> View {
        let (grid, lens) = (self.grid, self.groups.sizes());
        let (items, lines) = (lens.batch * split.parts, [lens.rows, lens.columns]);
        let steps = split.span.div_ceil(crew.depth * BLOCK);
        let blocks = lines.map(|len| len.div_ceil(BLOCK));
        let words = |len: usize| {
            View::dense(grid.scratch::<u32>(len), u32::elem_type_native(), Kind::Real, vec![len])
        };
        let fragments = [0, 1].map(|side| words(4 * items * blocks[side] * steps * crew.run(side)));
        let notes = blocks.map(|blocks| words(2 * items * blocks * BLOCK));
        for side in 0..2 {
            let launch = self.plan(items * blocks[side], PACKERS, &[&fragments[side]]);
            let factor = self.factor(side, &launch);
            // SAFETY: the factor is read as by the tiles. A cube writes the fragments and notes of its
            // own block, for which there is room.
            unsafe {
                pack_halves::launch_unchecked(
                    grid.client,
                    launch.count,
                    launch.dim,
                    launch.address,
                    factor,
                    bind(&fragments[side].handle),
                    bind(&notes[side].handle),
                    Course::of(lens, split),
                    lines[side],
                    steps * crew.depth,
                    crew.halves,
                    side == 0,
                );
            }
        }

        let along = |side: usize, len: usize| blocks[side].div_ceil(len);
        let doubts = words(items * along(0, crew.held[0]) * along(1, crew.held[1]));
        let tiles = [items, along(0, crew.blocks(0)), along(1, crew.blocks(1))];
        let launch = self.plan(tiles.iter().product(), crew.units(), &fragments.each_ref());
        let [left, right] = [0, 1].map(|side| {
            PackedLaunch::new(
                bind(&fragments[side].handle),
                bind(&notes[side].handle),
                blocks[side],
            )
        });
        let out = self.out(split, [&self.groups.rows, &self.groups.columns], &launch);
        // SAFETY: the kernel holds blocks, steps and lines within those that were packed, and tests the
        // results and doubts that it writes.
        unsafe {
            multiply_halves::launch_unchecked(
                grid.client,
                launch.count,
                launch.dim,
                launch.address,
                left,
                right,
                out,
                bind(&doubts.handle),
                Course::of(lens, split),
                sizes(&tiles),
                steps,
                crew,
            );
        }
        doubts
    }
}
