//! Eigenvalues and eigenvectors.

use argand_backends::{EigSpec, Error};
use argand_ops::expr::Op;
use argand_ops::plan::linalg::{Decomposition, Problem};
use argand_ops::scalar::linalg::LEADING;
use burn_core::tensor::Tensor;

use super::failure::{check_converged, check_definite};
use super::operands::{check_room, run, side, tangent, widened};
use super::{Triangle, cholesky, solve_triangular};
use crate::check::or_panic;
use crate::matmul::batch;
use crate::readback::{Unverified, Verify};
use crate::{ComplexTensor, Order};

/// The eigenvalues `w` and eigenvectors `v` of Hermitian matrices, so that `a = (v * w) v^H`.
///
/// It reads the lower triangle of `[.., n, n]`, and the real parts of the diagonal. `w` is `[.., 1, n]` and
/// ascends, and `v` is unitary. In each column of `v`, the first component whose modulus is within 1% of
/// the largest is real and positive. A matrix that is not finite gives NaN, in its own result alone.
///
/// The gradient is Hermitian. At repeated eigenvalues it stays finite, and is right for a loss that is
/// symmetric in them, and that depends on their vectors only through the space that those span.
#[track_caller]
pub fn eigh<const D: usize>(a: ComplexTensor<D>) -> (Tensor<D>, ComplexTensor<D>) {
    let dtype = a.dtype();
    let [w, v] = or_panic(decompose("eigh", a, true));
    (w.cast(dtype).real(), v.cast(dtype))
}

/// [`eigh`], but a matrix that would give NaN is an error that names it. It waits for the device.
#[track_caller]
pub fn try_eigh<const D: usize>(
    a: ComplexTensor<D>,
) -> Result<(Tensor<D>, ComplexTensor<D>), Error> {
    checked_eigh(a).verify()
}

/// The async twin of [`try_eigh`].
#[track_caller]
pub fn try_eigh_async<const D: usize>(
    a: ComplexTensor<D>,
) -> impl Future<Output = Result<(Tensor<D>, ComplexTensor<D>), Error>> + Send {
    checked_eigh(a).verify_async()
}

#[track_caller]
fn checked_eigh<const D: usize>(
    a: ComplexTensor<D>,
) -> Result<Unverified<(Tensor<D>, ComplexTensor<D>)>, Error> {
    let (dtype, [w, v]) = (a.dtype(), decompose("eigh", a.clone(), true)?);
    let check = check_converged("eigh", &w, || hermitian(a))?;
    Ok(Unverified::new((w.cast(dtype).real(), v.cast(dtype)), check))
}

/// The eigenvalues of [`eigh`] alone, which take less time.
#[track_caller]
pub fn eigvalsh<const D: usize>(a: ComplexTensor<D>) -> Tensor<D> {
    let dtype = a.dtype();
    let [w] = or_panic(decompose("eigvalsh", a, true));
    w.cast(dtype).real()
}

/// [`eigh`] for the problem `a v = (b v) * w`, where `b` is Hermitian and positive definite.
///
/// It reads the lower triangles, and the batches broadcast. The vectors are orthonormal under `b`, so
/// `v^H b v` is the identity. The error grows with the condition number of `b`, and one that is not positive
/// definite gives NaN.
#[doc(alias = "hegv")]
#[track_caller]
pub fn eigh_generalized<const D: usize>(
    a: ComplexTensor<D>,
    b: ComplexTensor<D>,
) -> (Tensor<D>, ComplexTensor<D>) {
    generalized(a, b, false).verify_or_panic()
}

/// [`eigh_generalized`], but a pair that would give NaN is an error that names it and the cause. It waits
/// for the device.
#[track_caller]
pub fn try_eigh_generalized<const D: usize>(
    a: ComplexTensor<D>,
    b: ComplexTensor<D>,
) -> Result<(Tensor<D>, ComplexTensor<D>), Error> {
    generalized(a, b, true).verify()
}

/// The async twin of [`try_eigh_generalized`].
#[track_caller]
pub fn try_eigh_generalized_async<const D: usize>(
    a: ComplexTensor<D>,
    b: ComplexTensor<D>,
) -> impl Future<Output = Result<(Tensor<D>, ComplexTensor<D>), Error>> + Send {
    generalized(a, b, true).verify_async()
}

/// The eigenvalues `w` and right eigenvectors `v` of any square matrices, so that `a v = v * w`.
///
/// `w` is `[.., 1, n]`, in lexicographic order. The columns of `v` have unit length, and the phases of
/// [`eigh`]. Those of a defective matrix are nearly parallel, and have no gradient. The matrix is not
/// balanced, so errors are relative to its norm.
#[track_caller]
pub fn eig<const D: usize>(a: ComplexTensor<D>) -> (ComplexTensor<D>, ComplexTensor<D>) {
    let dtype = a.dtype();
    or_panic(decompose::<D, 2>("eig", a, false)).map(|output| output.cast(dtype)).into()
}

