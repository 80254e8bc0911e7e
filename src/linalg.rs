//! Linear algebra on batches. The axes before the vectors or matrices broadcast.

use argand_backends::{ComplexOps, Error, Method, SolveSpec, raise};
use argand_ops::elimination::MAX_UNKNOWNS;
use argand_ops::expr::Kind;
use burn_core::backend::Dispatch;

use crate::check::{self, or_panic};
use crate::pending::Pending;
use crate::products::{Labelled, apart, batch, check_inner};
use crate::{ComplexTensor, TensorOperand};

/// Multiplies matrices by vectors: `[.., m, n]` times `[.., n]` is `[.., m]`.
#[doc(alias = "mv")]
#[track_caller]
pub fn matvec<const DM: usize, const DV: usize>(
    matrix: ComplexTensor<DM>,
    vector: impl TensorOperand<DV>,
) -> ComplexTensor<DV> {
    let (op, a, b) = ("matvec", matrix.dims(), vector.lengths());
    let sides = check::matrices(op, &a);
    let lens = [batch(op, [&a, &b], [2, 1]), sides.to_vec()].concat();
    check_inner(op, [&a, &b], [DM - 1, DV - 1]);
    let vector = Labelled::new(op, vector, (0..DV - 1).chain([DV]));
    Labelled::new(op, matrix, 0..DM)
        .times(op, vector, apart(0..DV), &lens, Method::default())
        .into_tensor()
}

/// Multiplies every element of one vector by every element of another, and conjugates neither:
/// `[.., m]` and `[.., n]` give `[.., m, n]`.
#[track_caller]
pub fn outer<const D: usize, const R: usize>(
    lhs: ComplexTensor<D>,
    rhs: impl TensorOperand<D>,
) -> ComplexTensor<R> {
    let (op, a, b) = ("outer", lhs.dims(), rhs.lengths());
    let lens = [batch(op, [&a, &b], [1, 1]), vec![a[D - 1], b[D - 1]]].concat();
    check::rank(op, &lens, R);
    let rhs = Labelled::new(op, rhs, (0..D - 1).chain([D]));
    Labelled::new(op, lhs, 0..D).times(op, rhs, apart(0..R), &lens, Method::default()).into_tensor()
}

/// The `x` for which `a * x = b`, by Gaussian elimination with partial pivoting.
///
/// `a` is `[.., n, n]`, with `n` at most 32. `b` is `[.., n, k]`, or with one axis fewer `[.., n]`.
///
/// A singular matrix gives values that are not finite, in its own result alone. It counts as
/// singular if a pivot is zero, or is lost in the rounding of one subtraction. One that rounding
/// over several steps has made regular gives huge values, as in LAPACK.
#[track_caller]
pub fn solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: ComplexTensor<DB>,
) -> ComplexTensor<DB> {
    or_panic(solved("solve", a, b))
}

/// [`solve`], but a singular matrix is an error that names it. It waits for the device.
#[track_caller]
pub fn try_solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: ComplexTensor<DB>,
) -> Result<ComplexTensor<DB>, Error> {
    let x = solved("solve", a.clone(), b)?;
    checked("solve", a, x)
}

/// The inverse of each matrix of up to 32 x 32. A singular one is treated as by [`solve`].
#[doc(alias = "inv")]
#[track_caller]
pub fn inverse<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    or_panic(inverted(a))
}

/// [`inverse`], but a singular matrix is an error that names it. It waits for the device.
#[track_caller]
pub fn try_inverse<const D: usize>(a: ComplexTensor<D>) -> Result<ComplexTensor<D>, Error> {
    let x = inverted(a.clone())?;
    checked("inverse", a, x)
}

#[track_caller]
fn inverted<const D: usize>(a: ComplexTensor<D>) -> Result<ComplexTensor<D>, Error> {
    let eye = ComplexTensor::eye(unknowns("inverse", &a.dims()), (&a.device(), a.dtype()));
    solved("inverse", a, eye.unsqueeze::<D>())
}

#[track_caller]
fn unknowns(op: &str, shape: &[usize]) -> usize {
    let [rows, columns] = check::matrices(op, shape);
    assert!(rows == columns, "{op}: the matrices of {shape:?} are not square");
    assert!(
        rows <= MAX_UNKNOWNS,
        "{op}: the matrices of {shape:?} are past the limit of {MAX_UNKNOWNS} rows"
    );
    rows
}

#[track_caller]
fn solved<const DA: usize, const DB: usize>(
    op: &'static str,
    a: ComplexTensor<DA>,
    b: ComplexTensor<DB>,
) -> Result<ComplexTensor<DB>, Error> {
    let (own, others) = (a.dims(), b.dims());
    let (unknowns, is_vector) = (unknowns(op, &own), DB < DA);
    let batch = batch(op, [&own, &others], [2, 2 - usize::from(is_vector)]);
    check_inner(op, [&own, &others], [DA - 2, DA - 2]);
    let sides = if is_vector { 1 } else { others[DB - 1] };
    let shape = [batch.as_slice(), &others[DA - 2..]].concat();
    let placement = a.pending.placement().joined(op, b.pending.placement()).clone();
    check::limits(op, &shape);
    placement.holds(op, &shape, Kind::Complex)?;

    let (matrices, of_matrices) = Labelled::new(op, a, 0..DA).into_factor();
    let labels = (0..DA - 1).chain([DA]);
    let (given, of_given) = Labelled::new(op, b.eval(), labels).into_factor();
    let lens = [batch, vec![unknowns, unknowns, sides]].concat();
    let spec = SolveSpec { lens, matrices: of_matrices, given: of_given };
    let solutions = Dispatch::complex_solve(matrices, given, spec);
    Ok(ComplexTensor { pending: Pending::placed(solutions, Kind::Complex, placement) })
}

/// The solutions `x`, unless one of the matrices `a` is singular.
#[track_caller]
fn checked<const DA: usize, const DB: usize>(
    op: &'static str,
    a: ComplexTensor<DA>,
    x: ComplexTensor<DB>,
) -> Result<ComplexTensor<DB>, Error> {
    let (dims, mut shape) = (a.dims(), [1; DA]);
    if dims.contains(&0)
        || (!x.dims().contains(&0) && first_spoilt(op, x.clone(), DA - 2)?.is_none())
    {
        return Ok(x);
    }
    // The right-hand sides may be to blame, but a regular matrix of any scale takes zero to zero.
    shape[DA - 2] = dims[DA - 2];
    let zeros = ComplexTensor::<DA>::zeros(shape, (&a.device(), a.dtype()));
    let Some(mut position) = first_spoilt(op, solved(op, a, zeros)?, DA - 2)? else {
        return Ok(x);
    };
    let mut index = dims[..DA - 2].to_vec();
    for len in index.iter_mut().rev() {
        (position, *len) = (position / *len, position % *len);
    }
    Err(raise::singular(op, index))
}

/// The first position, over so many `batch` axes, whose solutions are not finite. A singular matrix
/// spoils them all, so one of each is read.
fn first_spoilt<const D: usize>(
    op: &'static str,
    x: ComplexTensor<D>,
    batch: usize,
) -> Result<Option<usize>, Error> {
    let firsts = (batch..D).fold(x, |x, axis| x.narrow(axis, 0, 1));
    let flags = crate::data::read(op, firsts.is_finite())?;
    Ok(flags.iter::<bool>().position(|is_finite| !is_finite))
}
