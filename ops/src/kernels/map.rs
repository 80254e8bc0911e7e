//! The kernel that evaluates any elementwise program.

use std::sync::Arc;

use cubecl::prelude::*;
use num_complex::Complex64;

use super::grid::{Grid, Traversal, item};
use super::operand::{Operand, OperandLaunch, Spacing, coordinates, sizes, strides};
use super::view::{View, reach};
use crate::expr::formula::{apply, attempt};
use crate::expr::{Node, Program};
use crate::layout::Walk;
use crate::{Complex, Real};

/// How many elements a CPU evaluates before it asks whether any was rare.
const BLOCK: usize = 128;

/// Where an output of [`map`] goes.
pub enum Target {
    /// Into a dense array that nothing else uses.
    New(View),
    /// Over the input at this position, which is dense, of the output's shape and kind, and
    /// used by nothing else.
    Input(usize),
}

/// Evaluates `program` over `shape`, to which the inputs broadcast, computing in `F`.
pub fn map<F: Real>(
    grid: Grid,
    program: &Arc<Program>,
    scalars: &[Complex64],
    shape: &[usize],
    inputs: &[View],
    targets: &[Target],
) {
    let outputs = targets.iter().map(|target| match target {
        Target::New(array) => array,
        &Target::Input(position) => &inputs[position],
    });
    assert!(outputs.clone().all(|array| array.shape == shape && array.is_dense()));
    let arrays: Vec<&View> = inputs.iter().chain(outputs).collect();
    let all_strides: Vec<_> = arrays.iter().map(|array| array.strides_over(shape)).collect();
    let walk = Walk::new(shape, &all_strides.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if walk.count() == 0 {
        return;
    }

    // Two complex f32 values fill a GPU's widest load. A CPU's compiler vectorises scalar loads.
    let lanes = if walk.row_len().is_multiple_of(2) { 2 } else { 1 };
    let span = grid.per_traversal(lanes, BLOCK);
    let mut operands = arrays
        .iter()
        .zip(&walk.strides)
        .map(|(array, steps)| operand(array, steps, grid.per_traversal(Some(lanes), None)));
    let input_args = operands.by_ref().take(inputs.len()).collect();
    let output_args = operands.zip(targets).map(|(mut operand, target)| {
        if let &Target::Input(position) = target {
            operand.column.buffer = BufferArg::alias(position, 0);
        }
        operand
    });
    let scalars = scalars.iter().map(|&scalar| Complex::<F>::rounded(scalar));

    let mut spans = walk.shape.clone();
    *spans.last_mut().expect("a walk has an axis") = walk.row_len().div_ceil(span);
    let items = spans.iter().product();
    let launch = grid.plan(items, reach(arrays.iter().copied()));
    // SAFETY: the kernel visits only coordinates within `shape`, to which `strides_over` has
    // checked that every array broadcasts. Its loops are bounded by the span.
    unsafe {
        map_kernel::launch_unchecked::<F>(
            grid.client,
            launch.count,
            launch.dim,
            launch.address,
            input_args,
            output_args.collect(),
            scalars
                .flat_map(|scalar| [scalar.re, scalar.im])
                .map(|part| InputScalar::new(part, F::elem_type_native()))
                .collect(),
            sizes(&spans),
            items,
            walk.row_len(),
            program.clone(),
            span,
            grid.traversal,
        );
    }
}

/// Binds an array for reading `lanes` elements at a time, or number by number.
fn operand(array: &View, steps: &[isize], lanes: Option<usize>) -> OperandLaunch {
    let parts = array.kind.parts();
    let (&step, row_strides) = steps.split_last().expect("a walk has an axis");
    let spacing = match step {
        0 => Spacing::Repeated,
        _ if step == parts as isize => Spacing::Adjacent,
        _ => Spacing::Strided,
    };
    let width = match (lanes, spacing) {
        (None, _) => 1,
        (Some(lanes), Spacing::Adjacent) => array.aligned_width(lanes * parts, row_strides),
        (Some(_), _) => array.aligned_width(parts, steps),
    };
    OperandLaunch::new(array.column_of(width), strides(row_strides), step as usize, spacing, parts)
}

/// Each item is a span of one row. `spans` is the shape with the last axis counted in spans.
#[cube(launch_unchecked, address_type = "dynamic")]
fn map_kernel<F: Real>(
    inputs: &Sequence<Operand>,
    outputs: &mut Sequence<Operand>,
    scalars: &Sequence<InputScalar>,
    spans: &Sequence<usize>,
    items: usize,
    row_len: usize,
    #[comptime] program: Arc<Program>,
    #[comptime] span: usize,
    #[comptime] traversal: Traversal,
) {
    let item = item(traversal);
    if item < items {
        let at = coordinates(item, spans);
        let rank = spans.len();
        let first = at[comptime!(rank - 1)] * span;
        match traversal {
            Traversal::Vectors => map_lanes::<F>(
                inputs,
                outputs,
                scalars,
                &at,
                first,
                comptime!(program.clone()),
                span,
            ),
            Traversal::Chunks => {
                let len = min(row_len - first, span);
                map_block::<F>(
                    inputs,
                    outputs,
                    scalars,
                    &at,
                    first,
                    len,
                    comptime!(program.clone()),
                );
            }
        }
    }
}

/// Loads, evaluates and stores a few elements as vectors.
#[cube]
fn map_lanes<F: Real>(
    inputs: &Sequence<Operand>,
    outputs: &mut Sequence<Operand>,
    scalars: &Sequence<InputScalar>,
    at: &Sequence<usize>,
    first: usize,
    #[comptime] program: Arc<Program>,
    #[comptime] lanes: usize,
) {
    let loaded = load::<F>(inputs, at, first, lanes);
    let (results, _) = evaluate::<F>(comptime!(program.clone()), &loaded, scalars, lanes, true);
    #[unroll]
    for position in 0..outputs.len() {
        let output = &mut outputs[position];
        let row = output.row(at);
        output.write::<F>(row, first, &results[position]);
    }
}

/// Evaluates a block without branches, so that the loop vectorises, and again with them if any
/// element was rare. The results wait in a local array, since an output may be an input.
#[cube]
fn map_block<F: Real>(
    inputs: &Sequence<Operand>,
    outputs: &mut Sequence<Operand>,
    scalars: &Sequence<InputScalar>,
    at: &Sequence<usize>,
    first: usize,
    len: usize,
    #[comptime] program: Arc<Program>,
) {
    let count = outputs.len();
    let mut staged = Array::<F>::new(comptime!(2 * BLOCK * count));
    let mut wanted = 1u32;
    #[unroll]
    for pass in 0..comptime!(1 + usize::from(program.has_rare_path())) {
        if wanted != 0 {
            let mut rare = 0u32;
            for element in 0..len {
                let loaded = load::<F>(inputs, at, first + element, 1usize);
                let (results, was_rare) = evaluate::<F>(
                    comptime!(program.clone()),
                    &loaded,
                    scalars,
                    1usize,
                    comptime!(pass == 1),
                );
                rare |= was_rare as u32;
                #[unroll]
                for position in 0..count {
                    let value = results[position][0];
                    staged[comptime!(2 * position * BLOCK) + element] = value.re;
                    staged[comptime!((2 * position + 1) * BLOCK) + element] = value.im;
                }
            }
            wanted = rare;
        }
    }

    #[unroll]
    for position in 0..count {
        let output = &mut outputs[position];
        let row = output.row(at);
        for element in 0..len {
            let mut value = Sequence::<Complex<F>>::new();
            value.push(Complex::<F>::new(
                staged[comptime!(2 * position * BLOCK) + element],
                staged[comptime!((2 * position + 1) * BLOCK) + element],
            ));
            output.write::<F>(row, first + element, &value);
        }
    }
}

/// The lanes of each input or output.
type Lanes<F> = Sequence<Sequence<Complex<F>>>;

#[cube]
fn load<F: Real>(
    inputs: &Sequence<Operand>,
    at: &Sequence<usize>,
    first: usize,
    #[comptime] lanes: usize,
) -> Lanes<F> {
    let mut loaded = Sequence::new();
    #[unroll]
    for position in 0..inputs.len() {
        let input = &inputs[position];
        loaded.push(input.read::<F>(input.row(at), first, lanes));
    }
    loaded
}

/// Writes out `program` for each lane. Unless `careful`, it leaves out the rare paths, and the
/// flag says whether one was needed.
#[cube]
#[allow(unused_variables)]
fn evaluate<F: Real>(
    #[comptime] program: Arc<Program>,
    inputs: &Lanes<F>,
    scalars: &Sequence<InputScalar>,
    #[comptime] lanes: usize,
    #[comptime] careful: bool,
) -> (Lanes<F>, bool) {
    intrinsic!(|scope| {
        let scalar = |at: usize| {
            scalars.__expand_index_method(scope, at.into()).__expand_get_method::<F>(scope)
        };
        let mut rare = NativeExpand::from(false);
        let mut results = vec![Sequence::__expand_new(scope); program.outputs.len()];
        for lane in 0..lanes {
            let mut values = Vec::new();
            for node in &program.nodes {
                values.push(match node {
                    &Node::Input(position) => {
                        let input = inputs.__expand_index_method(scope, position.into());
                        *input.__expand_index_method(scope, lane.into())
                    }
                    Node::Scalar(position) => {
                        Complex::__expand_new(scope, scalar(2 * position), scalar(2 * position + 1))
                    }
                    &Node::Constant(bits) => {
                        let value = Complex::<F>::rounded(f64::from_bits(bits).into());
                        value.into_expand(scope).__expand_pinned_method(scope)
                    }
                    Node::Apply(op, operands) => {
                        let unused = Complex::<F>::default().into_expand(scope);
                        let [a, b, c] = [0, 1, 2]
                            .map(|at| operands.get(at).map_or(unused, |&value| values[value]));
                        if careful {
                            apply::expand(scope, *op, a, b, c)
                        } else {
                            let result = attempt::expand(scope, *op, a, b, c);
                            rare = rare.__expand_bitor_method(scope, result.rare);
                            result.value
                        }
                    }
                });
            }
            for (result, &(value, _)) in results.iter_mut().zip(&program.outputs) {
                result.__expand_push_method(scope, values[value]);
            }
        }
        let mut outputs = Sequence::__expand_new(scope);
        results.into_iter().for_each(|result| outputs.__expand_push_method(scope, result));
        (outputs, rare)
    })
}
