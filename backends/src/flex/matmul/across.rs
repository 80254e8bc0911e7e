//! Thin products whose batch lies along memory, as in a spectral convolution. The vector lanes run across
//! the batch, since packing one matrix would use a single element of each cache line.

use argand_ops::expr::{BLOCK, Kind};
use argand_ops::plan::matmul::{MatmulAxes, MatmulSizes, RUN};
use argand_ops::vectorised;

use super::{LONG, step};
use crate::flex::parallel::{SharedSlice, TASK, for_each, ranges};
use crate::flex::storage::{Float, Labelled};

/// With more along every side, packing pays for itself.
const MAX_SIDE: usize = 16;

/// Each result has one accumulator, so a longer sum would lose accuracy.
const MAX_TERMS: usize = 2 * RUN;

pub(super) fn suits(factors: &[Labelled; 2], groups: &MatmulAxes, kind: Kind) -> bool {
    let MatmulSizes { rows, columns, inner, .. } = groups.sizes();
    let is_plain = |factor: &Labelled| factor.kind == Kind::Complex && factor.dtype().size() >= 4;
    kind == Kind::Complex
        && factors.iter().all(is_plain)
        && groups.batch.row_len() >= LONG
        && (0..3).all(|array| step(&groups.batch, array) == 2)
        && rows.min(columns).min(inner) <= MAX_SIDE
        && inner <= MAX_TERMS
}

pub(super) fn multiply<F: Float>(factors: &[Labelled; 2], groups: &MatmulAxes, out: &mut [F]) {
    let MatmulSizes { batch, rows, columns, inner } = groups.sizes();
    let (numbers, out) = (factors.each_ref().map(Labelled::numbers::<F>), SharedSlice::new(out));
    let [own, theirs] = factors.each_ref().map(Labelled::sign::<F>);
    let terms: Vec<_> = groups.inner.offsets(0).zip(groups.inner.offsets(1)).collect();
    let (row_len, entries) = (groups.batch.row_len(), rows * columns);
    let blocks = row_len.div_ceil(BLOCK);
    let items = ranges(
        batch / row_len * blocks * entries,
        (4 * TASK).div_ceil(row_len.min(BLOCK).saturating_mul(inner)),
    );
    for_each(
        items,
        || (),
        |(), items| {
            for item in items {
                let (block, entry) = (item / entries, item % entries);
                // The larger factor's line changes last, so that it is read from memory once.
                let (row, column) = if rows > columns {
                    (entry / columns, entry % columns)
                } else {
                    (entry % rows, entry / rows)
                };
                let (first, len) = (
                    block / blocks * row_len + block % blocks * BLOCK,
                    BLOCK.min(row_len - block % blocks * BLOCK),
                );
                let [left, right, place] = [0, 1, 2].map(|array| {
                    groups.batch.offset(array, first)
                        + groups.rows.offset(array, row)
                        + groups.columns.offset(array, column)
                });
                // SAFETY: the result is dense, so each of its elements is in one item.
                let sums = unsafe { out.piece(place as usize, 2 * len) }.as_chunks_mut().0;
                sums.fill([F::host_from(0); 2]);
                vectorised(
                    #[inline(always)]
                    || {
                        for &(a, b) in &terms {
                            let (a, b) = (
                                numbers[0].run(left + a, 2 * len),
                                numbers[1].run(right + b, 2 * len),
                            );
                            add_products(sums, a.as_chunks().0, b.as_chunks().0, [own, theirs]);
                        }
                    },
                );
            }
        },
    );
}

#[inline(always)]
fn add_products<F: Float>(sums: &mut [[F; 2]], a: &[[F; 2]], b: &[[F; 2]], [own, theirs]: [F; 2]) {
    for ((sum, &[re, im]), &[x, y]) in sums.iter_mut().zip(a).zip(b) {
        let (im, y) = (own * im, theirs * y);
        *sum = [re.host_fma(x, (-im).host_fma(y, sum[0])), re.host_fma(y, im.host_fma(x, sum[1]))];
    }
}
