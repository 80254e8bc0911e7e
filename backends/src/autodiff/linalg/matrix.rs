//! Batches of matrices on any backend, so that a gradient rule reads like its formula.

use core::ops::Range;

use argand_ops::expr::{Kind, Op, Program, Value};
use argand_ops::plan::Scan;
use argand_ops::plan::linalg::Triangle;
use argand_ops::{Fold, Window, nodes};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use num_complex::Complex64;

use crate::call::{Call, Factor};
use crate::extension::{apply, filled, first};
use crate::{
    CatSpec, ComplexOps, MapSpec, MatmulMethod, MatmulSpec, ReduceSpec, ScanSpec, SubstituteSpec,
    System, Tensors, element_shape,
};

/// A view of a complex tensor, whose last two axes are rows and columns.
#[derive(Clone)]
pub(super) struct Matrix<B: Backend> {
    tensor: FloatTensor<B>,
    window: Option<Window>,
    is_conjugated: bool,
}

impl<B: ComplexOps> Matrix<B> {
    pub(super) fn new(tensor: FloatTensor<B>) -> Self {
        Self { tensor, window: None, is_conjugated: false }
    }

    /// The first outputs of a primitive.
    pub(super) fn run<const N: usize>(call: impl Into<Call>, inputs: &[&Self]) -> [Self; N] {
        let inputs = Tensors::<B>::floats(inputs.iter().map(|input| input.stored()));
        first(inputs.run(call).0).map(|output| Self::new(output.float()))
    }

    pub(super) fn stored(&self) -> FloatTensor<B> {
        match (&self.window, self.is_conjugated) {
            (None, false) => self.tensor.clone(),
            _ => Self::map([self], |_, [z]| z).tensor,
        }
    }

    fn window(&self) -> Window {
        let whole = || Window::whole(&element_shape(&self.tensor.shape(), Kind::Complex));
        self.window.clone().unwrap_or_else(whole)
    }

    pub(super) fn shape(&self) -> Vec<usize> {
        self.window().shape().to_vec()
    }

    pub(super) fn sides(&self) -> [usize; 2] {
        *self.shape().last_chunk().expect("a matrix has two axes")
    }

    /// The axis of the rows.
    fn axis(&self) -> usize {
        self.tensor.shape().len() - 2
    }

    fn viewed(&self, turn: impl FnOnce(Window, usize) -> Window) -> Self {
        Self { window: Some(turn(self.window(), self.axis())), ..self.clone() }
    }

    pub(super) fn transposed(&self) -> Self {
        self.viewed(|all, axis| {
            all.permuted(&(0..axis).chain([axis + 1, axis]).collect::<Vec<_>>())
        })
    }

    pub(super) fn adjoint(&self) -> Self {
        Self { is_conjugated: !self.is_conjugated, ..self.transposed() }
    }

