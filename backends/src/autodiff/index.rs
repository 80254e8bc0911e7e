//! The gradients of gather and scatter.

use argand_ops::expr::{Kind, Program, Value};
use argand_ops::nodes;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::base::Checkpointer;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, Ops, OpsKind};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::Shape;

use super::map::register;
use super::precision::{cast, widened};
use crate::extension::fill::zeros;
use crate::{ComplexOps, GatherSpec, MapSpec, ScatterSpec, Tensors, Update, element_shape};

pub(super) fn gather<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    indices: Tensors<B>,
    spec: GatherSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let (tensor, node) = tensor.into_parts();
    let state = (tensor.shape(), Scattered { indices: indices.clone(), spec });
    let output = B::complex_gather(tensor, indices, spec);
    match GatherBackward.prepare::<C>([node]).compute_bound().stateful() {
        OpsKind::Tracked(prep) => prep.finish(state, output),
        OpsKind::UnTracked(prep) => prep.finish(output),
    }
}

#[derive(Debug)]
struct GatherBackward;

impl<B: ComplexOps> Backward<B, 1> for GatherBackward {
    type State = (Shape, Scattered<B>);

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (shape, scattered) = ops.state;
        let (gradient, [parent]) = (grads.consume::<B>(&ops.node), ops.parents);
        let zeros = zeros::<B>(element_shape(&shape, Kind::Complex), Kind::Complex, &gradient);
        let sums = scattered.scatter(zeros, gradient, Update::Add);
        register::<B>(grads, parent.expect("the input is tracked").id, sums);
    }
}

pub(super) fn scatter<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    indices: Tensors<B>,
    values: FloatTensor<Autodiff<B, C>>,
    spec: ScatterSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let (tensor, tensor_node) = tensor.into_parts();
    let (values, values_node) = values.into_parts();
    let step = ScatterBackward.prepare::<C>([tensor_node, values_node]);
    let prep = match step.compute_bound().stateful() {
        OpsKind::Tracked(prep) => prep,
        OpsKind::UnTracked(prep) => {
            return prep.finish(B::complex_scatter(tensor, indices, values, spec));
        }
    };

    let scatter = |tensor, values| B::complex_scatter(tensor, indices.clone(), values, spec);
    let (output, rule) = match spec.update {
        Update::Add => (scatter(tensor, values), Rule::Sum),
        Update::Mul => (scatter(tensor.clone(), values.clone()), Rule::Product { tensor, values }),
        Update::Assign => {
            let output = scatter(tensor, values.clone());
            (output.clone(), Rule::Winner { tensor: None, values, output })
        }
        Update::Max(_) | Update::Min(_) => {
            let output = scatter(tensor.clone(), values.clone());
            (output.clone(), Rule::Winner { tensor: Some(tensor), values, output })
        }
    };
    let spec = GatherSpec { dim: spec.dim, is_deterministic: spec.choice.is_deterministic() };
    prep.finish((Scattered { indices, spec }, rule), output)
}

/// How a slot's gradient is shared out, and what that needs of the forward pass.
#[derive(Clone, Debug)]
enum Rule<B: Backend> {
    Sum,
    Product {
        tensor: FloatTensor<B>,
        values: FloatTensor<B>,
    },
    /// The first value that equals the result takes all. The slot's own, if it competed, is first.
    Winner {
        tensor: Option<FloatTensor<B>>,
        values: FloatTensor<B>,
        output: FloatTensor<B>,
    },
}

#[derive(Debug)]
struct ScatterBackward;

impl<B: ComplexOps> Backward<B, 2> for ScatterBackward {
    type State = (Scattered<B>, Rule<B>);

    fn backward(self, ops: Ops<Self::State, 2>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (scattered, rule) = ops.state;
        let gradient = grads.consume::<B>(&ops.node);
        let [tensor, values] = ops.parents;
        if let Some(parent) = values {
            register::<B>(grads, parent.id, scattered.of_values(rule.clone(), gradient.clone()));
        }
        if let Some(parent) = tensor {
            register::<B>(grads, parent.id, scattered.of_tensor(rule, gradient));
        }
    }
}

/// The indices of a gather or a scatter.
#[derive(Clone, Debug)]
struct Scattered<B: Backend> {
    indices: Tensors<B>,
    spec: GatherSpec,
}

