//! Recording the ops that evaluate a program, of which the elementwise one is the simplest.

use core::fmt::Debug;

use burn_autodiff::checkpoint::base::Checkpointer;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, NodeGuard, Ops, OpsKind};
use burn_autodiff::{Autodiff, NodeId};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{AutodiffBackend, Backend, BackendTensor, TensorMetadata};

use super::pullback::Pullback;
use crate::extension::tensors::as_float;
use crate::table::{MAX_INPUTS, MAX_STAGED_INPUTS};
use crate::{ComplexOps, MapSpec, Tensors};

pub(super) fn map<B: ComplexOps, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
    spec: MapSpec,
) -> Tensors<Autodiff<B, C>> {
    let steps: Vec<_> = spec.program.output_kinds().map(|kind| (Step::of(&inputs), kind)).collect();
    let inputs = inner(inputs);
    let prepare = |(output, (step, kind)): (usize, (Step, _))| {
        let rule = step.tracked().map(|tracked| {
            Pullback::new(&inputs, tracked, &spec, |p, values| {
                vec![(values[output], p.input(kind))]
            })
        });
        (step, rule)
    };
    let steps: Vec<_> = steps.into_iter().enumerate().map(prepare).collect();
    let outputs = B::complex_map(inputs, spec).into_floats().into_iter().zip(steps);
    Tensors::floats(outputs.map(|(output, (step, rule))| step.record::<B, C, _>(output, rule)))
}

/// The tensors without their graph.
pub(super) fn inner<B: Backend, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
) -> Tensors<B> {
    let inner = |input| match input {
        BackendTensor::Int(tensor) => BackendTensor::Int(tensor),
        BackendTensor::Bool(tensor) => BackendTensor::Bool(tensor),
        other => BackendTensor::Float(Autodiff::<B, C>::inner(BackendTensor::float(other))),
    };
    Tensors(inputs.0.into_iter().map(inner).collect())
}

/// What an op keeps for its backward pass.
pub(super) trait Rule<B: Backend>: Clone + Debug + Send + 'static {
    /// The gradient of each tracked input, from that of the output.
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>>;
}

impl<B: ComplexOps> Rule<B> for Pullback<B> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        self.run(vec![gradient])
    }
}

/// The place in the graph of an op on a list of inputs.
pub(super) struct Step {
    parents: Vec<NodeGuard>,
    tracked: Vec<usize>,
}

impl Step {
    /// Burn's steps have a fixed number of parents. The padding is an untracked node, since
    /// data-parallel training counts the tracked ones.
    pub(super) fn of<B: Backend, C: CheckpointStrategy>(inputs: &Tensors<Autodiff<B, C>>) -> Self {
        let padding = Autodiff::<B, C>::from_inner(inputs.first_float().primitive().clone());
        let input = |at: usize| inputs.0.get(at).and_then(as_float).unwrap_or(&padding);
        let count = if inputs.0.len() <= MAX_INPUTS { MAX_INPUTS } else { MAX_STAGED_INPUTS };
        Self {
            parents: (0..count).map(|at| input(at).node()).collect(),
            tracked: (0..inputs.0.len()).filter(|&at| input(at).is_tracked()).collect(),
        }
    }

    /// The positions of the tracked inputs, if there are any.
    pub(super) fn tracked(&self) -> Option<&[usize]> {
        (!self.tracked.is_empty()).then_some(&self.tracked)
    }

    /// There is a `rule` if any input is tracked.
    pub(super) fn record<B: Backend, C: CheckpointStrategy, R: Rule<B>>(
        self,
        output: FloatTensor<B>,
        rule: Option<R>,
    ) -> FloatTensor<Autodiff<B, C>> {
        match self.parents.len() {
            MAX_INPUTS => self.record_with::<B, C, R, MAX_INPUTS>(output, rule),
            _ => self.record_with::<B, C, R, MAX_STAGED_INPUTS>(output, rule),
        }
    }

    fn record_with<B: Backend, C: CheckpointStrategy, R: Rule<B>, const N: usize>(
        self,
        output: FloatTensor<B>,
        rule: Option<R>,
    ) -> FloatTensor<Autodiff<B, C>> {
        let parents: [_; N] = self.parents.try_into().expect("they were padded");
        let backward = ByRule::<R>(core::marker::PhantomData);
        match backward.prepare::<C>(parents).compute_bound().stateful() {
            OpsKind::Tracked(prep) => prep.finish(rule.expect("an input is tracked"), output),
            OpsKind::UnTracked(prep) => prep.finish(output),
        }
    }
}

#[derive(Debug)]
struct ByRule<R>(core::marker::PhantomData<R>);

impl<B: Backend, R: Rule<B>, const N: usize> Backward<B, N> for ByRule<R> {
    type State = R;

    fn backward(self, ops: Ops<R, N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let results = ops.state.gradients(grads.consume::<B>(&ops.node));
        for (parent, result) in ops.parents.into_iter().flatten().zip(results) {
            register::<B>(grads, parent.id, result);
        }
    }
}

/// Gives a node one term of its gradient, which Burn adds to the others with an op of its own.
///
/// Burn's fusion would join an empty sum with its neighbours in the queue, and then run none of them. So
/// the queue is emptied on both sides of it.
pub(super) fn register<B: Backend>(grads: &mut Gradients, node: NodeId, term: FloatTensor<B>) {
    let device = term.shape().contains(&0).then(|| term.device());
    // A failure stays with the tensors that it left unwritten, and reading them reports it.
    let flush = || device.iter().for_each(|device| drop(B::flush(device)));
    flush();
    grads.register::<B>(node, term);
    flush();
}
