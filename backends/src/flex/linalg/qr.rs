//! QR factorisation by Householder reflectors, which are stored as `I - v v^H`.

use argand_ops::Complex;
use argand_ops::scalar::linalg::{Reflector, abs1, column_exponent, exp2i};
use argand_ops::vectorised;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::batch::Algorithm;
use super::entry::{Entry, Float, Scalar, dot, subtract_multiple};
use super::matrix::Matrix;
use crate::QrSpec;

/// The recursion ends at this many columns.
const PANEL: usize = 8;

/// The most reflectors that are applied together.
const BLOCK: usize = 64;

/// The phase of a step's element on the diagonal, and its modulus.
type Diagonal<E> = (E, E);

impl Algorithm for QrSpec {
    #[inline(always)]
    fn unblocked<E: Entry>(&self, inputs: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        let ([a], [q, r]) = (inputs, outputs) else { unreachable!("it gives two for one") };
        let mut diagonal = Vec::with_capacity(a.columns);
        triangularize(a, &mut diagonal);
        unpack(r, a, &diagonal);
        start_q(q, &diagonal);
        for step in (0..diagonal.len()).rev() {
            let v = &a.column(step)[step..];
            for column in q.columns_mut().skip(step) {
                reflect(&mut column[step..], v);
            }
        }
    }

    fn blocked<F: Float>(
        &self,
        inputs: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        if inputs[0].columns <= 2 * PANEL && outputs[0].columns <= 2 * PANEL {
            return vectorised(
                #[inline(always)]
                || self.unblocked(inputs, outputs),
            );
        }
        let ([a], [q, r]) = (inputs, outputs) else { unreachable!("it gives two for one") };
        let mut diagonal = Vec::new();
        recurse(a.view_mut(), &mut diagonal, threads);
        vectorised(
            #[inline(always)]
            || unpack(r, a, &diagonal),
        );
        start_q(q, &diagonal);
        for first in (0..diagonal.len()).step_by(BLOCK).rev() {
            let v = a.view().get(first.., first..diagonal.len().min(first + BLOCK));
            reflect_block(q.view_mut().get_mut(first.., first..), v, false, threads);
        }
    }
}

#[inline(always)]
fn reflect<E: Entry>(target: &mut [E], v: &[E]) {
    subtract_multiple(target, dot(v, target), v);
}

/// Leaves the reflectors from the diagonal down, and `R` without its phases above. Each column is
/// scaled by itself while its reflector is found.
#[inline(always)]
fn triangularize<E: Entry>(a: &mut Matrix<E>, diagonal: &mut Vec<Diagonal<E>>) {
    for step in 0..a.rows.min(a.columns) {
        let (own, later) = a.split(step);
        let v = &mut own[step..];
        let mut sum = E::zero();
        for z in &*v {
            sum = sum.plus(E::from_fn(|lane| Complex::from_real(abs1(z.get(lane)))));
        }
        let down = E::from_fn(|lane| Complex::from_real(exp2i(-column_exponent(sum.get(lane).re))));
        for z in &mut *v {
            *z = z.scaled(down);
        }
        let rest = dot(&v[1..], &v[1..]);
        let [mut phase, mut norm, mut factor] = [E::zero(); 3];
        for lane in 0..E::LANES {
            let reflector = Reflector::new(v[0].get(lane), rest.get(lane).re);
            v[0].set(lane, reflector.head);
            phase.set(lane, reflector.phase);
            norm.set(lane, Complex::from_real(reflector.norm));
            factor.set(lane, Complex::from_real(reflector.normalizer()));
        }
        for z in &mut *v {
            *z = z.scaled(factor);
        }
        diagonal.push((
            phase,
            E::from_fn(|lane| Complex::from_real(norm.get(lane).re / down.get(lane).re)),
        ));
        for column in later {
            reflect(&mut column[step..], v);
        }
    }
}

/// Moves `R` out of `a`, which keeps only reflectors.
#[inline(always)]
fn unpack<E: Entry>(r: &mut Matrix<E>, a: &mut Matrix<E>, diagonal: &[Diagonal<E>]) {
    for (column, (to, from)) in r.columns_mut().zip(a.columns_mut()).enumerate() {
        to.fill(E::zero());
        for ((to, from), (phase, _)) in to.iter_mut().zip(from).zip(diagonal).take(column) {
            *to = core::mem::replace(from, E::zero()).times(phase.conj());
        }
        if let Some(&(_, norm)) = diagonal.get(column) {
            to[column] = norm;
        }
    }
}

/// The identity, with the phases on its diagonal.
#[inline(always)]
fn start_q<E: Entry>(q: &mut Matrix<E>, diagonal: &[Diagonal<E>]) {
    q.cells.fill(E::zero());
    for step in 0..q.columns {
        q[(step, step)] = diagonal.get(step).map_or(E::splat(1.0), |&(phase, _)| phase);
    }
}

/// [`triangularize`], by halves.
fn recurse<F: Float>(
    mut a: MatMut<Scalar<F>>,
    diagonal: &mut Vec<Diagonal<Scalar<F>>>,
    threads: Par,
) {
    while a.ncols() > PANEL && a.nrows() > 0 {
        let half = (a.ncols() / 2).next_multiple_of(PANEL).min(BLOCK).min(a.nrows());
        let (mut left, mut right) = a.split_at_col_mut(half);
        recurse(left.rb_mut(), diagonal, threads);
        let mut v = Matrix::of(left.rb());
        v.columns_mut().enumerate().for_each(|(step, column)| column[..step].fill(Scalar::zero()));
        reflect_block(right.rb_mut(), v.view(), true, threads);
        a = right.get_mut(half.., ..);
    }
    if a.nrows() > 0 {
        let mut panel = Matrix::of(a.rb());
        vectorised(
            #[inline(always)]
            || triangularize(&mut panel, diagonal),
        );
        a.copy_from(panel.view());
    }
}

/// Applies the reflectors `v` from the first to the last, or else the other way, by the UT transform.
fn reflect_block<F: Float>(
    target: MatMut<Scalar<F>>,
    v: MatRef<Scalar<F>>,
    is_forward: bool,
    threads: Par,
) {
    let [mut gram, mut weights] =
        [v.ncols(), target.ncols()].map(|columns| Matrix::zeros([v.ncols(), columns]));
    matmul(gram.view_mut(), Accum::Replace, v.adjoint(), v, Scalar::<F>::splat(1.0), threads);
    matmul(
        weights.view_mut(),
        Accum::Replace,
        v.adjoint(),
        target.rb(),
        Scalar::<F>::splat(1.0),
        threads,
    );
    let solve = if is_forward {
        solve_unit_lower_triangular_in_place
    } else {
        solve_unit_upper_triangular_in_place
    };
    solve(gram.view(), weights.view_mut(), threads);
    matmul(target, Accum::Add, v, weights.view(), Scalar::<F>::splat(-1.0), threads);
}
