//! The gradient of the exponential is its Fréchet derivative at the adjoint.

use argand_ops::{Fold, nodes};

use super::matrix::Matrix;
use crate::autodiff::vjp::{Differentiate, Vjp};
use crate::{ComplexOps, ExpmSpec, Tensors};

/// That is the upper right block of the exponential of `[[a^H, gradient], [0, a^H]]` (Mathias, 1996).
impl Differentiate for ExpmSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let a = Matrix::<B>::new(inputs.0[0].clone().float());
        Vjp::single(inputs.run(self), move |gradient| {
            let (gradient, [side, _]) = (Matrix::<B>::new(gradient), a.sides());
            // It is linear in the gradient, whose size must not add squarings.
            let scale = Matrix::map([&gradient.fold(Fold::Norm)], |p, [norm]| {
                let one = p.constant(1.0);
                nodes!(p, Select(norm, norm, one))
            });
            let unit =
                Matrix::map([&gradient, &scale], |p, [z, scale]| nodes!(p, DivReal(z, scale)));
            let adjoint = Matrix::new(a.adjoint().stored());
            let lower = a.filled([side, side], 0.0).joined(&adjoint, false);
            let [both] = Matrix::run(self, &[&adjoint.joined(&unit, false).joined(&lower, true)]);
            let corner = both.block(0..side, side..2 * side);
            vec![
                Matrix::map([&corner, &scale], |p, [z, scale]| nodes!(p, MulReal(z, scale)))
                    .stored(),
            ]
        })
    }
}