    pub(super) fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        self.viewed(|all, axis| all.sliced(axis, rows, 1).sliced(axis + 1, columns, 1))
    }

    /// That of a square matrix, as a row.
    pub(super) fn diagonal(&self) -> Self {
        let mut shape = self.shape();
        shape[self.axis()] = 1;
        self.viewed(|all, axis| {
            all.rearranged(&shape, |own| if own == axis { axis + 1 } else { own })
        })
    }

    /// The distance from one to the next number of its precision.
    pub(super) fn epsilon(&self) -> f64 {
        self.tensor.dtype().finfo().expect("it is a float").epsilon
    }

    /// Matrices of these `sides` that hold one `value`, with its batch.
    pub(super) fn filled(&self, sides: [usize; 2], value: f64) -> Self {
        self.constant([&self.shape()[..self.axis()], &sides].concat(), value)
    }

    fn constant(&self, shape: Vec<usize>, value: f64) -> Self {
        let (parts, device) = ((Kind::Complex, self.tensor.dtype()), self.tensor.device());
        Self::new(filled::<B>(shape, parts, Complex64::from(value), &device))
    }

    /// The cotangent of this output, which is zero if the loss does not depend on it.
    pub(super) fn cotangent(&self, given: Option<FloatTensor<B>>) -> Self {
        given.map_or_else(|| self.filled(self.sides(), 0.0), Self::new)
    }

    /// Puts `other` below it, or else beside it.
    pub(super) fn joined(&self, other: &Self, is_below: bool) -> Self {
        let axis = self.axis() + usize::from(!is_below);
        let [joined] = Self::run(CatSpec::new(axis, Kind::Complex, 2), &[self, other]);
        joined
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        Self::map([self, other], |p, [a, b]| nodes!(p, Add(a, b)))
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        Self::map([self, other], |p, [a, b]| nodes!(p, Add(a, Neg(b))))
    }

    /// Element by element.
    pub(super) fn times(&self, other: &Self) -> Self {
        Self::map([self, other], |p, [a, b]| nodes!(p, Mul(a, b)))
    }

    /// `(a + a^H) / 2`, times a `factor`.
    pub(super) fn hermitian_part(&self, factor: f64) -> Self {
        Self::map([self, &self.adjoint()], |p, [z, mirrored]| {
            let half = p.constant(0.5 * factor);
            nodes!(p, MulReal(Add(z, mirrored), half))
        })
    }

    /// The product with `other`.
    pub(super) fn dot(&self, other: &Self) -> Self {
        self.dot_into(other, &broadcast([self.shape(), other.shape()]))
    }

    /// The product, summed over the axes of the batch along which `like` has a length of one.
    pub(super) fn dot_into(&self, other: &Self, like: &[usize]) -> Self {
        let ([rows, inner], [_, columns], axis) = (self.sides(), other.sides(), self.axis());
        let batch = broadcast([self.shape(), other.shape()]);
        let lens = [&batch[..axis], &[rows, inner, columns]].concat();
        let axes = |shape: &[usize], last: [usize; 2]| {
            let batch = (0..axis).map(|own| if shape[own] == 1 { vec![] } else { vec![own] });
            batch.chain(last.map(|label| vec![axis + label])).collect()
        };
        let factors = [(self, [0, 1]), (other, [1, 2])].map(|(own, last)| Factor {
            kind: Kind::Complex,
            window: own.window.clone(),
            axes: axes(&own.shape(), last),
            is_conjugated: own.is_conjugated,
        });
        let result = Factor::plain(Kind::Complex, axes(like, [0, 2]));
        let spec = MatmulSpec { lens, factors, result, method: MatmulMethod::default() };
        Self::new(apply::<B>(spec, [self.tensor.clone(), other.tensor.clone()]))
    }

    /// `self^-1 * rhs` for one `triangle` of it, or the same with that triangle's adjoint.
    pub(super) fn solve(&self, triangle: Triangle, is_adjoint: bool, rhs: &Self) -> Self {
        let (spec, own) = (
            SubstituteSpec { system: System::Triangular(triangle), is_adjoint },
            Self::new(self.stored()),
        );
        let [solutions] = Self::run(spec, &[rhs, &own, &own]);
        solutions
    }

    /// Applies `P L^-H`, for the lower one of the `factors` of an LU factorisation and its `pivots`.
    pub(super) fn through_lower(&self, factors: &Self, pivots: &Self) -> Self {
        let lower = Self::by_triangle([factors], |p, [z]| [z, p.constant(1.0), p.constant(0.0)]);
        let spec = SubstituteSpec { system: System::Lu, is_adjoint: true };
        let [solutions] = Self::run(spec, &[self, &lower, &lower, pivots]);
        solutions
    }

    /// An expression of elements, which broadcast.
    pub(super) fn map<const N: usize>(
        inputs: [&Self; N],
        build: impl FnOnce(&mut Program, [Value; N]) -> Value,
    ) -> Self {
        Self::evaluated(&inputs, |p, values| build(p, core::array::from_fn(|at| values[at])))
    }

    /// Three expressions: for the elements below the diagonal, on it, and above it.
    pub(super) fn by_triangle<const N: usize>(
        inputs: [&Self; N],
        build: impl FnOnce(&mut Program, [Value; N]) -> [Value; 3],
    ) -> Self {
        let (like, [rows, columns]) = (inputs[0], inputs[0].sides());
        let counting = like
            .constant([vec![1; like.axis() + 1], vec![rows.max(columns)]].concat(), 1.0)
            .cumsum();
        let places = [counting.block(0..1, 0..rows).transposed(), counting.block(0..1, 0..columns)];
        Self::evaluated(&inputs.into_iter().chain(&places).collect::<Vec<_>>(), |p, values| {
            let [below, on, above] = build(p, core::array::from_fn(|at| values[at]));
            let (row, column) = (values[N], values[N + 1]);
            nodes!(
                p,
                Select(
                    GreaterLexicographic(row, column),
                    below,
                    Select(Equal(row, column), on, above)
                )
            )
        })
    }

    fn evaluated(inputs: &[&Self], build: impl FnOnce(&mut Program, &[Value]) -> Value) -> Self {
        let mut program = Program::default();
        let read = |input: &&Self| {
            let value = program.input(Kind::Complex);
            if input.is_conjugated { program.apply(Op::Conj, &[value]) } else { value }
        };
        let values: Vec<_> = inputs.iter().map(read).collect();
        let result = build(&mut program, &values);
        program.output(result, Kind::Complex);
        let shape = broadcast(inputs.iter().map(|input| input.shape()));
        let windows = inputs.iter().map(|input| input.window.clone()).collect();
        let spec = MapSpec { windows, ..MapSpec::new(program, shape, inputs[0].tensor.dtype()) };
        Self::new(apply::<B>(spec, inputs.iter().map(|input| input.tensor.clone())))
    }

    /// Running sums along each row.
    pub(super) fn cumsum(&self) -> Self {
        let scan =
            Scan { axis: self.axis() + 1, fold: Fold::Sum, reverse: false, exclusive: false };
        let [sums] = Self::run(ScanSpec { map: self.copied(), scan }, &[self]);
        sums
    }

    /// Reduces each row to one element.
    pub(super) fn fold_rows(&self, fold: Fold) -> Self {
        self.reduced(vec![self.axis() + 1], fold)
    }

    /// Reduces each matrix to one element.
    pub(super) fn fold(&self, fold: Fold) -> Self {
        self.reduced(vec![self.axis(), self.axis() + 1], fold)
    }

    pub(super) fn reduced(&self, axes: Vec<usize>, fold: Fold) -> Self {
        let [folded] = Self::run(ReduceSpec::new(self.copied(), axes, fold), &[self]);
        folded
    }

    fn copied(&self) -> MapSpec {
        MapSpec::copy(self.shape(), self.tensor.dtype())
    }
}

fn broadcast(shapes: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    let join = |a: Vec<usize>, b: Vec<usize>| {
        a.into_iter().zip(b).map(|(a, b)| if a == 1 { b } else { a }).collect()
    };
    shapes.into_iter().reduce(join).expect("there is a shape")
}
