//! The kernel that evaluates any elementwise program.

use cubecl::prelude::*;

use super::launch::{
    BLOCK, Expression, Grid, Lanes, LocalBlocks, Source, StridedBuffer, View, coordinates,
    index_bound, item, sizes, unit_step,
};
use crate::kernels::launch::launch;
use crate::layout::{Strides, Walk};
use crate::plan::Traversal;
use crate::{Complex, Real};

/// How many adjacent elements a CPU copies for each position that it works out.
const COPY_BLOCK: usize = 512;

/// This many units keep a large GPU busy.
const BUSY_UNITS: usize = 1 << 19;

/// A program up to this cost is bound by memory, and gains nothing from a longer loop.
const LIGHT: usize = 12;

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
    let items: usize = extents.iter().product();
    let is_strip = grid.traversal == Traversal::Vectors
        && extents.len() == 1
        && !expression.program.has_loops();
    let most = if expression.program.cost() > LIGHT { 8 } else { 4 };
    let steps = if is_strip { (items / BUSY_UNITS).clamp(1, most) } else { 1 };
    let dims = grid.dims(
        items.div_ceil(steps),
        index_bound(inputs.iter().chain(outputs.clone())).max(2 * items),
    );

    let lanes = grid.per_traversal(Some(lanes), None);
    let bound = outputs.zip(&walk.strides[inputs.len()..]).zip(targets);
    let outputs = bound.map(|((array, steps), target)| {
        let mut operand = array.strided(steps, lanes, &dims);
        if let &MapOutput::Input(position) = target {
            operand.buffer.binding = BufferArg::alias(position, 0);
        }
        operand
    });
    let (source, outputs) = (expression.bind::<F>(&walk.strides, lanes, &dims), outputs.collect());
    // SAFETY: the kernels visit only coordinates within `shape`, to which `strides_over` has
    // checked that every array broadcasts. Their loops are bounded by the span and the steps.
    unsafe {
        if is_strip {
            launch!(grid, dims => strip_kernel::<F>(source, outputs, items, steps, span));
        } else {
            launch!(grid, dims => map_kernel::<F>(
                source, outputs, sizes(&extents), items, tile.map_or(0, |tile| walk.shape[tile.axis]),
                walk.row_len(), span, tile, grid.traversal,
            ));
        }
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
            Traversal::Vectors => {
                let results = source.evaluate::<F>(&source.load::<F>(&at, first, span), span);
                store::<F>(outputs, &at, first, &results);
            }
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

/// For one row on a GPU. Each unit takes this many `steps`, and loads the next item while it evaluates one.
#[cube(launch_unchecked, address_type = "dynamic")]
fn strip_kernel<F: Real>(
    source: &Source,
    outputs: &mut Sequence<StridedBuffer>,
    items: usize,
    steps: usize,
    #[comptime] lanes: usize,
) {
    let (row, units) = (Sequence::<usize>::new(), CUBE_DIM as usize);
    let mut item = CUBE_POS * steps * units + UNIT_POS as usize;
    let end = min(item + steps * units, items);
    let inputs = source.inputs.len();
    let mut ahead = Array::<F>::new(comptime!(2 * lanes * inputs.max(1)));
    if item < end {
        hold::<F>(&mut ahead, &source.load::<F>(&row, item * lanes, lanes));
    }
    while item < end {
        let loaded = held::<F>(&ahead, inputs, lanes);
        if item + units < end {
            hold::<F>(&mut ahead, &source.load::<F>(&row, (item + units) * lanes, lanes));
        }
        store::<F>(outputs, &row, item * lanes, &source.evaluate::<F>(&loaded, lanes));
        item += units;
    }
}

#[cube]
fn hold<F: Real>(parts: &mut Array<F>, loaded: &Lanes<F>) {
    #[unroll]
    for input in 0..loaded.len() {
        let lanes = loaded[input].len();
        #[unroll]
        for lane in 0..lanes {
            let value = loaded[input][lane];
            parts[comptime!(2 * (input * lanes + lane))] = value.re;
            parts[comptime!(2 * (input * lanes + lane) + 1)] = value.im;
        }
    }
}

#[cube]
fn held<F: Real>(
    parts: &Array<F>,
    #[comptime] inputs: usize,
    #[comptime] lanes: usize,
) -> Lanes<F> {
    let mut loaded = Sequence::new();
    #[unroll]
    for input in 0..inputs {
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for lane in 0..lanes {
            let at = comptime!(2 * (input * lanes + lane));
            values.push(Complex::<F>::new(parts[at], parts[comptime!(at + 1)]));
        }
        loaded.push(values);
    }
    loaded
}

/// Stores a few elements of each output as vectors.
#[cube]
fn store<F: Real>(
    outputs: &mut Sequence<StridedBuffer>,
    at: &Sequence<usize>,
    first: usize,
    results: &Lanes<F>,
) {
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
