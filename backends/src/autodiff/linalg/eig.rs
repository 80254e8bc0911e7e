//! The gradients of eigenvalues and eigenvectors (Giles, 2008; Boeddeker et al., 2017).
//!
//! Where two values are repeated, the term that divides by their gap is left out. A loss that does not
//! depend on the basis of their space has none.

use argand_ops::nodes;

use super::matrix::Matrix;
use super::spectrum::{
    over_gap, projections, resolution, skew, through_phases, torque, vjp_of, with_diagonal,
};
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{ComplexOps, EigSpec, LuSpec, SubstituteSpec, System, Tensors};

impl Differentiate for EigSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let a = Matrix::new(inputs.into_single());
        let outputs = Matrix::<B>::run(Self { has_vectors: true, ..self }, &[&a]);
        let [w, v] = outputs.clone();
        vjp_of(a, &outputs, 1 + usize::from(self.has_vectors), move |[of_w, of_v]| {
            let of_w = of_w.unwrap_or_else(|| w.filled(w.sides(), 0.0));
            let of_v = of_v.map(|of_v| through_phases(&v, &of_v, &torque(&v, &of_v)));
            if self.is_hermitian {
                hermitian(&w, &v, &of_w, of_v)
            } else {
                general(&w, &v, &of_w, of_v)
            }
        })
    }
}

fn hermitian<B: ComplexOps>(
    w: &Matrix<B>,
    v: &Matrix<B>,
    of_w: &Matrix<B>,
    of_v: Option<Matrix<B>>,
) -> Matrix<B> {
    let of_w = Matrix::map([of_w], |p, [g]| nodes!(p, Real(g)));
    let left = match of_v {
        None => v.times(&of_w),
        Some(of_v) => {
            let inputs = [&skew(&v.adjoint().dot(&of_v)), w, &w.transposed(), &resolution(w)];
            let turns = Matrix::map(inputs, |p, [z, own, other, resolution]| {
                let gap = nodes!(p, Add(own, Neg(other)));
                over_gap(p, z, gap, resolution)
            });
            v.dot(&with_diagonal(&turns, &of_w))
        }
    };
    // That is Hermitian but for rounding.
    left.dot(&v.adjoint()).hermitian_part(1.0)
}

fn general<B: ComplexOps>(
    w: &Matrix<B>,
    v: &Matrix<B>,
    of_w: &Matrix<B>,
    of_v: Option<Matrix<B>>,
) -> Matrix<B> {
    let right = match of_v {
        None => v.adjoint().times(&of_w.transposed()),
        Some(of_v) => {
            // Nothing changes the length of a vector.
            let across = of_v.minus(&v.times(&projections(v, &of_v).transposed()));
            let inputs = [&v.adjoint().dot(&across), w, &w.transposed(), &resolution(w)];
            let turns = Matrix::map(inputs, |p, [z, own, other, resolution]| {
                let gap = nodes!(p, Add(own, Neg(other)));
                nodes!(p, Select(GreaterMagnitude(gap, resolution), Div(z, Conj(gap)), Zero()))
            });
            with_diagonal(&turns, of_w).dot(&v.adjoint())
        }
    };
    let [factors, pivots] = Matrix::run(LuSpec { is_scaled: true }, &[v]);
    let spec = SubstituteSpec { system: System::Lu, is_adjoint: true };
    let [gradient] = Matrix::run(spec, &[&right, &factors, &factors, &pivots]);
    gradient
}
