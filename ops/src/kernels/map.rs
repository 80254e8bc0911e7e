//! The kernel that evaluates any elementwise program.

use cubecl::prelude::*;

use super::launch::{
    BLOCK, Expression, Grid, LocalBlocks, Source, StridedBuffer, View, coordinates, index_bound,
    item, sizes, unit_step,
};
use crate::kernels::launch::launch;
use crate::layout::{Strides, Walk};
use crate::plan::Traversal;
use crate::{Complex, Real};

/// How many adjacent elements a CPU copies for each position that it works out.
const COPY_BLOCK: usize = 512;

/// Where an output of [`map`] goes.
pub enum MapOutput {
    /// Into an array that nothing else uses, and that holds each element once.
    New(View),
    /// Over the input at this position, which is dense, of the output's shape and kind, and
    /// used by nothing else.
    Input(usize),
}

/// Evaluates `expression`, computing in `F`.
pub fn map<F: Real>(grid: Grid, expression: &Expression, targets: &[MapOutput]) {
    let (grid, Expression { shape, inputs, .. }) = (grid.for_work(expression.work()), expression);
    let outputs = targets.iter().map(|target| match target {
        MapOutput::New(array) => array,
        &MapOutput::Input(position) => &inputs[position],
    });
    assert!(outputs.clone().all(|array| array.shape == *shape));
    let walk = Walk::new(shape, &expression.strides(outputs.clone()));
    if walk.count() == 0 {
        return;
    }

    let lanes = walk.lanes();
    let is_adjacent = |strides: &Strides| strides[strides.len() - 1].unsigned_abs() <= 2;
    let is_row_copy = expression.program.copied().is_some() && walk.strides.iter().all(is_adjacent);
    let span = grid.per_traversal(lanes, if is_row_copy { COPY_BLOCK } else { BLOCK });
    let (mut extents, spans) = (walk.spans(span), walk.row_len().div_ceil(span));
    let tile = TransposeTile::of(grid, &walk, spans);
    if let Some(TransposeTile { axis, rows, spans: width }) = tile {
        extents[axis] = extents[axis].div_ceil(rows);
        extents.pop();
        extents.extend([spans.div_ceil(width), rows, width]);
    }
    let items = extents.iter().product();
    let dims = grid.dims(items, index_bound(inputs.iter().chain(outputs.clone())));

    let lanes = grid.per_traversal(Some(lanes), None);
    let bound = outputs.zip(&walk.strides[inputs.len()..]).zip(targets);
    let outputs = bound.map(|((array, steps), target)| {
        let mut operand = array.strided(steps, lanes, &dims);
        if let &MapOutput::Input(position) = target {
            operand.buffer.binding = BufferArg::alias(position, 0);
        }
        operand
    });
    // SAFETY: the kernel visits only coordinates within `shape`, to which `strides_over` has
    // checked that every array broadcasts. Its loops are bounded by the span.
    unsafe {
        launch!(grid, dims => map_kernel::<F>(
            expression.bind::<F>(&walk.strides, lanes, &dims), outputs.collect(), sizes(&extents),
            items, tile.map_or(0, |tile| walk.shape[tile.axis]), walk.row_len(), span, tile,
            grid.traversal,
        ));
    }
}

/// Neighbouring items take a few spans from each of several rows, so that a transposed array is
/// used a whole cache line at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TransposeTile {
    /// The axis along which that array's elements are closest.
    axis: usize,
    rows: usize,
    spans: usize,
}

impl TransposeTile {
    /// `None` if every array is best read row by row.
    fn of(grid: Grid, walk: &Walk, spans: usize) -> Option<Self> {
        let last = walk.shape.len() - 1;
        let closest = |strides: &Strides| {
            let moving = (0..=last).filter(|&axis| strides[axis] != 0);
            let axis = moving.min_by_key(|&axis| strides[axis].unsigned_abs())?;
            (axis != last && strides[last] != 0).then_some(axis)
        };
        let axis = walk.strides.iter().find_map(closest)?;
        let (rows, width) = grid.per_traversal((32, 8), (16, 1));
        let rows = rows.min(walk.shape[axis].next_power_of_two());
        (spans > width).then_some(Self { axis, rows, spans: width })
    }
}

