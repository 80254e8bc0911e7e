//! A product on tensor cores: packing the factors, multiplying, and redoing the tiles that lacked
//! range.

mod double;
mod mma;
mod split_f16;
mod stages;

use cubecl::prelude::*;

use self::mma::{MmaTiling, PackedFactorLaunch, multiply_mma};
use self::split_f16::{BLOCK, PACK_UNITS, pack_split_f16};
use super::Matmul;

use crate::expr::Kind;
use crate::kernels::launch::{View, bind, launch, sizes};
use crate::plan::matmul::{MatmulSizes, SplitK, Tiling};

/// The most bytes that a factor takes once it is packed for the tensor cores.
pub fn packed_bytes(MatmulSizes { batch, rows, columns, inner }: MatmulSizes) -> usize {
    // Splitting a sum pads it by less than a third.
    let lens = [batch, rows.max(columns).next_multiple_of(BLOCK), inner + inner / 3 + 2 * BLOCK];
    lens.into_iter().fold(8, usize::saturating_mul)
}

impl Matmul<'_> {
    pub(super) fn on_tensor_cores(&self, split: SplitK, allows_tf32: bool) {
        let mma = self.mma_tiling(split, allows_tf32);
        let redo = self.pack_and_multiply(split, mma);
        let tile = [1, mma.per_plane[0] * BLOCK, mma.per_plane[1] * BLOCK];
        let tiling = self.tiling(split, 1024, |groups, split| {
            Tiling::sharing(groups, split, tile, [1, 4, 4], self.memory::<f32>())
        });
        self.tiles::<f32>(split, tiling, Some(redo));
    }

    fn mma_tiling(&self, split: SplitK, allows_tf32: bool) -> MmaTiling {
        let MatmulSizes { batch, rows, columns, .. } = self.groups.sizes();
        let parts = [0, 1].map(|side| self.arrays[side].view.kind.parts());
        let halves = if allows_tf32 || self.arrays[0].view.elem.size() == 2 { 1 } else { 2 };
        // Tiles of 128 x 128 would be half empty, or leave multiprocessors idle.
        let is_few = rows.min(columns) <= 64
            || batch * split.parts * rows.div_ceil(128) * columns.div_ceil(128) < 100;
        let (planes, per_plane) = if is_few { ([2, 2], [2, 2]) } else { ([2, 4], [4, 2]) };
        MmaTiling { planes, per_plane, parts, halves, depth: 2 / halves }
    }

    /// Returns whether each plane's results must be redone.
    fn pack_and_multiply(&self, split: SplitK, tiling: MmaTiling) -> View {
        let (grid, lens) = (self.grid, self.groups.sizes());
        let (items, lines) = (lens.batch * split.parts, [lens.rows, lens.columns]);
        let steps = split.span.div_ceil(tiling.depth * BLOCK);
        let blocks = lines.map(|len| len.div_ceil(BLOCK));
        let words = |len: usize| {
            View::dense(grid.scratch::<u32>(len), u32::elem_type_native(), Kind::Real, vec![len])
        };
        let fragments =
            [0, 1].map(|side| words(4 * items * blocks[side] * steps * tiling.run(side)));
        let scales = blocks.map(|blocks| words(2 * items * blocks * BLOCK));
        for side in 0..2 {
            let dims = self.dims(items * blocks[side], PACK_UNITS, &[&fragments[side]]);
            let factor = self.factor(side, &dims);
            // SAFETY: the factor is read as by the tiles. A cube writes only the fragments and scales
            // of its own block, which were allocated above.
            unsafe {
                launch!(grid, dims => pack_split_f16(
                    factor, bind(&fragments[side].handle), bind(&scales[side].handle),
                    self.shape(lens, split), lines[side], steps * tiling.depth, tiling.halves,
                    side == 0,
                ));
            }
        }

        let along = |side: usize, len: usize| blocks[side].div_ceil(len);
        let redo = words(items * along(0, tiling.per_plane[0]) * along(1, tiling.per_plane[1]));
        let tiles = [items, along(0, tiling.blocks(0)), along(1, tiling.blocks(1))];
        let dims = self.dims(tiles.iter().product(), tiling.units(), &fragments.each_ref());
        let [left, right] = [0, 1].map(|side| {
            PackedFactorLaunch::new(
                bind(&fragments[side].handle),
                bind(&scales[side].handle),
                blocks[side],
            )
        });
        let out = self.out(split, [&self.groups.rows, &self.groups.columns], &dims);
        // SAFETY: the kernel clamps blocks, steps and lines to those that were packed, and tests the
        // results and flags that it writes.
        unsafe {
            launch!(grid, dims => multiply_mma(
                left, right, out, bind(&redo.handle), self.shape(lens, split), sizes(&tiles),
                steps, tiling,
            ));
        }
        redo
    }
}
