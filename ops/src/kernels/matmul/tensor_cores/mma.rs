//! The `mma.m16n8k16` kernel, on split `f16` factors.

use cubecl::cmma::MmaDefinition;
use cubecl::prelude::*;

use super::split_f16::{BLOCK, Fragment, LOW_SCALE, LineScale, scaled};
use crate::Complex;
use crate::kernels::launch::{Matrices, coordinates};
use crate::kernels::matmul::shape::MatmulShape;
use crate::plan::PLANE;
use crate::plan::matmul::pairs;

/// A unit's share of a 16 x 8 accumulator: two adjacent columns, in two rows that are eight apart.
type Accumulator = Vector<f32, Const<4>>;

/// A subnormal part is off by at most 2^-36 and meets parts below 2^15. Against a result of twice
/// their number, subnormals thus cost no more than the 2^-22 that the others do. With the high `f16`
/// alone it is 2^-25, and 2^-11.
const TRUSTED_PER_SUBNORMAL: f32 = 2.0;

/// The shape of the kernel. Each pair is for the rows and the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MmaTiling {
    /// The planes of a cube.
    pub(super) planes: [usize; 2],
    /// The blocks of lines of a plane.
    pub(super) per_plane: [usize; 2],
    /// The parts of each factor's elements.
    pub(super) parts: [usize; 2],
    /// The `f16` numbers of a part: two for the accuracy of `f32`, and one for TF32's.
    pub(super) halves: usize,
    /// The blocks of terms of a step.
    pub(super) depth: usize,
}

impl MmaTiling {
    pub(super) fn units(&self) -> usize {
        self.planes[0] * self.planes[1] * PLANE
    }

    /// A cube's blocks of lines of one factor.
    pub(super) fn blocks(&self, side: usize) -> usize {
        self.planes[side] * self.per_plane[side]
    }

    /// The fragments of one of those blocks in a step.
    pub(super) fn run(&self, side: usize) -> usize {
        self.depth * self.parts[side] * self.halves * PLANE
    }

    fn stage(&self, side: usize) -> usize {
        self.blocks(side) * self.run(side)
    }
}

/// A factor as `pack_split_f16` left it.
#[derive(CubeType, CubeLaunch)]
pub(super) struct PackedFactor {
    fragments: Box<[Fragment]>,
    scales: Box<[LineScale]>,
    /// The blocks of lines of an item.
    blocks: usize,
}

#[cube]
impl PackedFactor {
    /// Loads this unit's share of a step of the blocks of a `tile`. Those past the last repeat it.
    fn fetch(
        &self,
        carried: &mut Array<Fragment>,
        tile: &Sequence<usize>,
        step: usize,
        steps: usize,
        #[comptime] tiling: MmaTiling,
        #[comptime] side: usize,
    ) {
        let run = comptime!(tiling.run(side));
        let (item, first) = (tile[0], tile[comptime!(1 + side)] * comptime!(tiling.blocks(side)));
        #[unroll]
        for iter in 0..comptime!(tiling.stage(side) / tiling.units()) {
            let at = UNIT_POS as usize + comptime!(iter * tiling.units());
            let block = item * self.blocks + min(first + at / run, self.blocks - 1);
            carried[comptime!(side * tiling.stage(0) / tiling.units() + iter)] =
                self.fragments[block * steps * run + at % run + step * run];
        }
    }

    fn scale(&self, item: usize, line: usize) -> LineScale {
        self.scales[item * self.blocks * BLOCK + line]
    }
}

