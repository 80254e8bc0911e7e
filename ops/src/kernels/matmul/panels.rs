//! A core of a CPU computes a tile of results, from panels that it packs into its cache, after Goto
//! and van de Geijn. The lanes of its vectors run along the columns.

use cubecl::prelude::*;

use super::shape::MatmulShape;
use crate::kernels::launch::{Matrices, item, unwritten};
use crate::plan::Traversal;
use crate::plan::matmul::{RUN, pairs};
use crate::{Complex, Real};

/// The rows of a tile, and its columns.
pub(super) const SIDE: usize = 128;

/// The rows of the micro-kernel. Its accumulators and operands fit AVX2's sixteen registers.
const PER_UNIT: usize = 4;

/// The right factor is packed in the order of its memory, which may be `by_columns`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn multiply_panels<F: Real, N: Size>(
    left: &Matrices,
    right: &Matrices,
    out: &mut Matrices,
    shape: &MatmulShape,
    #[comptime] by_columns: bool,
) {
    let lanes = N::value();
    let position = item(Traversal::Chunks);
    let across = shape.columns.div_ceil(SIDE);
    let tiles = shape.rows.div_ceil(SIDE) * across;
    let own = position / tiles;
    // Each holds the two parts of a value side by side.
    let mut lefts = unwritten::<F>(comptime!(2 * SIDE * RUN));
    let mut rights = unwritten::<Vector<F, N>>(comptime!(2 * RUN * SIDE / lanes));
    let mut totals = unwritten::<Vector<F, N>>(comptime!(2 * SIDE * SIDE / lanes));
    let mut places = unwritten::<usize>(comptime!(2 * RUN));
    // Where the columns are: in the right factor, and at the end in the result.
    let mut starts = unwritten::<usize>(SIDE);

    let first_row = position % tiles / across * SIDE;
    let first_column = position % across * SIDE;
    if shape.is_wanted(own, first_row + SIDE, first_column) {
        let (product, first) = shape.locate(own);
        let rows = min(shape.rows - first_row, SIDE);
        let columns = min(shape.columns - first_column, SIDE);
        let (left_matrix, right_matrix) = (left.matrix(product), right.matrix(product));
        let terms = shape.terms(first);
        let panels = columns.div_ceil(lanes);
        for column in 0..panels * lanes {
            starts[column] = right.lines.offset(first_column + min(column, columns - 1));
        }
        for run in 0..terms.div_ceil(RUN) {
            let len = min(terms - run * RUN, RUN);
            for term in 0..len {
                let place = first + run * RUN + term;
                places[2 * term] = left_matrix + left.along.offset(place);
                places[2 * term + 1] = right_matrix + right.along.offset(place);
            }
            // Lines past the last one repeat it.
            for row in 0..rows.div_ceil(PER_UNIT) * PER_UNIT {
                let line = left.lines.offset(first_row + min(row, rows - 1));
                for term in 0..len {
                    let value = left.read::<F>(line + places[2 * term]);
                    lefts[2 * (row * RUN + term)] = value.re;
                    lefts[2 * (row * RUN + term) + 1] = value.im;
                }
            }
            for outer in 0..if by_columns { panels } else { len } {
                for inner in 0..if by_columns { len } else { panels } {
                    let panel = if by_columns { outer } else { inner };
                    let term = if by_columns { inner } else { outer };
                    let mut re = Vector::<F, N>::empty();
                    let mut im = Vector::<F, N>::empty();
                    #[unroll]
                    for lane in 0..lanes {
                        let value =
                            right.read::<F>(starts[panel * lanes + lane] + places[2 * term + 1]);
                        re.insert(lane, value.re);
                        im.insert(lane, value.im);
                    }
                    rights[2 * (panel * RUN + term)] = re;
                    rights[2 * (panel * RUN + term) + 1] = im;
                }
            }
            for panel in 0..panels {
                for group in 0..rows.div_ceil(PER_UNIT) {
                    let parts = comptime!([left.parts, right.parts, out.parts]);
                    let sums =
                        multiply::<F, N>(&lefts, &rights, panel, group * PER_UNIT, len, parts);
                    #[unroll]
                    for at in 0..2 * PER_UNIT {
                        let index = 2 * (panel * SIDE + group * PER_UNIT) + at;
                        if run == 0 {
                            totals[index] = sums[at];
                        } else {
                            totals[index] += sums[at];
                        }
                    }
                }
            }
        }

        let matrix = out.matrix(own);
        for column in 0..columns {
            starts[column] = matrix + out.along.offset(first_column + column);
        }
        for row in 0..rows {
            let line = out.lines.offset(first_row + row);
            for panel in 0..panels {
                let re = totals[2 * (panel * SIDE + row)];
                let im = totals[2 * (panel * SIDE + row) + 1];
                if (panel + 1) * lanes <= columns {
                    #[unroll]
                    for lane in 0..lanes {
                        let value = Complex::<F>::new(re.extract(lane), im.extract(lane));
                        finish::<F>(out, shape, line + starts[panel * lanes + lane], value);
                    }
                } else {
                    for lane in 0..columns - panel * lanes {
                        let value =
                            Complex::<F>::new(re.extract_dynamic(lane), im.extract_dynamic(lane));
                        finish::<F>(out, shape, line + starts[panel * lanes + lane], value);
                    }
                }
            }
        }
    }
}

#[cube]
fn finish<F: Real>(out: &mut Matrices, shape: &MatmulShape, at: usize, sum: Complex<F>) {
    let value = if comptime!(shape.is_subtracted) { out.load::<F>(at).minus(sum) } else { sum };
    out.write::<F>(at, value);
}

/// The sums of `len` terms for a panel of columns and the rows from `first` on.
#[cube]
fn multiply<F: Real, N: Size>(
    lefts: &Array<F>,
    rights: &Array<Vector<F, N>>,
    panel: usize,
    first: usize,
    len: usize,
    #[comptime] parts: [usize; 3],
) -> Array<Vector<F, N>> {
    let pairs = comptime!(pairs(parts));
    let mut sums = Array::<Vector<F, N>>::new(comptime!(2 * PER_UNIT));
    #[unroll]
    for at in 0..2 * PER_UNIT {
        sums[at] = Vector::<F, N>::new(F::new(0.0));
    }
    for term in 0..len {
        #[unroll]
        for pair in 0..comptime!(pairs.len()) {
            let pair = comptime!(pairs[pair]);
            let b = rights[2 * (panel * RUN + term) + comptime!(pair.1)];
            let b = if comptime!(pair == (1, 1)) { -b } else { b };
            #[unroll]
            for row in 0..PER_UNIT {
                let a = Vector::<F, N>::new(
                    lefts[2 * ((first + row) * RUN + term) + comptime!(pair.0)],
                );
                let at = comptime!(2 * row + (pair.0 ^ pair.1));
                sums[at] = fma(a, b, sums[at]);
            }
        }
    }
    sums
}