/// [`eig`], but a matrix that would give NaN is an error that names it. It waits for the device.
#[track_caller]
pub fn try_eig<const D: usize>(
    a: ComplexTensor<D>,
) -> Result<(ComplexTensor<D>, ComplexTensor<D>), Error> {
    checked_eig(a).verify()
}

/// The async twin of [`try_eig`].
#[track_caller]
pub fn try_eig_async<const D: usize>(
    a: ComplexTensor<D>,
) -> impl Future<Output = Result<(ComplexTensor<D>, ComplexTensor<D>), Error>> + Send {
    checked_eig(a).verify_async()
}

#[track_caller]
fn checked_eig<const D: usize>(
    a: ComplexTensor<D>,
) -> Result<Unverified<(ComplexTensor<D>, ComplexTensor<D>)>, Error> {
    let (dtype, [w, v]) = (a.dtype(), decompose("eig", a.clone(), false)?);
    let check = check_converged("eig", &w, || a)?;
    Ok(Unverified::new((w.cast(dtype), v.cast(dtype)), check))
}

/// The eigenvalues of [`eig`] alone, which take less time.
#[track_caller]
pub fn eigvals<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let dtype = a.dtype();
    let [w] = or_panic(decompose("eigvals", a, false));
    w.cast(dtype)
}

/// The values, and if `N` is two the vectors, in the precision that they are computed in.
#[track_caller]
fn decompose<const D: usize, const N: usize>(
    op: &'static str,
    a: ComplexTensor<D>,
    is_hermitian: bool,
) -> Result<[ComplexTensor<D>; N], Error> {
    let (side, table) = (side(op, &a.dims()), a.pending.placement().table);
    if !is_hermitian {
        let most = table.max_eig_side();
        assert!(
            side <= most,
            "{op}: {} takes up to {most} rows, not {side}; use Flex or a GPU",
            table.name()
        );
        // One buffer holds a matrix above its vectors.
        let wanted =
            Decomposition { problem: Problem::General, has_vectors: N > 1 || a.is_autodiff() };
        check_room(op, &a, &[wanted.stride(side) + 3, side])?;
    }
    Ok(run(EigSpec { is_hermitian, has_vectors: N > 1 }, &[&widened(op, a)?]))
}

/// With `b = l l^H`, the vectors `l^H v` are those of `l^-1 a l^-H`.
#[track_caller]
fn generalized<const D: usize>(
    a: ComplexTensor<D>,
    b: ComplexTensor<D>,
    is_checked: bool,
) -> Result<Unverified<(Tensor<D>, ComplexTensor<D>)>, Error> {
    let (op, dtype, shapes) = ("eigh_generalized", a.dtype(), [a.dims(), b.dims()]);
    let sides = shapes.each_ref().map(|shape| side(op, shape));
    assert!(
        sides[0] == sides[1],
        "{op}: the matrices of {:?} and {:?} differ in size",
        shapes[0],
        shapes[1]
    );
    a.pending.placement().joined(op, b.pending.placement());
    check_room(op, &a, &[batch(op, [&shapes[0], &shapes[1]], [2, 2]), sides.to_vec()].concat())?;

    let (a, l) = (widened(op, a)?, cholesky(widened(op, b)?, false));
    let whole = match a.is_autodiff() {
        true => hermitian(a.clone().without_autodiff()) + tangent(a),
        false => hermitian(a),
    };
    let divided = |z: ComplexTensor<D>| solve_triangular(l.clone(), z, Triangle::Lower);
    let standard = divided(divided(whole).adjoint());
    let [w, y] = decompose(op, (standard.clone() + standard.clone().adjoint()) * 0.5, true)?;
    let checks = match is_checked {
        true => [check_definite(op, &l)?, check_converged(op, &w, || standard)?],
        false => [None, None],
    };
    let v = with_fixed_phases(solve_triangular(l.adjoint(), y, Triangle::Upper));
    Ok(Unverified::new((w.cast(dtype).real(), v.cast(dtype)), checks.into_iter().flatten()))
}

/// The Hermitian matrix with this lower triangle.
fn hermitian<const D: usize>(a: ComplexTensor<D>) -> ComplexTensor<D> {
    let below = a.clone().tril(-1);
    below.clone() + below.adjoint() + a.tril(0).triu(0).re()
}

fn with_fixed_phases<const D: usize>(v: ComplexTensor<D>) -> ComplexTensor<D> {
    if v.dims().contains(&0) {
        return v;
    }
    let moduli = v.clone().without_autodiff().then(Op::Abs).eval();
    let least = moduli.clone().max_dim(-2, Order::Lexicographic) * LEADING;
    let may_lead = moduli.clone().max_pair(least, Order::Lexicographic).same(moduli).eval();
    let leads = (may_lead.clone() * may_lead.cumsum(-2)).same(1).eval();
    let phases = v.clone().select_if(leads.clone(), 0).sum_dim(-2).sign();
    let turned = v * phases.conj();
    turned.clone().re().select_if(leads, turned)
}