/// `tiles` counts the items, and the tiles along rows and columns. Each plane says in `redo` whether
/// its results must be computed again without scaling, since subnormals may have spoilt them or they
/// are not finite.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn multiply_mma(
    left: &PackedFactor,
    right: &PackedFactor,
    out: &mut Matrices,
    redo: &mut [u32],
    shape: &MatmulShape,
    tiles: &Sequence<usize>,
    steps: usize,
    #[comptime] tiling: MmaTiling,
) {
    let at = coordinates(CUBE_POS, tiles);
    let item = at[0];
    let (plane, lane) = (UNIT_POS as usize / PLANE, UNIT_POS as usize % PLANE);
    let (down, across) = (plane / comptime!(tiling.planes[1]), plane % comptime!(tiling.planes[1]));
    let (first_left, first_right) =
        (at[1] * comptime!(tiling.blocks(0)), at[2] * comptime!(tiling.blocks(1)));
    // With double buffering, a plane may fill one stage while a slower plane still reads the other.
    let stage = comptime!(tiling.stage(0) + tiling.stage(1));
    let mut stages = Shared::<[Fragment]>::new_slice(comptime!(2 * stage));

    if shape.is_wanted(
        item,
        (first_left + comptime!(tiling.blocks(0))) * BLOCK,
        first_right * BLOCK,
    ) {
        let count = comptime!(4 * tiling.per_plane[0] * tiling.per_plane[1]);
        let mut sums = Array::<Accumulator>::new(count);
        #[unroll]
        for at in 0..count {
            sums[at] = Accumulator::new(0.0);
        }
        let (height, width) =
            (comptime!(tiling.per_plane[0] * BLOCK), comptime!(tiling.per_plane[1] * BLOCK));
        let (top, edge) =
            (first_left * BLOCK + down * height, first_right * BLOCK + across * width);
        let has_results = top < shape.rows && edge < shape.columns;
        let iters = comptime!(stage / tiling.units());
        let mut carried = Array::<Fragment>::new(iters);
        left.fetch(&mut carried, &at, 0usize, steps, tiling, 0usize);
        right.fetch(&mut carried, &at, 0usize, steps, tiling, 1usize);
        for step in 0..steps {
            #[unroll]
            for iter in 0..iters {
                stages[step % 2 * stage + UNIT_POS as usize + comptime!(iter * tiling.units())] =
                    carried[iter];
            }
            let next = min(step + 1, steps - 1);
            left.fetch(&mut carried, &at, next, steps, tiling, 0usize);
            right.fetch(&mut carried, &at, next, steps, tiling, 1usize);
            sync_cube();
            let start = step % 2 * stage + lane;
            let own_left = start + down * comptime!(tiling.per_plane[0] * tiling.run(0));
            let own_right = start
                + comptime!(tiling.stage(0))
                + across * comptime!(tiling.per_plane[1] * tiling.run(1));
            // As for the tiles, the branch keeps the next loads ahead of the arithmetic.
            if has_results {
                add_step(&mut sums, &stages, own_left, own_right, tiling, comptime!(out.parts));
            }
        }

        let (rows, columns) =
            (comptime!(2 * tiling.per_plane[0]), comptime!(4 * tiling.per_plane[1]));
        let mut needs_redo = false;
        let mut results = Sequence::<Complex<f32>>::new();
        #[unroll]
        for i in 0..rows {
            let row_scale = left.scale(item, min(row_of(top, i), shape.rows - 1));
            #[unroll]
            for j in 0..columns {
                let scale =
                    row_scale + right.scale(item, min(column_of(edge, j), shape.columns - 1));
                let least = f32::cast_from(scale.extract(1usize)) * TRUSTED_PER_SUBNORMAL;
                let mut parts = Sequence::<f32>::new();
                #[unroll]
                for part in 0..2usize {
                    let accumulator =
                        sums[comptime!(2 * (i / 2 * 2 * tiling.per_plane[1] + j / 2) + part)];
                    let sum = accumulator.extract(comptime!(i % 2 * 2 + j % 2));
                    if comptime!(part < out.parts) {
                        // A NaN fails the comparison.
                        let is_trusted = sum.abs() >= least;
                        needs_redo = needs_redo || !is_trusted;
                    }
                    parts.push(scaled(sum, scale.extract(0usize)));
                }
                results.push(Complex::<f32>::new(parts[0], parts[1]));
            }
        }
        // A vote leaves out the units that have diverged.
        sync_plane();
        let needs_redo = plane_any(needs_redo);
        if lane == 0 && has_results {
            let band = item * shape.rows.div_ceil(height) + top / height;
            redo[band * shape.columns.div_ceil(width) + edge / width] = needs_redo as u32;
        }
        if !needs_redo {
            write(out, shape, &results, (item, top, edge), columns);
        }
    }
}

/// The row of a unit's results number `i`, in a plane's tile that starts at `top`.
#[cube]
fn row_of(top: usize, #[comptime] i: usize) -> usize {
    top + comptime!(8 * i) + UNIT_POS as usize % PLANE / 4
}

#[cube]
fn column_of(edge: usize, #[comptime] j: usize) -> usize {
    edge + comptime!(j / 2 * 8 + j % 2) + UNIT_POS as usize % 4 * 2
}

/// Writes a unit's `results`, which come in rows of so many `columns`.
#[cube]
fn write(
    out: &mut Matrices,
    shape: &MatmulShape,
    results: &Sequence<Complex<f32>>,
    corner: (usize, usize, usize),
    #[comptime] columns: usize,
) {
    let (item, top, edge) = corner;
    let matrix = out.matrix(item);
    let count = results.len();
    #[unroll]
    for i in 0..comptime!(count / columns) {
        let row = row_of(top, i);
        // A row is read before any of it is written, so that the loads overlap.
        let mut values = Sequence::<Complex<f32>>::new();
        #[unroll]
        for j in 0..columns {
            let result = results[comptime!(i * columns + j)];
            if comptime!(shape.is_subtracted) {
                let column = min(column_of(edge, j), shape.columns - 1);
                values.push(
                    out.load::<f32>(out.at(matrix, min(row, shape.rows - 1), column)).minus(result),
                );
            } else {
                values.push(result);
            }
        }
        #[unroll]
        for j in 0..columns {
            let (column, value) = (column_of(edge, j), values[j]);
            let place = out.at(matrix, row, column);
            if row < shape.rows && column < shape.columns {
                out.write::<f32>(place, value);
            }
        }
    }
}

