//! The tile kernel on `mma.m16n8k4` in `f64`, which rounds as a chain of fused multiply-adds does.

use cubecl::prelude::*;

use crate::kernels::launch::ptx::mma_f64;
use crate::kernels::launch::{Matrices, coordinates, launch, sizes};
use crate::kernels::matmul::Matmul;
use crate::kernels::matmul::accumulators::Accumulators;
use crate::kernels::matmul::loader::{SharedTile, TileLoader};
use crate::kernels::matmul::shape::MatmulShape;
use crate::plan::PLANE;
use crate::plan::matmul::{SplitK, Tiling, pairs};
use crate::{Complex, Real};

/// The terms of a step, and how many instructions each block of results takes for them.
const DEPTH: usize = 16;
const TURNS: usize = DEPTH / 4;

/// With fewer cubes, many multiprocessors would be idle.
const FEW_CUBES: usize = 100;

/// The sides of a tile, and a unit's results along each, from the largest down.
const TILES: [([usize; 2], [usize; 2]); 3] =
    [([64, 64], [4, 4]), ([64, 32], [2, 4]), ([32, 32], [2, 2])];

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
        let (tile, per_unit) = TILES.into_iter().find(fits).unwrap_or(TILES[2]);
        let mut tiling = self.tiling(split, 1024, |groups, split| {
            Tiling::staged(
                groups,
                split,
                [1, tile[0], tile[1]],
                [1, per_unit[0], per_unit[1]],
                DEPTH,
            )
        });
        tiling.pair(&self.groups);
        // A sum of `f32` products loses nothing in one run.
        tiling.is_long &= size_of::<F>() == 8;
        let tiles = tiling.tiles(lens, split);
        let dims = self.dims(tiles.iter().product(), tiling.layout.count(), &[]);
        let [left, right] = [0, 1].map(|side| self.factor(side, &dims));
        let out = self.out(split, [&self.groups.rows, &self.groups.columns], &dims);
        // SAFETY: as for the tiles, whose loads and stores it uses. The shared tiles hold two steps.
        unsafe {
            launch!(self.grid, dims => multiply_f64_mma::<F>(
                left, right, out, self.shape(lens, split), sizes(&tiles), tiling,
            ));
        }
    }
}

/// `tiles` counts the items, and the tiles along rows and columns. The factors are read as `F`.
#[cube(launch_unchecked, address_type = "dynamic")]
fn multiply_f64_mma<F: Real>(
    left: &Matrices,
    right: &Matrices,
    out: &mut Matrices,
    shape: &MatmulShape,
    tiles: &Sequence<usize>,
    #[comptime] tiling: Tiling,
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
        let mut stages = Stages::<F> {
            lefts: TileLoader::<F>::new(left, shape, &corner, shape.rows, tiling, 0usize),
            rights: TileLoader::<F>::new(right, shape, &corner, shape.columns, tiling, 1usize),
            left: SharedTile::<f64>::new(tiling, 0usize, 2usize),
            right: SharedTile::<f64>::new(tiling, 1usize, 2usize),
            ahead: Array::<f64>::new(comptime!(2 * tiling.per_unit[1] + tiling.per_unit[2])),
            tiling,
        };
        stages.load(left, right, shape, 0usize);
        if comptime!(shape.is_subtracted) {
            sums.read(&*out, shape, &corner, &own);
        }
        stages.fill(left, right, shape, 0usize, false);
        stages.load(left, right, shape, 1usize);
        sync_cube();
        stages.read(&own, 0usize, 0usize);

        let (_, first) = shape.locate(corner[0]);
        let terms = shape.terms(first);
        // Planes four apart share a tensor core. They stage the next step in different turns, so that one feeds it.
        let own_turn = 1 + plane / 4 % 2;
        for step in 0..terms.div_ceil(DEPTH) {
            #[unroll]
            for turn in 0..TURNS {
                // Each turn's terms are read while the tensor cores work on the last one's.
                let parts_read = stages.taken();
                if comptime!(turn + 1 == TURNS) {
                    sync_cube();
                }
                stages.read(
                    &own,
                    step + comptime!((turn + 1) / TURNS),
                    comptime!((turn + 1) % TURNS),
                );
                add_terms(&mut sums, &parts_read, tiling, parts);
                if (own_turn == turn) & ((step + 2) * DEPTH <= terms) {
                    stages.fill(left, right, shape, step + 1, true);
                    stages.load(left, right, shape, step + 2);
                } else if comptime!(turn == 0)
                    & (step + 1 == terms / DEPTH)
                    & ((step + 1) * DEPTH < terms)
                {
                    stages.fill(left, right, shape, step + 1, false);
                }
            }
            sums.end_step(step);
        }
        sums.write(out, shape, &corner, &own);
    }
}

