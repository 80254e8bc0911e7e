//! The gradients of products, which are products, and of solves, which are a solve and a product.

use argand_ops::expr::Kind;
use argand_ops::{Fold, Window, nodes};
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};

use super::index::elementwise;
use super::map::{Rule, Step, inner};
use super::pullback::{Target, placed};
use crate::extension::fill::zeros;
use crate::{
    ComplexOps, Factor, MapSpec, Method, ProductSpec, ReduceSpec, SolveSpec, Tensors,
    element_shape, shape_of,
};

fn step_of<B: Backend, C: CheckpointStrategy>(
    operands: [FloatTensor<Autodiff<B, C>>; 2],
) -> (Step, [FloatTensor<B>; 2]) {
    let inputs = Tensors::<Autodiff<B, C>>::floats(operands);
    (Step::of(&inputs), inner(inputs).into_floats().try_into().expect("there are two"))
}

pub(super) fn product<B: ComplexOps, C: CheckpointStrategy>(
    factors: [FloatTensor<Autodiff<B, C>>; 2],
    spec: ProductSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let (step, factors) = step_of::<B, C>(factors);
    let share = |&side: &usize| Share::new(&spec, side, &factors[side], factors[1 - side].clone());
    let rule = step.tracked().map(|tracked| tracked.iter().map(share).collect::<Vec<Share<B>>>());
    let [left, right] = factors;
    step.record::<B, C, _>(B::complex_product(left, right, spec), rule)
}

/// What the gradient of one factor needs: the other one.
#[derive(Clone, Debug)]
struct Share<B: Backend> {
    other: FloatTensor<B>,
    /// Multiplies the result's gradient by `other`.
    spec: ProductSpec,
    target: Target,
}

impl<B: ComplexOps> Share<B> {
    fn new(
        forward: &ProductSpec,
        side: usize,
        own: &FloatTensor<B>,
        other: FloatTensor<B>,
    ) -> Self {
        let (factor, partner) = (&forward.factors[side], &forward.factors[1 - side]);
        // A label along which a window repeats is left out, and so summed.
        let window = factor.window.clone().map(Window::without_repeats);
        let mut axes = factor.axes.clone();
        for (labels, &len) in axes.iter_mut().zip(window.as_ref().map_or(&[][..], Window::shape)) {
            labels.retain(|_| len != 1);
        }
        // The gradient is `g * conj(other)`, or the conjugate of that for a conjugated factor.
        let factors = [
            Factor { is_conjugated: factor.is_conjugated, ..forward.result.clone() },
            Factor {
                is_conjugated: partner.is_conjugated == factor.is_conjugated,
                ..partner.clone()
            },
        ];
        let spec =
            ProductSpec { factors, result: Factor::plain(factor.kind, axes), ..forward.clone() };
        let shape = element_shape(&own.shape(), factor.kind);
        Self { other, spec, target: Target { shape, kind: factor.kind, window } }
    }

    fn gradient(self, gradient: FloatTensor<B>) -> FloatTensor<B> {
        if self.spec.lens.contains(&0) {
            return zeros::<B>(self.target.shape, self.target.kind, &gradient);
        }
        placed::<B>(B::complex_product(gradient, self.other, self.spec), &self.target)
    }
}

impl<B: ComplexOps> Rule<B> for Vec<Share<B>> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        self.into_iter().map(|share| share.gradient(gradient.clone())).collect()
    }
}

pub(super) fn solve<B: ComplexOps, C: CheckpointStrategy>(
    operands: [FloatTensor<Autodiff<B, C>>; 2],
    spec: SolveSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let (step, [matrices, given]) = step_of::<B, C>(operands);
    let solutions = B::complex_solve(matrices.clone(), given, spec.clone());
    let rule = step.tracked().map(|tracked| {
        // The right-hand sides are the product of the matrices and the solutions.
        let (factors, mut result) = ([spec.matrices.clone(), spec.result()], spec.result());
        let equations = spec.lens.len() - 3;
        result.axes[equations] = vec![equations];
        let check =
            ProductSpec { lens: spec.lens.clone(), factors, result, method: Method::default() };
        let share =
            tracked.contains(&0).then(|| Share::new(&check, 0, &matrices, solutions.clone()));
        let given = tracked.contains(&1).then(|| shape_of(&spec.given.axes, &spec.lens));

        let mut adjoint = Factor { is_conjugated: !spec.matrices.is_conjugated, ..spec.matrices };
        adjoint.axes.swap(equations, equations + 1);
        let adjoint = SolveSpec { matrices: adjoint, given: check.result, lens: spec.lens };
        Solved::<B> { matrices, adjoint, share, given }
    });
    step.record::<B, C, _>(solutions, rule)
}

#[derive(Clone, Debug)]
struct Solved<B: Backend> {
    matrices: FloatTensor<B>,
    /// Gives the gradient of the right-hand sides, before the sum over their broadcast.
    adjoint: SolveSpec,
    /// Minus the gradient of the matrices, if they are tracked.
    share: Option<Share<B>>,
    /// The shape of the right-hand sides, if they are tracked.
    given: Option<Vec<usize>>,
}

impl<B: ComplexOps> Rule<B> for Solved<B> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let full = self.adjoint.output_shape();
        let found = B::complex_solve(self.matrices, gradient, self.adjoint);
        let negated = |share: Share<B>| {
            elementwise::<B, 1>([share.gradient(found.clone())], |p, [g]| nodes!(p, Neg(g)))
        };
        let of_matrices = self.share.map(negated);
        let of_given = self.given.map(|shape| {
            let axes = Target { shape, kind: Kind::Complex, window: None }.summed_axes(&full);
            if axes.is_empty() {
                return found;
            }
            let sum = ReduceSpec::new(MapSpec::copy(full, found.dtype()), axes, Fold::Sum);
            B::complex_reduce(Tensors::floats([found]), sum).into_single()
        });
        of_matrices.into_iter().chain(of_given).collect()
    }
}