/// Each item is a span of one row. `extents` is the shape with the last axis counted in spans; or
/// counted in tiles, and followed by a tile's own shape. `rows` is the length of the tiles' axis.
#[cube(launch_unchecked, address_type = "dynamic")]
fn map_kernel<F: Real>(
    source: &Source,
    outputs: &mut Sequence<StridedBuffer>,
    extents: &Sequence<usize>,
    items: usize,
    rows: usize,
    row_len: usize,
    #[comptime] span: usize,
    #[comptime] tile: Option<TransposeTile>,
    #[comptime] traversal: Traversal,
) {
    let item = item(traversal);
    let found = coordinates(item, extents);
    let rank = extents.len();
    let last = comptime!(rank - if tile.is_some() { 3 } else { 1 });
    let mut is_inside = item < items;
    let mut at = Sequence::<usize>::new();
    #[unroll]
    for axis in 0..comptime!(last + 1) {
        if comptime!(tile.is_some_and(|tile| tile.axis == axis)) {
            let row = found[axis] * comptime!(tile.unwrap().rows) + found[comptime!(last + 1)];
            is_inside &= row < rows;
            at.push(row);
        } else if comptime!(tile.is_some() && axis == last) {
            at.push(found[axis] * comptime!(tile.unwrap().spans) + found[comptime!(last + 2)]);
        } else {
            at.push(found[axis]);
        }
    }

    let first = at[last] * span;
    if is_inside & (first < row_len) {
        match traversal {
            Traversal::Vectors => map_lanes::<F>(source, outputs, &at, first, span),
            Traversal::Chunks => {
                let len = min(row_len - first, span);
                if comptime!(source.program.copied().is_some()) {
                    copy_block::<F>(source, &mut outputs[0usize], &at, first, len);
                } else {
                    map_block::<F>(source, outputs, &at, first, len);
                }
            }
        }
    }
}

/// Loads, evaluates and stores a few elements as vectors.
#[cube]
fn map_lanes<F: Real>(
    source: &Source,
    outputs: &mut Sequence<StridedBuffer>,
    at: &Sequence<usize>,
    first: usize,
    #[comptime] lanes: usize,
) {
    let results = source.evaluate::<F>(&source.load::<F>(at, first, lanes), lanes);
    #[unroll]
    for position in 0..outputs.len() {
        let output = &mut outputs[position];
        let row = output.row(at);
        output.write::<F>(row, first, &results[position]);
    }
}

/// Copies a block straight to its output.
#[cube]
fn copy_block<F: Real>(
    source: &Source,
    output: &mut StridedBuffer,
    at: &Sequence<usize>,
    first: usize,
    len: usize,
) {
    let input = &source.inputs[0usize];
    let (from, to) = (input.row(at), output.row(at));
    for element in range_stepped(0, len, unit_step(comptime!(source.is_tiny))) {
        output.write::<F>(to, first + element, &input.read::<F>(from, first + element, 1usize));
    }
}

/// The results wait in a local array, since an output may be an input.
#[cube]
fn map_block<F: Real>(
    source: &Source,
    outputs: &mut Sequence<StridedBuffer>,
    at: &Sequence<usize>,
    first: usize,
    len: usize,
) {
    let count = outputs.len();
    let mut local = LocalBlocks::<F>::new(count);
    source.evaluate_block::<F>(at, first, len, &mut local);

    #[unroll]
    for position in 0..count {
        let output = &mut outputs[position];
        let row = output.row(at);
        for element in range_stepped(0, len, unit_step(comptime!(source.is_tiny))) {
            let mut value = Sequence::<Complex<F>>::new();
            value.push(local.read(position, element));
            output.write::<F>(row, first + element, &value);
        }
    }
}
