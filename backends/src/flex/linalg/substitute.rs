//! Forward and back substitution.

use argand_ops::Complex;
use argand_ops::plan::linalg::{Sweep, Triangle};
use argand_ops::scalar::linalg::{Reciprocal, RowRange, exp2i};
use argand_ops::vectorised;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place_with_conj, solve_unit_lower_triangular_in_place_with_conj,
    solve_unit_upper_triangular_in_place_with_conj, solve_upper_triangular_in_place_with_conj,
};
use faer::{Conj, Par};

use super::batch::Algorithm;
use super::entry::{Entry, Float, Scalar, dot, subtract_multiple};
use super::lu::{pivot, reciprocal};
use super::matrix::Matrix;
use crate::SubstituteSpec;

/// With fewer right-hand sides, products save nothing.
const MIN_SIDES: usize = 4;

impl Algorithm for SubstituteSpec {
    #[inline(always)]
    fn unblocked<E: Entry>(&self, inputs: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        self.solve(
            inputs,
            &mut outputs[0],
            #[inline(always)]
            |factors, x, sweep| substitute(factors, x, sweep),
        );
    }

    fn blocked<F: Float>(
        &self,
        inputs: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        self.solve(inputs, &mut outputs[0], |factors, x, sweep| {
            // `faer` divides the matrix by its diagonal, which may overflow although the solution
            // does not.
            let is_extreme = |row| RowRange::of(factors[(row, row)].get(0)).is_extreme::<F>();
            if x.columns < MIN_SIDES || (0..x.rows).any(is_extreme) {
                return vectorised(
                    #[inline(always)]
                    || substitute(factors, x, sweep),
                );
            }
            let (a, conj) = match sweep.is_adjoint {
                true => (factors.view().transpose(), Conj::Yes),
                false => (factors.view(), Conj::No),
            };
            let solve = match (sweep.triangle, sweep.is_unit) {
                (Triangle::Lower, false) => solve_lower_triangular_in_place_with_conj,
                (Triangle::Lower, true) => solve_unit_lower_triangular_in_place_with_conj,
                (Triangle::Upper, false) => solve_upper_triangular_in_place_with_conj,
                (Triangle::Upper, true) => solve_unit_upper_triangular_in_place_with_conj,
            };
            solve(a, conj, x.view_mut(), threads);
        });
    }
}

impl SubstituteSpec {
    #[inline(always)]
    fn solve<E: Entry>(
        &self,
        inputs: &mut [Matrix<E>],
        out: &mut Matrix<E>,
        sweep: impl Fn(&Matrix<E>, &mut Matrix<E>, Sweep),
    ) {
        let [rhs, factors, pivots @ ..] = inputs else {
            unreachable!("it reads two inputs or three")
        };
        let pivots = pivots.first().map(|pivots| pivots.cells.as_slice());
        if let Some(pivots) = pivots.filter(|_| !self.is_adjoint) {
            permute(out, rhs, pivots, false);
            core::mem::swap(out, rhs);
        }
        for own in self.sweeps() {
            sweep(factors, rhs, own);
        }
        match pivots.filter(|_| self.is_adjoint) {
            Some(pivots) => permute(out, rhs, pivots, true),
            None => core::mem::swap(out, rhs),
        }
    }
}

/// Reads the rows in the order of the pivots, or writes them in it.
#[inline(always)]
fn permute<E: Entry>(to: &mut Matrix<E>, from: &Matrix<E>, pivots: &[E], is_written: bool) {
    for (column, to) in to.columns_mut().enumerate() {
        for lane in 0..E::LANES {
            for row in 0..from.rows {
                let (other, shift) = pivot(pivots, lane, row);
                let (target, source) = if is_written { (other, row) } else { (row, other) };
                let (z, scale) = (from[(source, column)].get(lane), exp2i::<E::Part>(shift));
                to[target].set(lane, Complex::new(z.re * scale, z.im * scale));
            }
        }
    }
}

/// Either way, it reads the factors down their columns.
#[inline(always)]
fn substitute<E: Entry>(factors: &Matrix<E>, x: &mut Matrix<E>, sweep: Sweep) {
    let (unknowns, is_lower) = (x.rows, sweep.triangle == Triangle::Lower);
    for step in 0..unknowns {
        let row = if is_lower { step } else { unknowns - 1 - step };
        let own = factors.column(row);
        let others = if is_lower != sweep.is_adjoint { row + 1..unknowns } else { 0..row };
        let (mantissa, scale) = match (sweep.is_unit, sweep.is_adjoint) {
            (true, _) => (E::splat(1.0), E::splat(1.0)),
            (false, true) => reciprocal(own[row].conj(), Reciprocal::of),
            (false, false) => reciprocal(own[row], Reciprocal::of),
        };
        for column in x.columns_mut() {
            if sweep.is_adjoint {
                column[row] =
                    column[row].plus(dot(&own[others.clone()], &column[others.clone()]).negated());
            }
            let known = column[row].scaled(scale).times(mantissa);
            column[row] = known;
            if !sweep.is_adjoint {
                subtract_multiple(&mut column[others.clone()], known, &own[others.clone()]);
            }
        }
    }
}
