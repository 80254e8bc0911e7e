//! The gradient of a solve, which is a solve with the adjoint matrices, and a product.

use argand_ops::expr::Kind;
use argand_ops::{Fold, nodes};
use burn_core::backend::TensorMetadata;

use super::map::elementwise;
use super::matmul::Share;
use super::pullback::GradientTarget;
use super::vjp::{Differentiate, Vjp};
use crate::call::{Factor, shape_of};
use crate::extension::apply;
use crate::{ComplexOps, MapSpec, MatmulMethod, MatmulSpec, ReduceSpec, SolveSpec, Tensors};

impl Differentiate for SolveSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let matrices = inputs.0[0].clone().float();
        let solutions = inputs.run(self.clone()).into_single();

        // The right-hand sides are the product of the matrices and the solutions.
        let (factors, mut result) = ([self.matrices.clone(), self.result()], self.result());
        let equations = self.lens.len() - 3;
        result.axes[equations] = vec![equations];
        let product = MatmulSpec {
            lens: self.lens.clone(),
            factors,
            result,
            method: MatmulMethod::default(),
        };
        let share = tracked
            .contains(&0)
            .then(|| Share::<B>::new(&product, 0, &matrices, solutions.clone()));
        let rhs = tracked.contains(&1).then(|| shape_of(&self.rhs.axes, &self.lens));

        let mut adjoint = Factor { is_conjugated: !self.matrices.is_conjugated, ..self.matrices };
        adjoint.axes.swap(equations, equations + 1);
        let adjoint = Self { matrices: adjoint, rhs: product.result, lens: self.lens };
        Vjp::single(Tensors::floats([solutions]), move |gradient| {
            // This is the gradient of the right-hand sides, before the sum over their broadcast.
            let (full, found) = (adjoint.output_shape(), apply::<B>(adjoint, [matrices, gradient]));
            let of_matrices = share.map(|share| {
                elementwise::<B, 1>([share.gradient(found.clone())], |p, [g]| nodes!(p, Neg(g)))
            });
            let of_rhs = rhs.map(|shape| {
                let axes =
                    GradientTarget { shape, kind: Kind::Complex, window: None }.summed_axes(&full);
                if axes.is_empty() {
                    return found;
                }
                let sum = ReduceSpec::new(MapSpec::copy(full, found.dtype()), axes, Fold::Sum);
                apply::<B>(sum, [found])
            });
            of_matrices.into_iter().chain(of_rhs).collect()
        })
    }
}
