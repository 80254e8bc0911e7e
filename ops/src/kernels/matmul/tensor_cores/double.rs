//! The tile kernel on `mma.m16n8k4` in `f64`, which rounds as a chain of fused multiply-adds does.

use cubecl::prelude::*;

use super::stages::{STAGES, Stages};
use crate::kernels::launch::ptx::mma_f64;
use crate::kernels::launch::{Matrices, coordinates, launch, sizes};
use crate::kernels::matmul::Matmul;
use crate::kernels::matmul::accumulators::Accumulators;
use crate::kernels::matmul::shape::MatmulShape;
use crate::plan::PLANE;
use crate::plan::matmul::{RUN, SplitK, Tiling, pairs};
use crate::{Complex, Real};

/// The terms of a step, and how many instructions each block of results takes for them.
const DEPTH: usize = 16;
const TURNS: usize = DEPTH / 4;

/// With fewer cubes, many multiprocessors would be idle.
const FEW_CUBES: usize = 100;

/// The sides of a tile, and the columns of a unit's two rows of results, from the largest down.
const TILES: [([usize; 2], usize); 3] = [([64, 64], 8), ([64, 32], 8), ([32, 32], 4)];

impl Matmul<'_> {
    pub(in crate::kernels::matmul) fn on_f64_tensor_cores<F: Real>(&self, split: SplitK) {
        let lens = self.groups.sizes();
        let fits = |([rows, columns], _): &([usize; 2], _)| {
            let cubes = lens.batch
                * split.parts
                * lens.rows.div_ceil(*rows)
                * lens.columns.div_ceil(*columns);
            cubes >= FEW_CUBES && lens.rows > rows / 2 && lens.columns > columns / 2
        };
        // A short sum mostly waits for memory, which several small cubes on a multiprocessor do at different times.
        let large = TILES.into_iter().find(fits).filter(|_| split.span > RUN);
        let (tile, columns) = large.unwrap_or(TILES[2]);
        let mut tiling = self.tiling(split, 1024, |groups, split| {
            Tiling::staged(groups, split, [1, tile[0], tile[1]], [1, 2, columns], DEPTH)
        });
        tiling.is_paired = true;
        // A sum of `f32` products loses nothing in one run.
        tiling.is_long &= size_of::<F>() == 8;
        let tiles = tiling.tiles(lens, split);
        let dims = self.dims(tiles.iter().product(), tiling.layout.count(), &[]);
        let [left, right] = [0, 1].map(|side| self.factor(side, &dims));
        let out = self.out(split, [&self.groups.rows, &self.groups.columns], &dims);
        let conjugated = [0, 1].map(|side| self.arrays[side].is_conjugated);
        // SAFETY: as for the tiles, whose loads and stores it uses. Each unit copies to cells of its own.
        unsafe {
            launch!(self.grid, dims => multiply_f64_mma::<F>(
                left, right, out, self.shape(lens, split), sizes(&tiles), tiling, conjugated,
            ));
        }
    }
}

/// `tiles` counts the items, and the tiles along rows and columns. The factors have parts of type `F`.
#[cube(launch_unchecked, address_type = "dynamic")]
fn multiply_f64_mma<F: Real>(
    left: &Matrices,
    right: &Matrices,
    out: &mut Matrices,
    shape: &MatmulShape,
    tiles: &Sequence<usize>,
    #[comptime] tiling: Tiling,
    #[comptime] conjugated: [bool; 2],
) {
    let at = coordinates(CUBE_POS, tiles);
    let (plane, lane) = (UNIT_POS as usize / PLANE, UNIT_POS as usize % PLANE);
    // A plane's units lie in eight rows and four columns of the layout.
    let across = comptime!(tiling.layout.units[2] / 4);
    let mut own = Sequence::<usize>::new();
    own.push(0usize);
    own.push(plane / across * 8 + lane / 4);
    own.push(plane % across * 8 + lane % 4 * 2);
    let mut corner = Sequence::<usize>::new();
    #[unroll]
    for axis in 0..3usize {
        corner.push(at[axis] * comptime!(tiling.tile()[axis]));
    }

    if shape.is_wanted(corner[0], corner[1] + comptime!(tiling.tile()[1]), corner[2]) {
        let parts = comptime!([left.parts, right.parts, out.parts]);
        let mut sums = Accumulators::<f64>::new(tiling, parts, comptime!(shape.is_subtracted));
        let mut lefts = Stages::<F>::new(left, shape, &corner, tiling, 0usize);
        let mut rights = Stages::<F>::new(right, shape, &corner, tiling, 1usize);
        #[unroll]
        for step in 0..STAGES - 1 {
            lefts.fetch(left, shape, step, step, 0usize, 1usize);
            rights.fetch(right, shape, step, step, 0usize, 1usize);
            lefts.commit();
        }
        if comptime!(shape.is_subtracted) {
            sums.read(&*out, shape, &corner, &own);
        }
        lefts.wait(comptime!(STAGES - 2));
        sync_cube();
        let mut ahead = Terms::new(tiling);
        ahead.read::<F>(&lefts, &rights, &own, 0usize, 0usize);

        let (_, first) = shape.locate(corner[0]);
        let mut stage = 0usize;
        let mut free = comptime!(STAGES - 1).runtime();
        for step in 0..shape.terms(first).div_ceil(DEPTH) {
            let next = select(stage == STAGES - 1, 0usize, stage + 1);
            #[unroll]
            for turn in 0..TURNS {
                // Each turn's terms are read while the tensor cores work on the last one's.
                let terms = ahead.taken();
                if comptime!(turn + 1 < TURNS) {
                    ahead.read::<F>(&lefts, &rights, &own, stage, comptime!(turn + 1));
                    lefts.fetch(left, shape, step + STAGES - 1, free, turn, comptime!(TURNS - 1));
                    rights.fetch(right, shape, step + STAGES - 1, free, turn, comptime!(TURNS - 1));
                } else {
                    lefts.commit();
                    lefts.wait(comptime!(STAGES - 2));
                    sync_cube();
                    ahead.read::<F>(&lefts, &rights, &own, next, 0usize);
                }
                add_terms(&mut sums, &terms, parts, conjugated);
            }
            free = stage;
            stage = next;
            sums.end_step(step);
        }
        lefts.wait(0usize);
        sums.write(out, shape, &corner, &own);
    }
}