/// The fragments of one block, by part and half.
#[cube]
fn block(
    stages: &Shared<[Fragment]>,
    start: usize,
    #[comptime] place: (usize, usize),
    #[comptime] tiling: MmaTiling,
    #[comptime] side: usize,
) -> Sequence<Fragment> {
    let count = comptime!(tiling.parts[side] * tiling.halves);
    let mut fragments = Sequence::<Fragment>::new();
    #[unroll]
    for at in 0..count {
        fragments.push(
            stages[start + comptime!(place.0 * tiling.run(side) + (place.1 * count + at) * PLANE)],
        );
    }
    fragments
}

#[cube]
fn add_step(
    sums: &mut Array<Accumulator>,
    stages: &Shared<[Fragment]>,
    own_left: usize,
    own_right: usize,
    #[comptime] tiling: MmaTiling,
    #[comptime] out_parts: usize,
) {
    #[unroll]
    for term in 0..comptime!(tiling.depth) {
        let mut rights = Sequence::<Sequence<Fragment>>::new();
        #[unroll]
        for j in 0..comptime!(tiling.per_plane[1]) {
            rights.push(block(stages, own_right, comptime!((j, term)), tiling, 1usize));
        }
        #[unroll]
        for i in 0..comptime!(tiling.per_plane[0]) {
            let a = block(stages, own_left, comptime!((i, term)), tiling, 0usize);
            #[unroll]
            for j in 0..comptime!(2 * tiling.per_plane[1]) {
                let b = &rights[comptime!(j / 2)];
                #[unroll]
                for part in 0..out_parts {
                    let at = comptime!(2 * (i * 2 * tiling.per_plane[1] + j) + part);
                    let own = comptime!(Operands {
                        parts: tiling.parts,
                        halves: tiling.halves,
                        part,
                        eight: j % 2
                    });
                    if comptime!(tiling.halves == 1) {
                        sums[at] = add_pairs(sums[at], &a, b, own, 0usize, 0usize);
                    } else {
                        // Tensor cores round toward zero, so the long sum is kept outside them.
                        let low = add_pairs(Accumulator::new(0.0), &a, b, own, 0usize, 1usize);
                        let low = add_pairs(low, &a, b, own, 1usize, 0usize);
                        let high = add_pairs(Accumulator::new(0.0), &a, b, own, 0usize, 0usize);
                        sums[at] += fma(low, Accumulator::new(comptime!(1.0 / LOW_SCALE)), high);
                    }
                }
            }
        }
    }
}

/// Which fragments of two blocks go into an accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Operands {
    parts: [usize; 2],
    halves: usize,
    /// Of the results.
    part: usize,
    /// Which eight of the right block's lines.
    eight: usize,
}

impl Operands {
    fn pairs(self) -> Vec<(usize, usize)> {
        let all = pairs([self.parts[0], self.parts[1], 2]).into_iter();
        all.filter(|(a, b)| a ^ b == self.part).collect()
    }
}

/// Adds the products of one half of each block.
#[cube]
fn add_pairs(
    sum: Accumulator,
    a: &Sequence<Fragment>,
    b: &Sequence<Fragment>,
    #[comptime] operands: Operands,
    #[comptime] left_half: usize,
    #[comptime] right_half: usize,
) -> Accumulator {
    let pairs = comptime!(operands.pairs());
    let mut sums = Array::<Vector<f32, Const<2>>>::new(2usize);
    #[unroll]
    for row in 0..2usize {
        let mut pair = Vector::<f32, Const<2>>::empty();
        pair.insert(0usize, sum.extract(comptime!(2 * row)));
        pair.insert(1usize, sum.extract(comptime!(2 * row + 1)));
        sums[row] = pair;
    }
    let mma = MmaDefinition::<half::f16, half::f16, f32>::new(16usize, 8usize, 16usize);
    #[unroll]
    for pair in 0..comptime!(pairs.len()) {
        let pair = comptime!(pairs[pair]);
        let signs = comptime!(if pair == (1, 1) { 0x8000_8000u32 } else { 0 });
        let left =
            registers(a[comptime!(pair.0 * operands.halves + left_half)], 0usize, 4usize, signs);
        let right = registers(
            b[comptime!(pair.1 * operands.halves + right_half)],
            comptime!(2 * operands.eight),
            2usize,
            0u32,
        );
        mma.execute_inplace(&left, &right, &mut sums);
    }
    let mut result = Accumulator::empty();
    #[unroll]
    for at in 0..4usize {
        result.insert(at, sums[comptime!(at / 2)].extract(comptime!(at % 2)));
    }
    result
}

/// `count` words of a fragment, with these `signs` flipped.
#[cube]
fn registers(
    fragment: Fragment,
    #[comptime] first: usize,
    #[comptime] count: usize,
    #[comptime] signs: u32,
) -> Array<Vector<half::f16, Const<2>>> {
    let mut registers = Array::<Vector<half::f16, Const<2>>>::new(count);
    #[unroll]
    for at in 0..count {
        registers[at] = Vector::<half::f16, Const<2>>::reinterpret(
            fragment.extract(comptime!(first + at)) ^ signs,
        );
    }
    registers
}
