//! The gradient of an elementwise program: one more program, then sums over broadcast axes.

use std::sync::Arc;

use argand_ops::expr::Kind;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, NodeGuard, Ops, OpsKind};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{AutodiffBackend, Backend, BackendTensor, TensorMetadata};
use burn_core::tensor::Slice;

use super::precision::{cast, widened};
use super::zeros::zeros;
use crate::table::MAX_INPUTS;
use crate::{ComplexOps, MapSpec, Tensors, element_shape, stored_shape};

pub(super) fn map<B: ComplexOps, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
    spec: MapSpec,
) -> Tensors<Autodiff<B, C>> {
    let inputs = inputs.0;
    let steps: Vec<_> = (0..spec.program.output_kinds().len())
        .map(|output| (parents::<B, C>(&inputs), Saved::new::<C>(&inputs, &spec, output)))
        .collect();
    let outputs = B::complex_map(Tensors(inputs.into_iter().map(inner::<B, C>).collect()), spec);

    let record = |(output, (parents, saved)): (_, (_, Option<Saved<B>>))| match MapBackward
        .prepare::<C>(parents)
        .compute_bound()
        .stateful()
    {
        OpsKind::Tracked(prep) => prep.finish(saved.expect("an input is tracked"), output),
        OpsKind::UnTracked(prep) => prep.finish(output),
    };
    Tensors::floats(outputs.into_floats().into_iter().zip(steps).map(record))
}

type Input<B, C> = BackendTensor<Autodiff<B, C>>;

pub(super) fn inner<B: Backend, C: CheckpointStrategy>(input: Input<B, C>) -> BackendTensor<B> {
    match input {
        BackendTensor::Int(tensor) => BackendTensor::Int(tensor),
        BackendTensor::Bool(tensor) => BackendTensor::Bool(tensor),
        other => BackendTensor::Float(Autodiff::<B, C>::inner(other.float())),
    }
}

fn as_float<B: Backend>(input: &BackendTensor<B>) -> Option<&FloatTensor<B>> {
    if let BackendTensor::Float(tensor) = input { Some(tensor) } else { None }
}

/// Burn's steps have a fixed number of parents. The padding is an untracked node, since
/// data-parallel training counts the tracked ones.
fn parents<B: Backend, C: CheckpointStrategy>(inputs: &[Input<B, C>]) -> [NodeGuard; MAX_INPUTS] {
    let any = inputs.iter().find_map(as_float).expect("a list has a float");
    let padding = Autodiff::<B, C>::from_inner(any.primitive().clone());
    core::array::from_fn(|at| inputs.get(at).and_then(as_float).unwrap_or(&padding).node())
}

/// What the backward pass of one output needs.
#[derive(Clone, Debug)]
struct Saved<B: Backend> {
    /// Computes the gradient of each tracked input.
    spec: MapSpec,
    /// The inputs of that program, with `None` for the output's gradient.
    inputs: Vec<Option<BackendTensor<B>>>,
    /// The element shape of each tracked input.
    shapes: Vec<Vec<usize>>,
}

impl<B: Backend> Saved<B> {
    /// `None` if no input is tracked.
    fn new<C: CheckpointStrategy>(
        inputs: &[Input<B, C>],
        forward: &MapSpec,
        output: usize,
    ) -> Option<Self> {
        let is_tracked = |input: &Input<B, C>| as_float(input).is_some_and(|x| x.is_tracked());
        let tracked: Vec<bool> = inputs.iter().map(is_tracked).collect();
        if !tracked.contains(&true) {
            return None;
        }
        let (program, read) = forward.program.backward(output, &tracked);
        let with_kinds = inputs.iter().zip(forward.program.input_kinds());
        Some(Self {
            spec: MapSpec { program: Arc::new(program), ..forward.clone() },
            inputs: read
                .iter()
                .map(|&position| inputs.get(position).cloned().map(inner::<B, C>))
                .collect(),
            shapes: with_kinds
                .filter(|(input, _)| is_tracked(input))
                .map(|(input, &kind)| element_shape(&input.shape(), kind))
                .collect(),
        })
    }
}

#[derive(Debug)]
struct MapBackward;

impl<B: ComplexOps> Backward<B, MAX_INPUTS> for MapBackward {
    type State = Saved<B>;

    fn backward(self, ops: Ops<Saved<B>, MAX_INPUTS>, grads: &mut Gradients, _: &mut Checkpointer) {
        let Saved { spec, inputs, shapes } = ops.state;
        let gradient = grads.consume::<B>(&ops.node);
        let kinds: Vec<Kind> = spec.program.output_kinds().collect();

        let results = if inputs.is_empty() || spec.shape.contains(&0) {
            // Only steps lie between the inputs and the output, or it has no elements.
            let zeros = |(shape, &kind): (&Vec<_>, _)| zeros::<B>(shape.clone(), kind, &gradient);
            shapes.iter().zip(&kinds).map(zeros).collect()
        } else {
            let mut gradient = Some(BackendTensor::Float(gradient));
            let inputs = inputs.into_iter().filter_map(|input| input.or_else(|| gradient.take()));
            B::complex_map(Tensors(inputs.collect()), spec).into_floats()
        };

        let tracked = ops.parents.into_iter().flatten().zip(shapes).zip(kinds);
        for (((parent, shape), kind), result) in tracked.zip(results) {
            grads.register::<B>(parent.id, sum_to::<B>(result, &shape, kind));
        }
    }
}

/// Sums over the axes along which `shape` was broadcast. Burn's `broadcast_shape` would take the
/// doubled last axis for a mismatch.
fn sum_to<B: Backend>(mut gradient: FloatTensor<B>, shape: &[usize], kind: Kind) -> FloatTensor<B> {
    let full = element_shape(&gradient.shape(), kind);
    if full == shape {
        return gradient;
    }
    let mut axis = 0;
    while axis < shape.len() {
        let end = (axis..shape.len()).find(|&next| shape[next] != 1).unwrap_or(shape.len());
        let summed: usize = full[axis..end].iter().product();
        if summed > 1 {
            let outer = shape[..axis].iter().product();
            let inner = full[end..].iter().product::<usize>() * kind.parts();
            gradient = sum_middle::<B>(B::float_reshape(gradient, [outer, summed, inner].into()));
        }
        axis = end + 1;
    }
    B::float_reshape(gradient, stored_shape(shape, kind))
}

/// Burn may give a whole sum to one unit, and Mesa's software driver ends a unit's loops after
/// 65,535 turns.
const LONGEST_SUM: usize = 1 << 13;

/// Sums over the second of three axes, in stages of at most [`LONGEST_SUM`] terms.
fn sum_middle<B: Backend>(terms: FloatTensor<B>) -> FloatTensor<B> {
    let [outer, len, inner] = terms.shape().dims();
    if len <= LONGEST_SUM {
        return B::float_sum_dim(terms, 1);
    }
    let precision = terms.dtype().into();
    let terms = widened::<B>(terms);
    let cut = |range| B::float_slice(terms.clone(), &[Slice::full(), Slice::from(range)]);
    let groups = len / LONGEST_SUM;
    let grouped = [outer * groups, LONGEST_SUM, inner].into();
    let partial = B::float_sum_dim(B::float_reshape(cut(0..groups * LONGEST_SUM), grouped), 1);
    let mut sum = sum_middle::<B>(B::float_reshape(partial, [outer, groups, inner].into()));
    if groups * LONGEST_SUM < len {
        sum = B::float_add(sum, B::float_sum_dim(cut(groups * LONGEST_SUM..len), 1));
    }
    cast::<B>(sum, precision)
}
