//! Elementwise programs on the host.

use argand_ops::expr::{BLOCK, Interpreter, Kind};
use argand_ops::layout::{Run, Walk};
use argand_ops::{Complex, Real};
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::{DType, IntDType};
use burn_flex::{Flex, FlexTensor};
use bytemuck::Pod;
use rayon::prelude::*;

use super::storage::{Elements, Numbers, Part, element, tensor};
use crate::MapSpec;

/// How many elements one thread takes at a time.
const TASK: usize = 256 * BLOCK;

/// Evaluates `spec` over parts of type `P`, into numbers of type `O`.
pub(super) fn map<P: Part, O: Pod + Send + Sync>(
    inputs: Vec<FlexTensor>,
    spec: &MapSpec,
    dtype: DType,
    store: impl Fn(P::Wide) -> O + Sync,
) -> Vec<FlexTensor> {
    let count: usize = spec.shape.iter().product();
    let kinds: Vec<Kind> = spec.program.output_kinds().collect();
    let mut outputs: Vec<Vec<O>> =
        kinds.iter().map(|kind| bytemuck::zeroed_vec(count * kind.parts())).collect();

    if count > 0 {
        let input_kinds = spec.program.input_kinds();
        let inputs: Vec<_> = inputs
            .into_iter()
            .zip(input_kinds)
            .map(|(input, &kind)| Elements::new(with_wide_integers(input), kind))
            .collect();
        let strides: Vec<_> = inputs.iter().map(|input| input.strides.as_slice()).collect();
        let walk = Walk::new(&spec.shape, &strides);

        let mut tasks: Vec<Vec<&mut [O]>> = (0..count.div_ceil(TASK)).map(|_| Vec::new()).collect();
        for (output, kind) in outputs.iter_mut().zip(&kinds) {
            let pieces = output.chunks_mut(TASK * kind.parts());
            tasks.iter_mut().zip(pieces).for_each(|(task, piece)| task.push(piece));
        }
        tasks.into_par_iter().enumerate().for_each(|(task, mut pieces)| {
            let mut interpreter = Interpreter::new(&spec.program, &spec.scalars);
            for start in (task * TASK..count.min((task + 1) * TASK)).step_by(BLOCK) {
                let len = BLOCK.min(count - start);
                interpreter.run(len, |position, block| {
                    let runs = walk.runs(position, start..start + len);
                    let input = &inputs[position];
                    match input.dtype() {
                        DType::Bool(_) => load_whole(input.numbers::<u8>(), runs, block),
                        DType::I64 => load_whole(input.numbers::<i64>(), runs, block),
                        _ => load::<P>(input.numbers(), input_kinds[position], runs, block),
                    }
                });
                for (position, piece) in pieces.iter_mut().enumerate() {
                    let values = &interpreter.output(position)[..len];
                    let out = &mut piece[start % TASK * kinds[position].parts()..];
                    match kinds[position] {
                        Kind::Real => {
                            out.iter_mut().zip(values).for_each(|(out, z)| *out = store(z.re))
                        }
                        Kind::Complex => {
                            let pairs = out.as_chunks_mut().0.iter_mut().zip(values);
                            pairs.for_each(|(out, z)| *out = [store(z.re), store(z.im)]);
                        }
                    }
                }
            }
        });
    }

    let shaped = outputs.into_iter().zip(spec.output_shapes());
    shaped.map(|(numbers, shape)| tensor(numbers, shape, dtype)).collect()
}

fn load<P: Part>(
    numbers: Numbers<P>,
    kind: Kind,
    runs: impl Iterator<Item = Run>,
    mut block: &mut [Complex<P::Wide>],
) {
    for run in runs {
        let out = block.split_off_mut(..run.len).expect("the runs fill the block");
        if kind == Kind::Complex && run.step == 2 {
            let pairs = numbers.run(run.offset, 2 * run.len).as_chunks::<2>().0;
            out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = element(pair));
        } else {
            for (at, out) in (0..).zip(out) {
                *out = element(numbers.run(run.offset + at * run.step, kind.parts()));
            }
        }
    }
}

fn with_wide_integers(tensor: FlexTensor) -> FlexTensor {
    let is_integer = tensor.dtype().is_int() || tensor.dtype().is_uint();
    if is_integer { Flex::int_cast(tensor, IntDType::I64) } else { tensor }
}

/// Reads booleans or integers as real numbers.
fn load_whole<E: Copy + Into<i64>, F: Real>(
    numbers: Numbers<E>,
    runs: impl Iterator<Item = Run>,
    block: &mut [Complex<F>],
) {
    let offsets =
        runs.flat_map(|run| (0..run.len as isize).map(move |at| run.offset + at * run.step));
    for (out, offset) in block.iter_mut().zip(offsets) {
        *out = Complex::from_real(F::host_from(numbers.run(offset, 1)[0].into()));
    }
}
