//! Eigenvalues and singular values of large square matrices, by `faer`.
//!
//! Its reductions are sound, but version 0.24 can miss our bound in what follows them:
//!
//! - The error of its rotations grows with the side itself. So values alone come from bisection, and
//!   for vectors it is told to divide and conquer down to small blocks.
//! - That now and then gives wrong singular vectors at repeated values.
//! - The eigenvectors of a general matrix overflow if it is defective, and lose digits if its values are close.
//!
//! So every result with vectors is checked.

use core::cmp::Ordering;

use argand_ops::plan::linalg::Problem;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams, tridiag};
use faer::linalg::svd::{self, ComputeSvdVectors, SvdParams, bidiag};
use faer::traits::math_utils::abs;
use faer::{Auto, Par};

use super::bisection::eigenvalues;
use super::entry::{Float, Scalar};
use super::matrix::Matrix;
use super::residual::is_accurate;

/// The sides from which a block is divided. A second attempt rounds differently, and so seldom fails again.
const MIN_DIVIDED: [usize; 2] = [24, 12];

/// Decomposes a scaled matrix into the `outputs`, and returns whether they are right. Vectors get any phases.
pub(super) fn attempt<F: Float>(
    problem: Problem,
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) -> bool {
    match (problem, &mut *outputs) {
        (Problem::General, _) => general(a, outputs, threads) && is_accurate(problem, a, outputs),
        (_, [values]) => {
            let found = values_alone(problem, Matrix::of(a.view()), threads);
            values
                .cells
                .iter_mut()
                .zip(found)
                .for_each(|(to, value)| *to = Scalar::new(value, F::new(0.0)));
            true
        }
        _ => MIN_DIVIDED.into_iter().any(|side| {
            divide_and_conquer(a, outputs, side, threads) && is_accurate(problem, a, outputs)
        }),
    }
}

/// Those of the tridiagonal or the bidiagonal form.
fn values_alone<F: Float>(problem: Problem, mut a: Matrix<Scalar<F>>, threads: Par) -> Vec<F> {
    let (side, last, zero) = (a.rows, a.rows - 1, F::new(0.0));
    let [mut left, mut right] = [side, last].map(|len| Matrix::zeros([1, len]));
    if problem == Problem::Hermitian {
        let mut scratch = MemBuffer::new(tridiag::tridiag_in_place_scratch::<Scalar<F>>(
            side,
            threads,
            Default::default(),
        ));
        let stack = MemStack::new(&mut scratch);
        tridiag::tridiag_in_place(
            a.view_mut(),
            right.view_mut(),
            threads,
            stack,
            Default::default(),
        );
        let before = |at: usize| at.checked_sub(1).map_or(zero, |left| abs(&a[(at, left)]));
        let band: Vec<_> = (0..side).map(|at| [a[(at, at)].re, before(at)]).collect();
        eigenvalues(&band, 0..side)
    } else {
        let mut scratch = MemBuffer::new(bidiag::bidiag_in_place_scratch::<Scalar<F>>(
            side,
            side,
            threads,
            Default::default(),
        ));
        let stack = MemStack::new(&mut scratch);
        bidiag::bidiag_in_place(
            a.view_mut(),
            left.view_mut(),
            right.view_mut(),
            threads,
            stack,
            Default::default(),
        );
        // With both diagonals in turn beside a zero one, the eigenvalues are the singular values and their negatives.
        let beside = (0..side + last).map(|at| abs(&a[(at / 2, at.div_ceil(2))]));
        let band: Vec<_> = [zero].into_iter().chain(beside).map(|own| [zero, own]).collect();
        eigenvalues(&band, side..2 * side)
            .into_iter()
            .rev()
            .map(|value| if value > zero { value } else { zero })
            .collect()
    }
}

/// With one factor it is the eigenvectors of a Hermitian matrix. Returns whether it converged.
fn divide_and_conquer<F: Float>(
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    min_divided: usize,
    threads: Par,
) -> bool {
    let ([values, first, rest @ ..], side) = (outputs, a.rows) else {
        unreachable!("it has vectors")
    };
    let (values, first) = (values.as_diagonal(), Some(first.view_mut()));
    let [vh] = rest else {
        let mut params: SelfAdjointEvdParams = Auto::<Scalar<F>>::auto();
        params.recursion_threshold = min_divided;
        let size = evd::self_adjoint_evd_scratch::<Scalar<F>>(
            side,
            ComputeEigenvectors::Yes,
            threads,
            params.into(),
        );
        let mut scratch = MemBuffer::new(size);
        return evd::self_adjoint_evd(
            a.view(),
            values,
            first,
            threads,
            MemStack::new(&mut scratch),
            params.into(),
        )
        .is_ok();
    };
    let mut params: SvdParams = Auto::<Scalar<F>>::auto();
    params.recursion_threshold = min_divided;
    let (full, mut v) = (ComputeSvdVectors::Full, Matrix::zeros([side; 2]));
    let mut scratch = MemBuffer::new(svd::svd_scratch::<Scalar<F>>(
        side,
        side,
        full,
        full,
        threads,
        params.into(),
    ));
    let stack = MemStack::new(&mut scratch);
    let outcome =
        svd::svd(a.view(), values, first, Some(v.view_mut()), threads, stack, params.into());
    vh.view_mut().copy_from(v.view().adjoint());
    outcome.is_ok()
}

/// Sorts the values, and gives any vectors unit length. Returns whether it converged.
fn general<F: Float>(
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) -> bool {
    let (side, (values, vectors)) = (a.rows, outputs.split_first_mut().expect("there are values"));
    let (no, mut found) = (ComputeEigenvectors::No, Matrix::zeros([1, side]));
    let wanted = if vectors.is_empty() { no } else { ComputeEigenvectors::Yes };
    let mut unsorted = vectors.first().map(|_| Matrix::zeros([side; 2]));
    let mut scratch = MemBuffer::new(evd::evd_scratch::<Scalar<F>>(
        side,
        no,
        wanted,
        threads,
        Default::default(),
    ));
    let (right, stack) = (unsorted.as_mut().map(Matrix::view_mut), MemStack::new(&mut scratch));
    let outcome = evd::evd_cplx(
        a.view(),
        found.as_diagonal(),
        None,
        right,
        threads,
        stack,
        Default::default(),
    );
    if outcome.is_err() || !found.view().is_all_finite() {
        return false;
    }
    let mut order: Vec<_> = (0..side).collect();
    let key = |at: usize| (found.cells[at].re, found.cells[at].im);
    order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
    for (to, &from) in values.cells.iter_mut().zip(&order) {
        *to = found.cells[from];
    }
    if let (Some(vectors), Some(unsorted)) = (vectors.first_mut(), unsorted) {
        for (to, &from) in vectors.columns_mut().zip(&order) {
            let length = unsorted.view().col(from).norm_l2();
            for (to, z) in to.iter_mut().zip(unsorted.column(from)) {
                *to = Scalar::new(z.re / length, z.im / length);
            }
        }
    }
    true
}
