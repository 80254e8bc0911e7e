//! An elementwise program and its inputs: where the map, reduce and scan kernels get their values.

use std::sync::Arc;

use cubecl::prelude::*;
use num_complex::Complex64;

use super::grid::LaunchDims;
use super::local::unwritten;
use super::strided::StridedBuffer;
use super::view::View;
use crate::expr::{Node, Program};
use crate::layout::Strides;
use crate::scalar::op::formula::{apply, attempt};
use crate::scalar::real::primitives::hidden_zero;
use crate::{Complex, Real};

/// How many elements a CPU evaluates before it asks whether any was rare.
pub(crate) const BLOCK: usize = 128;

/// A program over arrays in device memory.
#[derive(Clone)]
pub struct Expression {
    pub program: Arc<Program>,
    pub scalars: Vec<Complex64>,
    /// The shape of its outputs, to which the inputs broadcast.
    pub shape: Vec<usize>,
    pub inputs: Vec<View>,
}

impl Expression {
    /// The expression whose outputs are these arrays, which have one shape.
    pub fn of(arrays: Vec<View>) -> Self {
        let mut program = Program::default();
        for array in &arrays {
            let value = program.input(array.kind);
            program.output(value, array.kind);
        }
        let shape = arrays[0].shape.clone();
        Self { program: Arc::new(program), scalars: Vec::new(), shape, inputs: arrays }
    }

    /// How many elements could be copied in the time that evaluating it takes.
    pub(crate) fn work(&self) -> usize {
        self.shape.iter().product::<usize>().saturating_mul(1 + self.program.cost() / 8)
    }

    /// The strides over its shape of each input, and then of each of the `others`.
    pub(crate) fn strides<'a>(
        &'a self,
        others: impl IntoIterator<Item = &'a View>,
    ) -> Vec<Strides> {
        self.inputs.iter().chain(others).map(|array| array.strides_over(&self.shape)).collect()
    }

    /// Binds it for a walk with these `strides`. See [`View::strided`].
    pub(crate) fn bind<F: Real>(
        &self,
        strides: &[Strides],
        lanes: Option<usize>,
        dims: &LaunchDims,
    ) -> SourceLaunch {
        let inputs = self.inputs.iter().zip(strides);
        let scalars = self.scalars.iter().map(|&scalar| Complex::<F>::rounded(scalar));
        SourceLaunch::new(
            inputs.map(|(array, steps)| array.strided(steps, lanes, dims)).collect(),
            scalars
                .flat_map(|scalar| [scalar.re, scalar.im])
                .map(|part| InputScalar::new(part, F::elem_type_native()))
                .collect(),
            self.program.clone(),
            dims.is_tiny,
        )
    }
}

/// The lanes of each input or output.
pub(crate) type Lanes<F> = Sequence<Sequence<Complex<F>>>;

#[derive(CubeType, CubeLaunch)]
pub(crate) struct Source {
    pub(crate) inputs: Sequence<StridedBuffer>,
    pub(crate) scalars: Sequence<InputScalar>,
    #[cube(comptime)]
    pub(crate) program: Arc<Program>,
    #[cube(comptime)]
    pub(crate) is_tiny: bool,
}

#[cube]
impl Source {
    /// Reads `lanes` elements of each input, from `first` on in the row at these coordinates.
    pub(crate) fn load<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        #[comptime] lanes: usize,
    ) -> Lanes<F> {
        let mut loaded = Sequence::new();
        #[unroll]
        for position in 0..self.inputs.len() {
            let input = &self.inputs[position];
            loaded.push(input.read::<F>(input.row(at), first, lanes));
        }
        loaded
    }

    /// The outputs for what was loaded.
    pub(crate) fn evaluate<F: Real>(
        &self,
        loaded: &Lanes<F>,
        #[comptime] lanes: usize,
    ) -> Lanes<F> {
        let program = comptime!(self.program.clone());
        let (results, _) = expand_program::<F>(program, loaded, &self.scalars, lanes, true);
        results
    }

    /// Evaluates `len` elements of a row without branches, so that the loop vectorises, and again
    /// with them if any was rare. A tiny launch has only the second loop.
    pub(crate) fn evaluate_block<F: Real>(
        &self,
        at: &Sequence<usize>,
        first: usize,
        len: usize,
        local: &mut LocalBlocks<F>,
    ) {
        let program = comptime!(self.program.clone());
        let passes = comptime!(1 + usize::from(program.has_rare_path()));
        let mut wanted = 1u32;
        #[unroll]
        for pass in comptime!(if self.is_tiny { passes - 1 } else { 0 })..passes {
            if wanted != 0 {
                let mut rare = 0u32;
                for element in
                    range_stepped(0, len, unit_step(comptime!(self.is_tiny || pass == 1)))
                {
                    let (results, was_rare) = expand_program::<F>(
                        comptime!(program.clone()),
                        &self.load::<F>(at, first + element, 1usize),
                        &self.scalars,
                        1usize,
                        comptime!(pass == 1),
                    );
                    rare |= was_rare as u32;
                    #[unroll]
                    for position in 0..results.len() {
                        local.write(position, element, results[position][0]);
                    }
                }
                wanted = rare;
            }
        }
    }
}

/// One, as the step of a loop over a block. Where the loop `is_scalar`, LLVM cannot tell, and so spends no
/// time on vectorising or unrolling it.
#[cube]
pub(crate) fn unit_step(#[comptime] is_scalar: bool) -> usize {
    if is_scalar { 1 + hidden_zero() as usize } else { 1usize.runtime() }
}

/// Local blocks of complex values, with the parts apart so that loops over them vectorise.
#[derive(CubeType)]
pub(crate) struct LocalBlocks<F: Real> {
    parts: Array<F>,
}

#[cube]
impl<F: Real> LocalBlocks<F> {
    pub(crate) fn new(#[comptime] blocks: usize) -> LocalBlocks<F> {
        LocalBlocks::<F> { parts: unwritten::<F>(comptime!(2 * BLOCK * blocks)) }
    }

    pub(crate) fn read(&self, #[comptime] block: usize, element: usize) -> Complex<F> {
        Complex::<F>::new(
            self.parts[comptime!(2 * block * BLOCK) + element],
            self.parts[comptime!((2 * block + 1) * BLOCK) + element],
        )
    }

    pub(crate) fn write(&mut self, #[comptime] block: usize, element: usize, value: Complex<F>) {
        self.parts[comptime!(2 * block * BLOCK) + element] = value.re;
        self.parts[comptime!((2 * block + 1) * BLOCK) + element] = value.im;
    }
}

/// Expands `program` for each lane. Unless `careful`, it leaves out the rare paths, and the flag says
/// whether one was needed.
#[cube]
#[allow(unused_variables)]
pub(crate) fn expand_program<F: Real>(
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
