//! The gradient of the singular value decomposition (Townsend, 2016; Wan and Zhang, 2019).
//!
//! Turning `u` and `v` together divides by the difference of two values, and turning them against each other
//! by their sum. Only the first is left out at a repeat, so the gradient of `u vh` stays right.

use core::cmp::Ordering;

use argand_ops::nodes;

use super::matrix::Matrix;
use super::spectrum::{over_gap, resolution, skew, through_phases, torque, vjp_of};
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{ComplexOps, SvdSpec, Tensors};

impl Differentiate for SvdSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let (spec, given) = if self == Self::Values { (Self::Reduced, 1) } else { (self, 3) };
        let a = Matrix::new(inputs.into_single());
        let outputs = Matrix::<B>::run(spec, &[&a]);
        let [s, u, vh] = outputs.clone();
        vjp_of(a, &outputs, given, move |[of_s, of_u, of_vh]| {
            // The further columns of full factors are not determined by the matrix.
            let reduced = |all: Matrix<B>| all.block(0..all.sides()[0], 0..s.sides()[1]);
            let of_s = of_s.unwrap_or_else(|| s.filled(s.sides(), 0.0));
            let of_s = Matrix::map([&of_s], |p, [g]| nodes!(p, Real(g)));
            let [u, v] = [u, vh.adjoint()].map(reduced);
            let direct = u.times(&of_s);
            match [of_u, of_vh.map(|of_vh| of_vh.adjoint())].map(|own| own.map(reduced)) {
                [None, None] => direct.dot(&v.adjoint()),
                [of_u, of_v] => {
                    let of_u = of_u.unwrap_or_else(|| u.filled(u.sides(), 0.0));
                    let of_v = of_v.unwrap_or_else(|| v.filled(v.sides(), 0.0));
                    with_vectors(&s, [&u, &v], [&of_u, &of_v], &direct)
                }
            }
        })
    }
}

/// The gradient of the values alone is `direct v^H`.
fn with_vectors<B: ComplexOps>(
    s: &Matrix<B>,
    [u, v]: [&Matrix<B>; 2],
    [of_u, of_v]: [&Matrix<B>; 2],
    direct: &Matrix<B>,
) -> Matrix<B> {
    let of_u = &through_phases(u, of_u, &torque(u, of_u).plus(&torque(v, of_v)));
    let (in_u, in_v, resolution) = (u.adjoint().dot(of_u), v.adjoint().dot(of_v), resolution(s));
    let over_pairs = |z: Matrix<B>, is_sum: bool| {
        Matrix::map(
            [&skew(&z), s, &s.transposed(), &resolution],
            |p, [z, own, other, resolution]| {
                let gap = if is_sum {
                    nodes!(p, Add(own, other))
                } else {
                    nodes!(p, Add(own, Neg(other)))
                };
                over_gap(p, z, gap, resolution)
            },
        )
    };
    let inner = over_pairs(in_u.plus(&in_v), false).plus(&over_pairs(in_u.minus(&in_v), true));
    // What a cotangent has outside the span of its factor.
    let outside = |factor: &Matrix<B>, cotangent: &Matrix<B>, inside: &Matrix<B>| {
        Matrix::map(
            [&cotangent.minus(&factor.dot(inside)), s, &resolution],
            |p, [z, s, resolution]| over_gap(p, z, s, resolution),
        )
    };
    let (left, [rows, columns]) =
        (direct.plus(&u.dot(&inner)), [u, v].map(|factor| factor.sides()[0]));
    match rows.cmp(&columns) {
        Ordering::Equal => left.dot(&v.adjoint()),
        Ordering::Greater => left.plus(&outside(u, of_u, &in_u)).dot(&v.adjoint()),
        Ordering::Less => left.dot(&v.adjoint()).plus(&u.dot(&outside(v, of_v, &in_v).adjoint())),
    }
}
