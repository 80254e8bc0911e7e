//! An elementwise program and its inputs, evaluated a block at a time.

use core::ops::Range;

use argand_ops::expr::{BLOCK, Interpreter, Kind, Program};
use argand_ops::layout::{Run, Walk};
use argand_ops::{Complex, Real};
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::{DType, IntDType};
use burn_flex::{Flex, FlexTensor};

use super::storage::{Elements, Numbers, Part, element, with_part};
use crate::call::MapSpec;

/// How many elements one thread takes at a time.
pub(super) const TASK: usize = 256 * BLOCK;

pub(super) struct Source<'a> {
    spec: &'a MapSpec,
    inputs: Vec<Elements>,
    walk: Walk,
}

impl<'a> Source<'a> {
    /// The program must have elements.
    pub(super) fn new(inputs: Vec<FlexTensor>, spec: &'a MapSpec) -> Self {
        let read = inputs.into_iter().zip(spec.program.input_kinds()).zip(&spec.windows);
        let inputs: Vec<_> = read
            .map(|((input, &kind), window)| {
                Elements::new(with_wide_integers(input), kind).through(window.as_ref(), kind)
            })
            .collect();
        let strides: Vec<_> = inputs.iter().map(|input| &input.strides).collect();
        Self { spec, walk: Walk::new(&spec.shape, &strides), inputs }
    }

    /// Evaluates these `elements`, and shows `visit` each block's share of them with its outputs.
    pub(super) fn blocks<F: Real>(
        &self,
        elements: Range<usize>,
        visit: impl FnMut(Range<usize>, &Interpreter<F>),
    ) {
        self.reader().blocks(elements, visit);
    }

    /// The numbers of its one output, if it only copies them from a dense input of `E`.
    pub(super) fn dense<E: Part>(&self) -> Option<&[E]> {
        let kind = self.spec.program.input_kinds()[0];
        let is_dense = *self.spec.program == Program::copy(kind)
            && self.inputs[0].dtype() == E::dtype()
            && self.walk.strides[0] == [kind.parts() as isize];
        is_dense.then(|| self.inputs[0].numbers().run(0, kind.parts() * self.walk.count()))
    }

    /// For many short ranges.
    pub(super) fn reader<F: Real>(&self) -> Reader<'_, F> {
        Reader {
            source: self,
            interpreter: Interpreter::new(&self.spec.program, &self.spec.scalars),
        }
    }
}

/// A source with room for the values of its program.
pub(super) struct Reader<'a, F: Real> {
    source: &'a Source<'a>,
    interpreter: Interpreter<'a, F>,
}

impl<F: Real> Reader<'_, F> {
    /// See [`Source::blocks`].
    pub(super) fn blocks(
        &mut self,
        elements: Range<usize>,
        mut visit: impl FnMut(Range<usize>, &Interpreter<F>),
    ) {
        let Self { source, interpreter } = self;
        for start in elements.clone().step_by(BLOCK) {
            let range = start..elements.end.min(start + BLOCK);
            interpreter.run(range.len(), |position, block| {
                let runs = source.walk.runs(position, range.clone());
                let input = &source.inputs[position];
                let kind = source.spec.program.input_kinds()[position];
                match input.dtype() {
                    DType::Bool(_) => load_whole(input.numbers::<u8>(), runs, block),
                    DType::I64 => load_whole(input.numbers::<i64>(), runs, block),
                    dtype => {
                        with_part!(dtype, |P| load::<P, F>(input.numbers(), kind, runs, block))
                    }
                }
            });
            visit(range, interpreter);
        }
    }
}

fn load<P: Part, F: Real>(
    numbers: Numbers<P>,
    kind: Kind,
    runs: impl Iterator<Item = Run>,
    mut block: &mut [Complex<F>],
) {
    let element = |numbers: &[P]| {
        let z = element(numbers);
        Complex::new(F::host_from(z.re), F::host_from(z.im))
    };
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
