//! From tensors to the inputs of a factorisation's primitives, and back.

use argand_backends::{Call, SubstituteSpec, System, Tensors, wide};
use argand_ops::expr::{Kind, Op};
use burn_core::backend::Dispatch;
use burn_core::tensor::DType;

use crate::check::{self, Placement};
use crate::matmul::{batch, check_inner};
use crate::pending::Pending;
use crate::{ComplexTensor, Error, Order, TensorOperand};

/// The rows of the matrices, which must be square.
#[track_caller]
pub(super) fn side(op: &str, shape: &[usize]) -> usize {
    let [rows, columns] = check::matrices(op, shape);
    assert!(rows == columns, "{op}: the matrices of {shape:?} are not square");
    rows
}

/// Its shape with these rows and columns.
pub(super) fn resized<const D: usize>(a: &ComplexTensor<D>, sides: [usize; 2]) -> [usize; D] {
    let mut dims = a.dims();
    dims[D - 2..].copy_from_slice(&sides);
    dims
}

/// Refuses a result of this shape that the device of `a` cannot hold while it is computed.
#[track_caller]
pub(super) fn check_room<const D: usize>(
    op: &'static str,
    a: &ComplexTensor<D>,
    shape: &[usize],
) -> Result<(), Error> {
    check::limits(op, shape);
    a.pending.placement().table.check_size(op, shape, 2 * wide(a.dtype()).size())
}

/// The matrices, in the precision that they are computed in.
#[track_caller]
pub(super) fn widened<const D: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
) -> Result<ComplexTensor<D>, Error> {
    check_room(op, &a, &a.dims())?;
    let dtype = wide(a.dtype());
    Ok(a.cast(dtype).eval())
}

/// Ones on the diagonal, with the rank and the device of `a`, in the precision that it is computed in.
#[track_caller]
pub(super) fn identity<const D: usize>(
    a: &ComplexTensor<D>,
    [rows, columns]: [usize; 2],
) -> ComplexTensor<D> {
    let numbers = counting(a, rows.max(columns));
    numbers.clone().narrow(-1, 0, rows).transpose().same(numbers.narrow(-1, 0, columns))
}

/// A row of the numbers from one on, likewise.
pub(super) fn counting<const D: usize>(a: &ComplexTensor<D>, len: usize) -> ComplexTensor<D> {
    let mut shape = [1; D];
    shape[D - 1] = len;
    ComplexTensor::<D>::ones(shape, (&a.device(), wide(a.dtype()))).cumsum(-1)
}

/// The largest sum of the moduli in a column.
pub(super) fn one_norm<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    a.then(Op::Abs).sum_dim(-2).max_dim(-1, Order::Lexicographic)
}

/// Runs a primitive on inputs that are [`widened`].
pub(super) fn run<const D: usize, const N: usize>(
    call: impl Into<Call>,
    inputs: &[&ComplexTensor<D>],
) -> [ComplexTensor<D>; N] {
    let placements = inputs.iter().map(|input| input.pending.placement());
    let placement =
        placements.reduce(|all, own| all.joined("linalg", own)).expect("there is an input");
    let inputs =
        Tensors::<Dispatch>::floats(inputs.iter().map(|input| input.pending.clone().into_stored()));
    let mut outputs = inputs.run(call).into_floats().into_iter();
    core::array::from_fn(|_| {
        let output = outputs.next().expect("it has so many outputs");
        ComplexTensor::new(Pending::placed(output, Kind::Complex, placement.clone()))
    })
}

/// Checks right-hand sides `b` against matrices of a placement and a shape, and gives them to `solve` as
/// widened columns. The solutions have the rank and the precision of `b`.
#[track_caller]
pub(super) fn solve_for<const D: usize, const DB: usize>(
    op: &'static str,
    (placement, own): (&Placement, [usize; D]),
    b: impl TensorOperand<DB>,
    solve: impl FnOnce(ComplexTensor<D>) -> ComplexTensor<D>,
) -> Result<ComplexTensor<DB>, Error> {
    let (others, b) = (b.lengths(), b.into_complex(op));
    let batch = batch(op, [&own, &others], [2, 2 - usize::from(DB < D)]);
    check_inner(op, [&own, &others], [D - 2, D - 2]);
    placement.joined(op, b.pending.placement());
    let shape = [&batch, &own[D - 1..], &others[D - 1..]].concat();
    check_room(op, &b, &shape)?;
    let columns: [usize; D] = core::array::from_fn(|axis| others.get(axis).copied().unwrap_or(1));
    let x = solve(widened(op, b)?.reshape(columns));
    let shape: [usize; DB] = shape.try_into().expect("it has the rank of b");
    Ok(x.reshape(shape).cast(placement.dtype()))
}

/// Zeros that pass their gradient on to `a`, where that is finite. They give a value that was computed
/// without autodiff the derivative of a formula in them.
pub(super) fn tangent<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let finite = a.clone().select_if(a.without_autodiff().then(Op::IsFinite), 0);
    finite.clone() - finite.without_autodiff()
}

/// Matrices that are ready for substitution.
#[derive(Clone, Debug)]
pub(super) struct Factored<const D: usize> {
    system: System,
    /// Those that were given, as far as errors and results need them.
    placement: Placement,
    /// What receives the gradient, the factors, and for LU the pivots.
    pub(super) parts: Vec<ComplexTensor<D>>,
}

impl<const D: usize> Factored<D> {
    /// `factorize` is given square matrices that are widened and not tracked.
    #[track_caller]
    pub(super) fn new<const N: usize>(
        op: &'static str,
        system: System,
        a: ComplexTensor<D>,
        factorize: impl FnOnce(ComplexTensor<D>) -> [ComplexTensor<D>; N],
    ) -> Result<Self, Error> {
        side(op, &a.dims());
        let (placement, a) = (a.pending.placement().clone(), widened(op, a)?);
        let factors = factorize(a.clone().without_autodiff());
        let kept = if a.is_autodiff() { a } else { factors[0].clone() };
        Ok(Self { system, placement, parts: [kept].into_iter().chain(factors).collect() })
    }

    pub(super) fn factors(&self) -> &ComplexTensor<D> {
        &self.parts[1]
    }

    pub(super) fn dtype(&self) -> DType {
        self.placement.dtype()
    }

    /// Solves for matrices `b` in the precision that was given, or for vectors if `b` has an axis
    /// fewer.
    #[track_caller]
    pub(super) fn solve<const DB: usize>(
        &self,
        op: &'static str,
        b: impl TensorOperand<DB>,
        is_adjoint: bool,
    ) -> Result<ComplexTensor<DB>, Error> {
        let substitute = |b| self.substitute(b, is_adjoint);
        solve_for(op, (&self.placement, self.factors().dims()), b, substitute)
    }

    /// The inverses, in the precision that they are computed in.
    pub(super) fn inverse(&self) -> ComplexTensor<D> {
        let factors = self.factors();
        self.substitute(identity(factors, [factors.dims()[D - 1]; 2]), false)
    }

    pub(super) fn substitute(&self, b: ComplexTensor<D>, is_adjoint: bool) -> ComplexTensor<D> {
        let inputs: Vec<_> = [&b].into_iter().chain(&self.parts).collect();
        let [x] = run(SubstituteSpec { system: self.system, is_adjoint }, &inputs);
        x
    }
}
