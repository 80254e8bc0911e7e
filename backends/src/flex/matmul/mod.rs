//! Products of matrices on the host, a tile at a time.

mod tile;

use argand_ops::expr::Kind;
use argand_ops::layout::dense_strides;
use argand_ops::plan::matmul::{MatmulAxes, MatmulSizes, label_strides};
use burn_flex::{Flex, FlexTensor};

use self::tile::{MatmulTile, Offsets};
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::storage::{Labelled, Part, tensor, with_part};
use crate::call::MatmulSpec;
use crate::extension::{Execute, first};
use crate::stored_shape;

/// The most rows of a tile, and columns.
const SIDE: usize = 256;

impl Execute<Flex> for MatmulSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| product::<P>(first(inputs), &self))]
    }
}

fn product<P: Part>([left, right]: [FlexTensor; 2], spec: &MatmulSpec) -> FlexTensor {
    let (shape, kind, lens) = (spec.output_shape(), spec.result.kind, &spec.lens);
    let mut factors =
        [(left, 0), (right, 1)].map(|(own, side)| Labelled::new(own, &spec.factors[side], lens));
    if factors[1].kind == Kind::Real {
        factors.reverse();
    }
    let strides = label_strides(&spec.result.axes, &dense_strides(&shape, kind.parts()), lens);
    let groups = MatmulAxes::new(lens, [&factors[0].strides, &factors[1].strides, &strides]);
    let MatmulSizes { batch, rows, columns, inner } = groups.sizes();

    let count = batch * rows * columns * kind.parts();
    let mut out = Buffer::<P>::new(count);
    let results = SharedSlice::new(&mut out);
    let across = columns.div_ceil(SIDE);
    let work = (rows.min(SIDE) * columns.min(SIDE)).saturating_mul(inner);
    // A task takes one tile of this many products.
    let products = 8 * TASK / work + 1;
    let tiles = rows.div_ceil(SIDE) * across;
    let tasks = ranges(batch.div_ceil(products) * tiles, products.div_ceil(batch));
    let scratch =
        || (MatmulTile::<P>::new(&factors, &groups, kind), [(); 2].map(|()| Offsets::default()));
    for_each(tasks, scratch, |(tile, [down, along]), tasks| {
        for task in tasks {
            let span = |at: usize, step: usize, len: usize| at * step..len.min((at + 1) * step);
            let lines =
                [span(task % tiles / across, SIDE, rows), span(task % across, SIDE, columns)];
            down.list(&groups.rows, 2, lines[0].clone());
            along.list(&groups.columns, 2, lines[1].clone());
            // The numbers that lie side by side in the result: the tile, a row or an element.
            let (parts, width) = (kind.parts(), kind.parts() * lines[1].len());
            let (line, run) =
                match (along.step == Some(parts as isize), down.step == Some(width as isize)) {
                    (true, true) => (width * lines[0].len(), width * lines[0].len()),
                    (true, false) => (width, width),
                    (false, _) => (width, parts),
                };
            for product in span(task / tiles, products, batch) {
                let start = groups.batch.offset(2, product);
                let sums = tile.compute(product, &lines);
                for (row, sums) in down.offsets.iter().zip(sums.chunks(line)) {
                    for (column, sums) in along.offsets.iter().zip(sums.chunks(run)) {
                        // SAFETY: the strides are those of a dense array, each of whose elements is in one tile.
                        let out =
                            unsafe { results.piece((start + row + column) as usize, sums.len()) };
                        out.iter_mut().zip(sums).for_each(|(out, &sum)| *out = P::store(sum));
                    }
                }
            }
        }
    });

    tensor(out, stored_shape(&shape, kind), P::dtype())
}
