//! Eigenvalues and singular values of square matrices, whichever algorithm finds them.

use argand_ops::Complex;
use argand_ops::kernels::linalg::qr_algorithm::{HostMemory, Memory, Stack};
use argand_ops::plan::linalg::{Decomposition, Problem};
use argand_ops::scalar::linalg::{Scaling, largest_part, may_lead, phase_factor, squared};
use argand_ops::vectorised;
use faer::Par;

use super::batch::Iterative;
use super::entry::{Entry, Float, Scalar};
use super::large_spectrum::attempt;
use super::matrix::Matrix;
use crate::EigSpec;

/// Up to this side, the kernels' own algorithm is faster than `faer`'s.
const MAX_UNBLOCKED: usize = 16;

impl Iterative for EigSpec {
    fn decompose<F: Float>(
        &self,
        a: &mut Matrix<Scalar<F>>,
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        let problem = if self.is_hermitian { Problem::Hermitian } else { Problem::General };
        decompose(problem, a, outputs, threads);
    }
}

/// Writes a row of values, and then nothing, the eigenvectors, or `u` and `vh`.
fn qr_algorithm<F: Float>(
    problem: Problem,
    a: &Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
) {
    let (wanted, side) = (Decomposition { problem, has_vectors: outputs.len() > 1 }, a.rows);
    let (stack, mut memory) = (Stack::new(wanted, side), HostMemory::new(wanted.cells(side)));
    for column in 0..side {
        for (row, &z) in a.column(column).iter().enumerate() {
            memory.write(stack.at(row, column), z.into());
        }
    }
    // With a constant problem, the inner loops lose their branches.
    let constant = |problem| Stack::new(Decomposition { problem, ..wanted }, side);
    vectorised(
        #[inline(always)]
        || match problem {
            Problem::Hermitian => memory.decompose(constant(Problem::Hermitian)),
            Problem::General => memory.decompose(constant(Problem::General)),
            Problem::Singular => memory.decompose(constant(Problem::Singular)),
        },
    );
    for column in 0..side {
        outputs[0][(0, column)] = memory.read(stack.vector(column)).into();
        if let Some(vectors) = outputs.get_mut(1) {
            (0..side)
                .for_each(|row| vectors[(row, column)] = memory.read(stack.at(row, column)).into());
        }
        if let Some(vh) = outputs.get_mut(2) {
            (0..side).for_each(|row| {
                vh[(column, row)] = memory.read(stack.at(2 * side + row, column)).into()
            });
        }
    }
}

/// A large matrix goes to `faer`. Where that fails, the QR algorithm takes over, which is far slower.
pub(super) fn decompose<F: Float>(
    problem: Problem,
    a: &mut Matrix<Scalar<F>>,
    outputs: &mut [Matrix<Scalar<F>>],
    threads: Par,
) {
    let scale = (a.rows > MAX_UNBLOCKED).then(|| shrink(problem, a));
    if scale.is_none() || !attempt(problem, a, outputs, threads) {
        qr_algorithm(problem, a, outputs);
    }
    if let Some(scale) = scale {
        outputs[0].cells.iter_mut().for_each(|z| *z = z.scaled(Complex::from_real(scale).into()));
        fix_phases(outputs);
    }
}

/// Scales the matrix as the kernels do, once a Hermitian one is complete, and gives what restores its values.
fn shrink<F: Float>(problem: Problem, a: &mut Matrix<Scalar<F>>) -> F {
    for column in (0..a.rows).filter(|_| problem == Problem::Hermitian) {
        (0..column).for_each(|row| a[(row, column)] = a[(column, row)].conj());
        a[(column, column)].im = F::new(0.0);
    }
    let largest = a.cells.iter().fold(F::new(0.0), |largest, &z| largest_part(largest, z.into()));
    let scaling = Scaling::new(largest);
    a.cells.iter_mut().for_each(|z| *z = scaling.shrink((*z).into()).into());
    scaling.up
}

/// The `outputs` are values and any vectors. If the values are NaN, all become so.
pub(super) fn fix_phases<F: Float>(outputs: &mut [Matrix<Scalar<F>>]) {
    if outputs[0].cells[0].get(0).is_nan() {
        return outputs.iter_mut().for_each(|output| output.cells.fill(Scalar::splat(f64::NAN)));
    }
    let (values, factors) = outputs.split_first_mut().expect("there are values");
    let Some((u, vh)) = factors.split_first_mut() else { return };
    vectorised(
        #[inline(always)]
        || {
            let mut phases = Vec::with_capacity(values.columns);
            for column in u.columns_mut().take(values.columns) {
                phases.push(fix_phase(column).conj());
            }
            for column in vh.iter_mut().flat_map(Matrix::columns_mut) {
                for (z, &phase) in column.iter_mut().zip(&phases) {
                    *z = z.times(phase);
                }
            }
        },
    );
}

/// Gives the factor that it applied.
#[inline(always)]
fn fix_phase<F: Float>(vector: &mut [Scalar<F>]) -> Scalar<F> {
    let mut largest = F::new(0.0);
    for &z in &*vector {
        largest = largest_part(largest, Complex::from_real(squared(z.into())));
    }
    let leading = vector.iter().position(|&z| may_lead(z.into(), largest)).unwrap_or(0);
    let phase = phase_factor(vector[leading].into()).into();
    for z in &mut *vector {
        *z = z.times(phase);
    }
    vector[leading].im = F::new(0.0);
    phase
}
