//! Products of matrices on the host: cutting them into tiles, and sharing those among threads.

mod across;
mod operand;
mod small;
mod tile;

use argand_ops::Fold;
use argand_ops::expr::{Kind, Program};
use argand_ops::layout::{Walk, dense_strides};
use argand_ops::plan::matmul::{MatmulAxes, MatmulSizes, label_strides};
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::tile::{MatmulTile, Method};
use super::map::owned;
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::storage::{Float, Labelled, tensor};
use crate::call::{MapSpec, MatmulSpec, ReduceSpec};
use crate::extension::{Execute, first};
use crate::stored_shape;

/// The most rows of a tile, and as a rule its most columns.
const SIDE: usize = 128;

/// A factor with no more lines than this is taken as a few vectors.
const THIN: usize = 4;

/// A shorter sum does not fill the vectors of a dot product.
const LONG: usize = 16;

/// A product with fewer tiles is split along its sums, into parts of at least so many terms.
const FEW_TILES: usize = 16;
const MIN_SPAN: usize = 2048;

impl Execute<Flex> for MatmulSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let dtype = inputs[0].dtype();
        let wide = match dtype {
            DType::F64 => product::<f64>(first(inputs), &self),
            _ => product::<f32>(first(inputs), &self),
        };
        vec![owned(wide, self.result.kind, dtype)]
    }
}

fn product<F: Float>([left, right]: [FlexTensor; 2], spec: &MatmulSpec) -> FlexTensor {
    let (shape, kind, lens) = (spec.output_shape(), spec.result.kind, &spec.lens);
    let mut factors =
        [(left, 0), (right, 1)].map(|(own, side)| Labelled::new(own, &spec.factors[side], lens));
    let strides = label_strides(&spec.result.axes, &dense_strides(&shape, kind.parts()), lens);
    let grouped = |[left, right]: &[Labelled; 2]| {
        MatmulAxes::new(lens, [&left.strides, &right.strides, &strides])
    };
    let mut groups = grouped(&factors);
    if is_better_swapped(&factors, &groups) {
        factors.reverse();
        groups = grouped(&factors);
    }
    let MatmulSizes { batch, rows, columns, inner } = groups.sizes();
    let (shape, count) = (stored_shape(&shape, kind), batch * rows * columns * kind.parts());
    if across::suits(&factors, &groups, kind) {
        let mut out = Buffer::<F>::new(count);
        across::multiply(&factors, &groups, &mut out);
        return tensor(out, shape, F::dtype());
    }
    let method = match (factors[0].kind, kind) {
        (Kind::Complex, Kind::Real) => Method::Dots,
        (Kind::Complex, _) if inner <= LONG && (columns >= THIN || rows <= LONG) => Method::Loop,
        (Kind::Complex, _)
            if has_long_lines(&groups, 1) || (columns <= THIN && has_long_lines(&groups, 0)) =>
        {
            Method::Dots
        }
        _ => Method::Parts,
    };

    // With few terms, the time goes into the tile's results, which should then stay in the cache.
    let height = rows.min(if inner <= 2 * LONG { SIDE / 8 } else { SIDE });
    let width = columns.min(if rows <= THIN { 8 * SIDE } else { SIDE });
    let across = columns.div_ceil(width);
    let tiles = rows.div_ceil(height) * across;
    let span = inner.div_ceil((FEW_TILES / (batch * tiles)).min(inner / MIN_SPAN).max(1));
    let parts = inner.div_ceil(span);

    let mut out = Buffer::<F>::new(parts * count);
    let results = SharedSlice::new(&mut out);
    // A result costs about as much as eight of its terms.
    let per_task = (32 * TASK).div_ceil((height * width).saturating_mul(span + 8));
    let scratch = || MatmulTile::new(&factors, &groups, kind, method);
    for_each(ranges(parts * tiles * batch, per_task), scratch, |tile, items| {
        let piece = |at: usize, step: usize, len: usize| at * step..len.min((at + 1) * step);
        let mut item = items.start;
        while item < items.end {
            let (part, own) = (item / batch / tiles, item / batch % tiles);
            let products = item % batch..batch.min(item % batch + items.end - item);
            item += products.len();
            tile.choose([piece(own / across, height, rows), piece(own % across, width, columns)]);
            for product in products {
                // SAFETY: the result is dense, so each of its elements is in one item of each part.
                unsafe {
                    tile.multiply(product, piece(part, span, inner), (results, part * count))
                };
            }
        }
    });
    if parts == 1 {
        return tensor(out, shape, F::dtype());
    }
    let partials = MapSpec::new(Program::copy(Kind::Real), vec![parts, count], F::dtype());
    let sum = ReduceSpec::new(partials, vec![0], Fold::Sum);
    Execute::<Flex>::execute(sum, vec![tensor(out, [parts, count].into(), F::dtype())])[0]
        .reshape(shape)
}

/// A real factor goes on the left. Otherwise the vector lanes should run along memory: that of the larger
/// factor if the other is thin, or else that of the result.
fn is_better_swapped([left, right]: &[Labelled; 2], groups: &MatmulAxes) -> bool {
    let MatmulSizes { rows, columns, .. } = groups.sizes();
    if left.kind != right.kind {
        return right.kind == Kind::Real;
    }
    if rows.min(columns) <= THIN && rows.max(columns) > THIN {
        let larger = usize::from(columns > rows);
        return has_long_lines(groups, larger) == (larger == 1);
    }
    rows > 1 && step(&groups.rows, 2) < step(&groups.columns, 2)
}

/// Whether the terms of a factor lie side by side, in runs that are worth a dot product.
fn has_long_lines(groups: &MatmulAxes, side: usize) -> bool {
    groups.inner.row_len() >= LONG && step(&groups.inner, side) == 2
}

fn step(walk: &Walk, array: usize) -> isize {
    walk.strides[array][walk.shape.len() - 1]
}
