//! Eigenvalues and eigenvectors.

use core::cmp::Ordering;

use argand_ops::plan::linalg::Problem;
use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{
    ComputeEigenvectors, EvdError, evd_cplx, evd_scratch, self_adjoint_evd,
    self_adjoint_evd_scratch,
};

use super::batch::Iterative;
use super::entry::{Entry, Float, Scalar};
use super::matrix::Matrix;
use super::spectrum::decompose;
use crate::EigSpec;

impl Iterative for EigSpec {
    fn decompose<F: Float>(
        &self,
        a: &mut Matrix<Scalar<F>>,
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        if self.is_hermitian {
            decompose(Problem::Hermitian, a, outputs, |a, outputs| {
                hermitian(a, outputs, threads).is_ok()
            });
        } else {
            decompose(Problem::General, a, outputs, |a, outputs| {
                general(a, outputs, threads).is_ok()
            });
        }
    }
}

fn wanted<T>(vectors: &[T]) -> ComputeEigenvectors {
    if vectors.is_empty() { ComputeEigenvectors::No } else { ComputeEigenvectors::Yes }
}

fn hermitian<F: Float>(
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) -> Result<(), EvdError> {
    let (values, vectors) = outputs.split_first_mut().expect("there are values");
    let scratch =
        self_adjoint_evd_scratch::<Scalar<F>>(a.rows, wanted(vectors), threads, Default::default());
    self_adjoint_evd(
        a.view(),
        values.as_diagonal(),
        vectors.first_mut().map(Matrix::view_mut),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
}

fn general<F: Float>(
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) -> Result<(), EvdError> {
    let (side, (values, vectors)) = (a.rows, outputs.split_first_mut().expect("there are values"));
    let mut found = Matrix::zeros([1, side]);
    let mut unsorted = vectors.first().map(|_| Matrix::zeros([side; 2]));
    let scratch = evd_scratch::<Scalar<F>>(
        side,
        ComputeEigenvectors::No,
        wanted(vectors),
        threads,
        Default::default(),
    );
    evd_cplx(
        a.view(),
        found.as_diagonal(),
        None,
        unsorted.as_mut().map(Matrix::view_mut),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )?;
    if !found.view().is_all_finite() {
        return Err(EvdError::NoConvergence);
    }
    let mut order: Vec<_> = (0..side).collect();
    let key = |at: usize| (found.cells[at].re, found.cells[at].im);
    order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
    for (to, &from) in values.cells.iter_mut().zip(&order) {
        *to = found.cells[from];
    }
    if let (Some(vectors), Some(unsorted)) = (vectors.first_mut(), unsorted) {
        for (to, &from) in vectors.columns_mut().zip(&order) {
            let factor =
                Scalar::new(F::new(1.0) / unsorted.view().col(from).norm_l2(), F::new(0.0));
            to.iter_mut().zip(unsorted.column(from)).for_each(|(to, z)| *to = z.scaled(factor));
        }
    }
    Ok(())
}
