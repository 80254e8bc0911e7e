//! Linear algebra on batches. The axes before the vectors or matrices broadcast.

use argand_backends::{Error, MatmulMethod, SolveSpec, dispatch, raise, wide};
use argand_ops::expr::{Kind, Op};
use argand_ops::scalar::elimination::MAX_UNKNOWNS;

use crate::check::{self, or_panic};
use crate::matmul::{Labelled, apart, batch, check_inner};
use crate::pending::Pending;
use crate::{ComplexTensor, Order, TensorOperand};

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
        .times(op, vector, apart(0..DV), &lens, MatmulMethod::default())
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
    Labelled::new(op, lhs, 0..D)
        .times(op, rhs, apart(0..R), &lens, MatmulMethod::default())
        .into_tensor()
}

/// The `x` for which `a * x = b`, by Gaussian elimination with partial pivoting.
///
/// `a` is `[.., n, n]`, with `n` at most 32. `b` is `[.., n, k]`, or with one axis fewer `[.., n]`.
///
/// As in LAPACK, a pivot of exactly zero gives values that are not finite, in that matrix's result alone.
/// A singular matrix that rounding has made regular gives huge finite ones. [`try_solve`] refuses both.
#[track_caller]
pub fn solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: ComplexTensor<DB>,
) -> ComplexTensor<DB> {
    or_panic(solved("solve", a, b))
}

/// [`solve`], but a matrix that is singular to working precision is an error that names it.
///
/// That is one whose reciprocal condition number in the 1-norm, after its rows and columns are scaled,
/// is below half an epsilon. Half precision is solved, and judged, in `f32`. It waits for the device.
#[track_caller]
pub fn try_solve<const DA: usize, const DB: usize>(
    a: ComplexTensor<DA>,
    b: ComplexTensor<DB>,
) -> Result<ComplexTensor<DB>, Error> {
    let x = solved("solve", a.clone(), b)?;
    check_regular("solve", a).map(|()| x)
}

/// The inverse of each matrix of up to 32 x 32. A singular one is treated as by [`solve`].
#[doc(alias = "inv")]
#[track_caller]
pub fn inverse<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    or_panic(inverted(a))
}

/// [`inverse`], but it refuses what [`try_solve`] does.
#[track_caller]
pub fn try_inverse<const D: usize>(a: ComplexTensor<D>) -> Result<ComplexTensor<D>, Error> {
    let x = inverted(a.clone())?;
    check_regular("inverse", a).map(|()| x)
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
    let (rhs, of_rhs) = Labelled::new(op, b.eval(), labels).into_factor();
    let lens = [batch, vec![unknowns, unknowns, sides]].concat();
    let spec = SolveSpec { lens, matrices: of_matrices, rhs: of_rhs };
    let solutions = dispatch(spec, [matrices, rhs]);
    Ok(ComplexTensor::new(Pending::placed(solutions, Kind::Complex, placement)))
}

/// Refuses the first of the matrices that is singular to working precision.
#[track_caller]
fn check_regular<const D: usize>(op: &'static str, a: ComplexTensor<D>) -> Result<(), Error> {
    let (dims, dtype) = (a.dims(), wide(a.dtype()));
    if dims.contains(&0) {
        return Ok(());
    }
    check::outside_capture(op, a.pending.placement().table, "use the form without `try_`")?;
    let a = a.without_autodiff().cast(dtype);
    // The elimination of the matrix as it stands may still fail. Then it does not take zero to zero.
    let zeros = ComplexTensor::<D>::zeros([1; D], (&a.device(), dtype));
    let zeros = zeros.pad([(0, dims[D - 1] - 1), (0, 0)], 0);
    let failure = solved(op, a.clone(), zeros)?.sum_dim(-2).re();

    let scaled = equilibrated(a).eval();
    let condition = one_norm(scaled.clone()).mul_real(one_norm(inverted(scaled)?)) + failure;
    let limit = 2.0 / dtype.finfo().expect("it is a float").epsilon;
    let flags = crate::data::read(op, condition.re().lower_equal(limit, Order::Lexicographic))?;
    let Some(mut position) = flags.iter::<bool>().position(|is_regular| !is_regular) else {
        return Ok(());
    };
    let mut index = dims[..D - 2].to_vec();
    for len in index.iter_mut().rev() {
        (position, *len) = (position / *len, position % *len);
    }
    Err(raise::singular(op, index))
}

/// Scales each row, and then each column, by a power of two, so that its largest entry is near one.
///
/// The scales are found as exponents, and applied in two halves, since they may be out of range.
fn equilibrated<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let exponents = a.clone().log2().re().floor().eval();
    let of_rows = exponents.clone().max_dim(-1, Order::Lexicographic);
    let of_columns = (exponents - of_rows.clone()).re().max_dim(-2, Order::Lexicographic);
    let both = (-(of_rows + of_columns)).eval();
    let half = (both.clone() * 0.5).floor().eval();
    let scaled = a.clone().mul_real(half.clone().exp2()).mul_real((both - half).exp2());
    scaled.select_if(a, 0)
}

/// The largest sum of the moduli in a column.
fn one_norm<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    a.then(Op::Abs).sum_dim(-2).max_dim(-1, Order::Lexicographic)
}