/// The terms on their way from global memory, through two steps of shared memory, to a unit's registers.
#[derive(CubeType)]
struct Stages<F: Real> {
    lefts: TileLoader<F>,
    rights: TileLoader<F>,
    left: SharedTile<f64>,
    right: SharedTile<f64>,
    /// The parts that were read last.
    ahead: Array<f64>,
    #[cube(comptime)]
    tiling: Tiling,
}

#[cube]
impl<F: Real> Stages<F> {
    fn load(&mut self, left: &Matrices, right: &Matrices, shape: &MatmulShape, step: usize) {
        self.lefts.load(left, shape, step);
        self.rights.load(right, shape, step);
    }

    /// Stores the step that was loaded. Every other instruction takes time from the tensor cores, so one that
    /// `is_whole` tests no term.
    fn fill(
        &mut self,
        left: &Matrices,
        right: &Matrices,
        shape: &MatmulShape,
        step: usize,
        #[comptime] is_whole: bool,
    ) {
        let rows = self.lefts.values::<f64>(left, shape, step, is_whole);
        self.left.fill(&planar(&rows, comptime!(self.tiling)), step % 2 * DEPTH);
        self.right.fill(&self.rights.values::<f64>(right, shape, step, is_whole), step % 2 * DEPTH);
    }

    /// Reads this unit's share of the four terms of a `turn`: its rows, and then a column of each block of results.
    fn read(&mut self, own: &Sequence<usize>, step: usize, #[comptime] turn: usize) {
        let (lane, tiling) = (UNIT_POS as usize % PLANE, comptime!(self.tiling));
        let rows = comptime!(tiling.per_unit[1]);
        // Any order of the terms will do. With this one, a plane's reads avoid bank conflicts.
        let term = step % 2 * DEPTH + lane % 4 * 2 + comptime!(turn / 2 * 8 + turn % 2);
        #[unroll]
        for at in 0..comptime!(rows + tiling.per_unit[2] / 2) {
            let value = if comptime!(at < rows) {
                self.left.read(own[1] + comptime!(tiling.offset(1, at)), term)
            } else {
                self.right.read(
                    own[2] / 8 * 8 + lane / 4 + comptime!(tiling.offset(2, 2 * (at - rows))),
                    term,
                )
            };
            self.ahead[comptime!(2 * at)] = value.re;
            self.ahead[comptime!(2 * at + 1)] = value.im;
        }
    }

    /// A copy of what it read last.
    fn taken(&self) -> Sequence<f64> {
        let mut copy = Sequence::<f64>::new();
        #[unroll]
        for at in 0..comptime!(2 * self.tiling.per_unit[1] + self.tiling.per_unit[2]) {
            copy.push(self.ahead[at]);
        }
        copy
    }
}

/// The instruction takes one part of two rows in adjacent registers. So the upper half of a tile holds the real parts
/// of each row and of the one half a tile below it, and the lower half their imaginary parts.
#[cube]
fn planar(values: &Sequence<Complex<f64>>, #[comptime] tiling: Tiling) -> Sequence<Complex<f64>> {
    let half = comptime!(tiling.reads(0).0[1] / 2);
    let mut pairs = Sequence::<Complex<f64>>::new();
    #[unroll]
    for at in 0..values.len() {
        let part = comptime!(at / half % 2);
        let upper = comptime!(at - part * half);
        pairs.push(Complex::<f64>::new(
            values[upper].part(part),
            values[comptime!(upper + half)].part(part),
        ));
    }
    pairs
}

/// Adds what [`Stages::read`] read. A block is two of each unit's rows by two of its columns.
#[cube]
fn add_terms(
    sums: &mut Accumulators<f64>,
    terms: &Sequence<f64>,
    #[comptime] tiling: Tiling,
    #[comptime] parts: [usize; 3],
) {
    let (half, columns) = (comptime!(tiling.per_unit[1] / 2), comptime!(tiling.per_unit[2]));
    let (pairs, blocks) = (comptime!(pairs(parts)), comptime!(half * columns / 2));
    #[unroll]
    for at in 0..comptime!(pairs.len() * blocks) {
        let pair = comptime!(pairs[at / blocks]);
        let (row, column) =
            (comptime!(at % blocks / (columns / 2)), comptime!(at % (columns / 2) * 2));
        let first = comptime!(2 * (row * columns + column) + (pair.0 ^ pair.1));
        let places = comptime!([0, 1, half * columns, half * columns + 1].map(|by| first + 2 * by));
        let mut before = Sequence::<f64>::new();
        #[unroll]
        for sum in 0..4usize {
            before.push(sums.run[comptime!(places[sum])]);
        }
        let (a, b) =
            (comptime!(2 * (row + pair.0 * half)), terms[comptime!(4 * half + column + pair.1)]);
        let signed = if comptime!(pair == (1, 1)) { -b } else { b };
        let after = mma_f64(&before, (terms[a], terms[comptime!(a + 1)]), signed);
        #[unroll]
        for sum in 0..4usize {
            sums.run[comptime!(places[sum])] = after[sum];
        }
    }
}
