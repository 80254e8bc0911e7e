//! Cholesky factorisation.

use argand_ops::Complex;
use argand_ops::scalar::linalg::pivot_root;
use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};

use super::batch::Algorithm;
use super::entry::{Entry, Float, Scalar, subtract_multiple};
use super::matrix::Matrix;
use crate::CholeskySpec;

impl Algorithm for CholeskySpec {
    const IS_IN_PLACE: bool = true;

    #[inline(always)]
    fn unblocked<E: Entry>(&self, _: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        let a = &mut outputs[0];
        for step in 0..a.rows {
            let (own, later) = a.split(step);
            let (mut root, mut reciprocal) = (E::zero(), E::zero());
            for lane in 0..E::LANES {
                let both = pivot_root(own[step].get(lane).re);
                root.set(lane, Complex::from_real(both.0));
                reciprocal.set(lane, Complex::from_real(both.1));
            }
            own[..step].fill(E::zero());
            own[step] = root;
            for z in &mut own[step + 1..] {
                *z = z.scaled(reciprocal);
            }
            for (row, column) in (step + 1..).zip(later) {
                subtract_multiple(&mut column[row..], own[row].conj(), &own[row..]);
            }
        }
    }

    fn blocked<F: Float>(
        &self,
        _: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        let a = &mut outputs[0];
        let clean = |a: &mut Matrix<Scalar<F>>| {
            for (step, column) in a.columns_mut().enumerate() {
                column[..step].fill(Scalar::zero());
                column[step].set(0, Complex::from_real(column[step].re));
            }
        };
        clean(a);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<Scalar<F>>(
            a.rows,
            threads,
            Default::default(),
        ));
        let stack = MemStack::new(&mut scratch);
        if let Err(LltError::NonPositivePivot { index }) =
            cholesky_in_place(a.view_mut(), Default::default(), threads, stack, Default::default())
        {
            a.columns_mut().skip(index).for_each(|column| column.fill(Scalar::splat(f64::NAN)));
        }
        clean(a);
    }
}