impl<B: ComplexOps> Scattered<B> {
    fn of_tensor(&self, rule: Rule<B>, gradient: FloatTensor<B>) -> FloatTensor<B> {
        match rule {
            Rule::Sum => gradient,
            Rule::Product { values, .. } => self.scatter(gradient, conj::<B>(values), Update::Mul),
            Rule::Winner { tensor: None, values, .. } => {
                self.scatter(gradient, zeros_like::<B>(&values), Update::Assign)
            }
            Rule::Winner { tensor: Some(tensor), output, .. } => {
                elementwise::<B, 3>([tensor, output, gradient], |p, [held, result, g]| {
                    nodes!(p, Select(Alike(held, result), g, Zero()))
                })
            }
        }
    }

    fn of_values(&self, rule: Rule<B>, gradient: FloatTensor<B>) -> FloatTensor<B> {
        match rule {
            Rule::Sum => self.gather(gradient),
            // The product of the other factors, from those before and those after. Dividing the
            // whole product by each factor would fail at zeros, and wherever it underflows.
            Rule::Product { tensor, values } => {
                let precision = gradient.dtype();
                let [tensor, values, gradient] = [tensor, values, gradient].map(widened::<B>);
                let before = self.history(tensor, values.clone(), Update::Mul, false);
                let after = self.history(gradient, conj::<B>(values), Update::Mul, true);
                let others = elementwise::<B, 2>([before, after], |p, [before, after]| {
                    nodes!(p, Mul(Conj(before), after))
                });
                cast::<B>(others, precision)
            }
            Rule::Winner { tensor, values, output } => {
                let alike = |a, b| elementwise::<B, 2>([a, b], |p, [a, b]| nodes!(p, Alike(a, b)));
                let matches = alike(values, self.gather(output.clone()));
                let held_matches = match tensor {
                    Some(tensor) => alike(tensor, output),
                    None => zeros_like::<B>(&output),
                };
                let earlier = self.history(held_matches, matches.clone(), Update::Add, false);
                elementwise::<B, 3>(
                    [matches, earlier, self.gather(gradient)],
                    |p, [matches, earlier, g]| {
                        nodes!(p, Select(earlier, Zero(), Select(matches, g, Zero())))
                    },
                )
            }
        }
    }

    fn gather(&self, tensor: FloatTensor<B>) -> FloatTensor<B> {
        B::complex_gather(tensor, self.indices.clone(), self.spec)
    }

    fn scatter(
        &self,
        tensor: FloatTensor<B>,
        values: FloatTensor<B>,
        update: Update,
    ) -> FloatTensor<B> {
        B::complex_scatter(tensor, self.indices.clone(), values, self.spec.scatter(update))
    }

    fn history(
        &self,
        tensor: FloatTensor<B>,
        values: FloatTensor<B>,
        update: Update,
        reverse: bool,
    ) -> FloatTensor<B> {
        let spec = self.spec.scatter(update);
        B::complex_scatter_history(tensor, self.indices.first_int(), values, spec, reverse)
    }
}

/// Evaluates one expression over complex tensors of one shape.
pub(super) fn elementwise<B: ComplexOps, const N: usize>(
    inputs: [FloatTensor<B>; N],
    build: impl FnOnce(&mut Program, [Value; N]) -> Value,
) -> FloatTensor<B> {
    let mut program = Program::default();
    let values = core::array::from_fn(|_| program.input(Kind::Complex));
    let result = build(&mut program, values);
    program.output(result, Kind::Complex);
    let spec =
        MapSpec::new(program, element_shape(&inputs[0].shape(), Kind::Complex), inputs[0].dtype());
    B::complex_map(Tensors::floats(inputs), spec).into_single()
}

fn conj<B: ComplexOps>(tensor: FloatTensor<B>) -> FloatTensor<B> {
    elementwise::<B, 1>([tensor], |p, [z]| nodes!(p, Conj(z)))
}

fn zeros_like<B: ComplexOps>(tensor: &FloatTensor<B>) -> FloatTensor<B> {
    zeros::<B>(element_shape(&tensor.shape(), Kind::Complex), Kind::Complex, tensor)
}
