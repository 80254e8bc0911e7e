//! The gradient of a solve is a solve with the adjoint of the same factors, and a product.

use argand_ops::expr::Kind;
use argand_ops::plan::linalg::Triangle;
use argand_ops::{Fold, nodes};

use super::matrix::Matrix;
use crate::autodiff::pullback::GradientTarget;
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{ComplexOps, SubstituteSpec, System, Tensors};

impl Differentiate for SubstituteSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let inputs: Vec<_> = inputs.into_floats().into_iter().map(Matrix::<B>::new).collect();
        let [x] = Matrix::run(self, &inputs.iter().collect::<Vec<_>>());
        let (shapes, factors, tracked) =
            ([0, 1].map(|at| inputs[at].shape()), inputs[2..].to_vec(), tracked.to_vec());
        Vjp::single(Tensors::floats([x.stored()]), move |gradient| {
            let gradient = Matrix::new(gradient);
            let inputs: Vec<_> = [&gradient, &factors[0]].into_iter().chain(&factors).collect();
            let [y] = Matrix::run(Self { is_adjoint: !self.is_adjoint, ..self }, &inputs);
            let of_input = |&at: &usize| match at {
                0 => summed(&y, &shapes[0]),
                1 => self.of_matrices(&x, &y, &shapes[1]),
                _ => unreachable!("factors are never tracked"),
            };
            tracked.iter().map(|at| of_input(at).stored()).collect()
        })
    }
}

impl SubstituteSpec {
    /// The part of `-y x^H` that the system's matrices can vary in.
    fn of_matrices<B: ComplexOps>(
        self,
        x: &Matrix<B>,
        y: &Matrix<B>,
        shape: &[usize],
    ) -> Matrix<B> {
        let (left, right) = if self.is_adjoint { (x, y) } else { (y, x) };
        let product = left.dot_into(&right.adjoint(), shape);
        match self.system {
            System::Lu => Matrix::map([&product], |p, [z]| nodes!(p, Neg(z))),
            System::Cholesky => Matrix::map([&product, &product.adjoint()], |p, [z, mirrored]| {
                let factor = p.constant(-0.5);
                nodes!(p, MulReal(Add(z, mirrored), factor))
            }),
            System::Triangular(triangle) => Matrix::by_triangle([&product], |p, [z]| {
                let (z, zero) = (nodes!(p, Neg(z)), p.constant(0.0));
                if triangle == Triangle::Lower { [z, z, zero] } else { [zero, z, z] }
            }),
        }
    }
}

/// Sums over the axes along which `shape` was broadcast.
fn summed<B: ComplexOps>(full: &Matrix<B>, shape: &[usize]) -> Matrix<B> {
    let axes = GradientTarget { shape: shape.to_vec(), kind: Kind::Complex, window: None }
        .summed_axes(&full.shape());
    if axes.is_empty() { full.clone() } else { full.reduced(axes, Fold::Sum) }
}