/// A unit's share of the four terms of a turn: one of each of its two rows, and of a column in each block of results.
#[derive(CubeType)]
struct Terms {
    parts: Array<f64>,
    #[cube(comptime)]
    tiling: Tiling,
}

#[cube]
impl Terms {
    fn new(#[comptime] tiling: Tiling) -> Terms {
        Terms { parts: Array::<f64>::new(comptime!(4 + tiling.per_unit[2])), tiling }
    }

    fn read<F: Real>(
        &mut self,
        lefts: &Stages<F>,
        rights: &Stages<F>,
        own: &Sequence<usize>,
        stage: usize,
        #[comptime] turn: usize,
    ) {
        let (lane, tiling) = (UNIT_POS as usize % PLANE, comptime!(self.tiling));
        #[unroll]
        for at in 0..comptime!(2 + tiling.per_unit[2] / 2) {
            let value = if comptime!(at < 2) {
                lefts.read(stage, own[1], lane % 4, comptime!((tiling.offset(1, at), 4 * turn)))
            } else {
                let further = comptime!((tiling.offset(2, 2 * (at - 2)), 4 * turn));
                rights.read(stage, own[2] / 8 * 8 + lane / 4, lane % 4, further)
            };
            self.parts[comptime!(2 * at)] = value.re;
            self.parts[comptime!(2 * at + 1)] = value.im;
        }
    }

    /// A copy of what it read last.
    fn taken(&self) -> Sequence<Complex<f64>> {
        let mut copy = Sequence::<Complex<f64>>::new();
        #[unroll]
        for at in 0..comptime!(2 + self.tiling.per_unit[2] / 2) {
            copy.push(Complex::<f64>::new(
                self.parts[comptime!(2 * at)],
                self.parts[comptime!(2 * at + 1)],
            ));
        }
        copy
    }
}

/// Adds [`Terms`] to each block, which is both of the unit's rows by two of its columns. The instruction negates an
/// operand at no cost, so the factors are `conjugated` here.
#[cube]
fn add_terms(
    sums: &mut Accumulators<f64>,
    terms: &Sequence<Complex<f64>>,
    #[comptime] parts: [usize; 3],
    #[comptime] conjugated: [bool; 2],
) {
    let count = terms.len();
    let (pairs, blocks) = (comptime!(pairs(parts)), comptime!(count - 2));
    #[unroll]
    for at in 0..comptime!(pairs.len() * blocks) {
        let (pair, block) = (comptime!(pairs[at / blocks]), comptime!(at % blocks));
        let results = comptime!([0, 1, 2 * blocks, 2 * blocks + 1].map(|by| 2 * block + by));
        let places = comptime!(results.map(|result| 2 * result + (pair.0 ^ pair.1)));
        let mut before = Sequence::<f64>::new();
        #[unroll]
        for sum in 0..4usize {
            before.push(sums.run[comptime!(places[sum])]);
        }
        let rows = (terms[0usize].part(comptime!(pair.0)), terms[1usize].part(comptime!(pair.0)));
        let column = terms[comptime!(2 + block)].part(comptime!(pair.1));
        let is_negated = comptime!(
            (pair == (1, 1)) ^ (pair.0 == 1 && conjugated[0]) ^ (pair.1 == 1 && conjugated[1])
        );
        let after = mma_f64(&before, rows, column, is_negated);
        #[unroll]
        for sum in 0..4usize {
            sums.run[comptime!(places[sum])] = after[sum];
        }
    }
}
