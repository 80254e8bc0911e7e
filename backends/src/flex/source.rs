//! An elementwise program and its inputs, evaluated a block at a time.

use core::ops::Range;

use argand_ops::expr::{BLOCK, Block, Interpreter, Kind};
use argand_ops::layout::{Run, Strides, Walk};
use argand_ops::{Complex, Real, vectorised};
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::{DType, IntDType};
use burn_flex::{Flex, FlexTensor};
use bytemuck::Pod;
use smallvec::SmallVec;

use super::parallel::ranges;
use super::storage::{Elements, Float, Numbers, Part, element, with_part};
use crate::call::MapSpec;

pub(super) struct Source<'a> {
    spec: &'a MapSpec,
    /// `None` for one that the output is written over.
    inputs: SmallVec<[Option<Elements>; 2]>,
    /// The order in which elements are counted. It starts as row-major.
    pub(super) walk: Walk,
}

impl<'a> Source<'a> {
    /// The program must have elements.
    pub(super) fn new(inputs: Vec<FlexTensor>, spec: &'a MapSpec) -> Self {
        Self::in_place(inputs.into_iter().map(Some), spec)
    }

    /// An input that is `None` is dense, and lies in the output, where [`Reader::write`] finds it.
    pub(super) fn in_place(
        inputs: impl Iterator<Item = Option<FlexTensor>>,
        spec: &'a MapSpec,
    ) -> Self {
        let read = inputs.zip(spec.program.input_kinds()).zip(&spec.windows);
        let inputs = read.map(|((input, &kind), window)| {
            Some(Elements::new(with_wide_integers(input?), kind).through(window.as_ref(), kind))
        });
        let inputs: SmallVec<_> = inputs.collect();
        Self { spec, walk: Walk::new(&spec.shape, &strides(&inputs, spec)), inputs }
    }

    pub(super) fn is_in_place(&self) -> bool {
        self.inputs.iter().any(Option::is_none)
    }

    /// Of each input, over the shape of the program.
    pub(super) fn strides(&self) -> SmallVec<[Strides; 3]> {
        strides(&self.inputs, self.spec)
    }

    /// The numbers of its one output, if it only copies them from a dense input of `E`.
    pub(super) fn dense<E: Part>(&self) -> Option<&[E]> {
        self.dense_input(0, self.spec.program.copied()?)
    }

    /// The numbers of an input, if they are of `E` and make adjacent elements of this `kind`.
    fn dense_input<E: Part>(&self, position: usize, kind: Kind) -> Option<&[E]> {
        let input = self.inputs[position].as_ref()?;
        let is_dense = (input.dtype(), self.spec.program.input_kinds()[position])
            == (E::dtype(), kind)
            && self.walk.strides[position][..] == [kind.parts() as isize];
        is_dense.then(|| input.numbers().run(0, kind.parts() * self.walk.count()))
    }

    fn load<'s, F: Real>(
        &'s self,
        position: usize,
        elements: &Range<usize>,
        overwritten: &[F],
        block: &mut Block<'s, F>,
    ) {
        let (kind, len) = (self.spec.program.input_kinds()[position], elements.len());
        let Some(input) = &self.inputs[position] else {
            return vectorised(
                #[inline(always)]
                || widen(overwritten, kind, block.room(len), |x| x),
            );
        };
        let runs = self.walk.runs(position, elements.clone());
        match input.dtype() {
            DType::Bool(_) => load(input.numbers(), kind, runs, block.room(len), |x: u8| {
                F::host_from(i32::from(x))
            }),
            DType::I64 => load(input.numbers::<i64>(), kind, runs, block.room(len), F::host_from),
            dtype => with_part!(dtype, |P| load_floats::<P, F>(
                input.numbers(),
                kind,
                runs,
                (block, len)
            )),
        }
    }

    pub(super) fn reader<F: Float>(&self) -> Reader<'_, F> {
        let interpreter = Interpreter::new(&self.spec.program, &self.spec.scalars);
        let dense = |position| {
            bytemuck::try_cast_slice(self.dense_input::<F>(position, Kind::Complex)?).ok()
        };
        let dense: SmallVec<_> = (0..self.inputs.len()).map(dense).collect();
        let copied = self.spec.program.copied().and_then(|_| dense[0]);
        Reader { source: self, interpreter, dense, copied }
    }
}

fn strides(inputs: &[Option<Elements>], spec: &MapSpec) -> SmallVec<[Strides; 3]> {
    let of = |input: &Option<Elements>| match input {
        Some(input) => input.strides.clone(),
        None => Strides::from_elem(0, spec.shape.len()),
    };
    inputs.iter().map(of).collect()
}

/// A source with room for the values of its program.
pub(super) struct Reader<'a, F: Real> {
    source: &'a Source<'a>,
    interpreter: Interpreter<'a, F>,
    /// The inputs that are read as they lie.
    dense: SmallVec<[Option<&'a [Complex<F>]>; 4]>,
    /// The one of them that is the output.
    copied: Option<&'a [Complex<F>]>,
}

