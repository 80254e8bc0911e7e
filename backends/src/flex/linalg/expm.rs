//! The matrix exponential, by the scheme of the kernels.

use argand_ops::Complex;
use argand_ops::scalar::linalg::{
    Quadratic, abs1, exceeds, exp2i, first_halvings, further_halvings, taylor_blocks,
    taylor_coefficient,
};
use argand_ops::vectorised;
use faer::linalg::matmul::matmul;
use faer::{Accum, Par};

use super::batch::Algorithm;
use super::entry::{Entry, Float, LANES, Scalar};
use super::matrix::Matrix;
use crate::ExpmSpec;

impl Algorithm for ExpmSpec {
    #[inline(always)]
    fn unblocked<E: Entry>(&self, inputs: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        exponential(
            &mut inputs[0],
            &mut outputs[0],
            #[inline(always)]
            |to, left, right| {
                for (column, to) in to.columns_mut().enumerate() {
                    for (term, &factor) in right.column(column).iter().enumerate() {
                        for (to, &z) in to.iter_mut().zip(left.column(term)) {
                            *to = to.plus_product(factor, z);
                        }
                    }
                }
            },
        );
    }

    fn blocked<F: Float>(
        &self,
        inputs: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        let add_product = |to: &mut Matrix<_>, left: &Matrix<_>, right: &Matrix<_>| {
            matmul(
                to.view_mut(),
                Accum::Add,
                left.view(),
                right.view(),
                Scalar::<F>::splat(1.0),
                threads,
            );
        };
        vectorised(
            #[inline(always)]
            || exponential(&mut inputs[0], &mut outputs[0], add_product),
        );
    }
}

#[inline(always)]
fn exponential<E: Entry>(
    a: &mut Matrix<E>,
    out: &mut Matrix<E>,
    add_product: impl Fn(&mut Matrix<E>, &Matrix<E>, &Matrix<E>),
) {
    let [mut square, mut cube, mut next] = [(); 3].map(|()| Matrix::<E>::zeros([a.rows; 2]));
    let first = one_norm(a).map(first_halvings);
    halve(a, first);
    add_product(&mut square, a, a);
    add_product(&mut cube, &square, a);
    let norms = [one_norm(&square), one_norm(&cube)];
    let further: [_; LANES] =
        core::array::from_fn(|lane| further_halvings(norms[0][lane], norms[1][lane]));
    halve(&mut cube, further.map(|halvings| 3 * halvings));

    let blocks = taylor_blocks::<E::Part>();
    for block in (0..blocks).rev() {
        let weights = further.map(|halvings| Quadratic::new(block, halvings));
        for (column, to) in next.columns_mut().enumerate() {
            for (row, ((to, a), square)) in
                to.iter_mut().zip(a.column(column)).zip(square.column(column)).enumerate()
            {
                *to = E::from_fn(
                    #[inline(always)]
                    |lane| weights[lane].of(row == column, a.get(lane), square.get(lane)),
                );
            }
        }
        if block + 1 == blocks {
            let highest = E::from_fn(|_| Complex::from_real(taylor_coefficient(3 * blocks)));
            for (to, z) in next.cells.iter_mut().zip(&cube.cells) {
                *to = to.plus(z.scaled(highest));
            }
        } else {
            add_product(&mut next, &cube, out);
        }
        core::mem::swap(out, &mut next);
    }

    let squarings: [_; LANES] = core::array::from_fn(|lane| first[lane] + further[lane]);
    for turn in 0..*squarings[..E::LANES].iter().max().expect("there is a lane") {
        let is_wanted = squarings.map(|own| -i32::from(turn < own));
        next.cells.fill(E::zero());
        add_product(&mut next, out, out);
        for (to, z) in out.cells.iter_mut().zip(&mut next.cells) {
            to.swap_where(z, &is_wanted);
        }
    }
}

#[inline(always)]
fn one_norm<E: Entry>(a: &Matrix<E>) -> [E::Part; LANES] {
    let mut norms = [E::zero().get(0).re; LANES];
    for column in 0..a.columns {
        let mut sum = E::zero();
        for z in a.column(column) {
            sum = sum.plus(E::from_fn(|lane| Complex::from_real(abs1(z.get(lane)))));
        }
        for (lane, norm) in norms[..E::LANES].iter_mut().enumerate() {
            *norm = if exceeds(sum.get(lane).re, *norm) { sum.get(lane).re } else { *norm };
        }
    }
    norms
}

#[inline(always)]
fn halve<E: Entry>(a: &mut Matrix<E>, halvings: [i32; LANES]) {
    let factor = E::from_fn(|lane| Complex::from_real(exp2i(-halvings[lane])));
    for z in &mut a.cells {
        *z = z.scaled(factor);
    }
}