impl<'a, F: Real> Reader<'a, F> {
    /// Evaluates these `elements`, which are at most a block.
    #[inline]
    pub(super) fn evaluate(&mut self, elements: Range<usize>) -> &Interpreter<'a, F> {
        self.load(&elements, &[]);
        self.interpreter.run(elements.len());
        &self.interpreter
    }

    /// The first output of [`Self::evaluate`], which for a dense copy needs no interpreter.
    #[inline(always)]
    pub(super) fn first_output(&mut self, elements: Range<usize>) -> &[Complex<F>] {
        match self.copied {
            Some(all) => &all[elements],
            None => self.evaluate(elements).output(0),
        }
    }

    /// Fills `out` with the numbers of these `elements` of the one output, which is of this `kind`.
    pub(super) fn write(&mut self, elements: Range<usize>, kind: Kind, out: &mut [F]) {
        for (block, out) in ranges(elements.len(), BLOCK).zip(out.chunks_mut(BLOCK * kind.parts()))
        {
            self.load(&(elements.start + block.start..elements.start + block.end), out);
            if kind == Kind::Complex {
                self.interpreter.run_into(bytemuck::cast_slice_mut(out));
            } else {
                self.interpreter.run(block.len());
                store(self.interpreter.output(0), kind, out, |x| x);
            }
        }
    }

    #[inline]
    fn load(&mut self, elements: &Range<usize>, overwritten: &[F]) {
        for (position, block) in self.interpreter.inputs() {
            match self.dense[position] {
                Some(all) => block.borrow(&all[elements.clone()]),
                None => self.source.load(position, elements, overwritten, block),
            }
        }
    }
}

#[inline]
fn load_floats<'a, P: Part, F: Real>(
    numbers: Numbers<'a, P>,
    kind: Kind,
    runs: impl Iterator<Item = Run>,
    (block, len): (&mut Block<'a, F>, usize),
) {
    let mut runs = runs.peekable();
    match runs.peek() {
        Some(run)
            if size_of::<P>() == size_of::<F>()
                && kind == Kind::Complex
                && (run.step, run.len) == (2, len) =>
        {
            block.borrow(bytemuck::cast_slice(numbers.run(run.offset, 2 * len)));
        }
        _ => load(numbers, kind, runs, block.room(len), |x| F::host_from(x.load())),
    }
}

fn load<E: Copy, F: Real>(
    numbers: Numbers<E>,
    kind: Kind,
    runs: impl Iterator<Item = Run>,
    mut block: &mut [Complex<F>],
    convert: impl Fn(E) -> F + Copy,
) {
    vectorised(
        #[inline(always)]
        || {
            for Run { offset, step, len } in runs {
                let out = block.split_off_mut(..len).expect("the runs fill the block");
                let at = |place: isize, parts| {
                    element(numbers.run(offset + place * step, parts), convert)
                };
                match kind {
                    _ if step == kind.parts() as isize => {
                        widen(numbers.run(offset, len * kind.parts()), kind, out, convert)
                    }
                    _ if step == 0 => out.fill(at(0, kind.parts())),
                    Kind::Real => (0..).zip(out).for_each(|(place, out)| *out = at(place, 1)),
                    Kind::Complex => (0..).zip(out).for_each(|(place, out)| *out = at(place, 2)),
                }
            }
        },
    );
}

/// Reads adjacent elements of this `kind`.
#[inline(always)]
fn widen<E: Copy, F: Real>(
    numbers: &[E],
    kind: Kind,
    out: &mut [Complex<F>],
    convert: impl Fn(E) -> F,
) {
    match kind {
        Kind::Real => {
            for (out, &x) in out.iter_mut().zip(numbers) {
                *out = Complex::from_real(convert(x));
            }
        }
        Kind::Complex => {
            for (out, &x) in bytemuck::cast_slice_mut(out).iter_mut().zip(numbers) {
                *out = convert(x);
            }
        }
    }
}

/// Writes `values` as adjacent elements of this `kind`.
pub(super) fn store<F: Real, O: Pod>(
    values: &[Complex<F>],
    kind: Kind,
    out: &mut [O],
    convert: impl Fn(F) -> O,
) {
    vectorised(
        #[inline(always)]
        || match kind {
            Kind::Real => {
                for (out, z) in out.iter_mut().zip(values) {
                    *out = convert(z.re);
                }
            }
            Kind::Complex => {
                for (out, &x) in out.iter_mut().zip(bytemuck::cast_slice(values)) {
                    *out = convert(x);
                }
            }
        },
    );
}

fn with_wide_integers(tensor: FlexTensor) -> FlexTensor {
    let is_integer = tensor.dtype().is_int() || tensor.dtype().is_uint();
    if is_integer { Flex::int_cast(tensor, IntDType::I64) } else { tensor }
}
