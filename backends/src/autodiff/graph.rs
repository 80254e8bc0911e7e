//! Recording a gradient rule in Burn's graph, whose steps have one output and a fixed number of parents.

use core::fmt::{self, Debug, Formatter};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use burn_autodiff::checkpoint::base::Checkpointer;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, NodeGuard, Ops};
use burn_autodiff::{Autodiff, NodeId};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};

use super::vjp::GradientRule;
use crate::extension::first;

/// The most parents of one step.
const ARITY: usize = 4;

/// Makes `outputs` the children of `parents`.
///
/// The steps of several outputs only collect their gradients, and a common parent applies the rule.
pub(super) fn record<B: Backend, C: CheckpointStrategy>(
    parents: Vec<NodeGuard>,
    outputs: &[&FloatTensor<B>],
    rule: GradientRule<B>,
) -> Vec<FloatTensor<Autodiff<B, C>>> {
    let ids: Vec<_> = parents.iter().map(NodeGuard::id).collect();
    let apply = move |cotangents, grads: &mut Gradients| {
        ids.into_iter().zip(rule(cotangents)).for_each(|(id, term)| register::<B>(grads, id, term));
    };
    if let [output] = outputs {
        let step =
            Step::<B>::Output(Box::new(|gradient, grads| apply(vec![Some(gradient)], grads)));
        return vec![step.record::<C>(parents, output)];
    }
    let collected = Arc::new(Mutex::new(vec![None; outputs.len()]));
    let all = collected.clone();
    let take = move || core::mem::take(&mut *all.lock().unwrap_or_else(PoisonError::into_inner));
    let joint = Step::<B>::Link(Box::new(move |grads| apply(take(), grads)))
        .record::<C>(parents, outputs[0]);
    let output = |(at, output): (usize, &&FloatTensor<B>)| {
        let all = collected.clone();
        let collect = move |gradient, _: &mut Gradients| {
            all.lock().unwrap_or_else(PoisonError::into_inner)[at] = Some(gradient);
        };
        Step::<B>::Output(Box::new(collect)).record::<C>(vec![joint.node()], output)
    };
    outputs.iter().enumerate().map(output).collect()
}

/// What a node of the graph does in the backward pass.
#[expect(clippy::type_complexity, reason = "each variant names its closure")]
enum Step<B: Backend> {
    /// It takes its own gradient.
    Output(Box<dyn FnOnce(FloatTensor<B>, &mut Gradients) + Send>),
    /// It has none, and only keeps its parents in the graph, after its children.
    Link(Box<dyn FnOnce(&mut Gradients) + Send>),
}

impl<B: Backend> Step<B> {
    fn record<C: CheckpointStrategy>(
        self,
        parents: Vec<NodeGuard>,
        output: &FloatTensor<B>,
    ) -> FloatTensor<Autodiff<B, C>> {
        // Too many parents hang from a tree of links.
        let mut parents = VecDeque::from(parents);
        while parents.len() > ARITY {
            let link =
                Self::Link(Box::new(|_| {})).record::<C>(parents.drain(..ARITY).collect(), output);
            parents.push_back(link.node());
        }
        match parents.len() {
            1 => self.finish::<C, 1>(parents.into(), output),
            2 => self.finish::<C, 2>(parents.into(), output),
            3 => self.finish::<C, 3>(parents.into(), output),
            _ => self.finish::<C, ARITY>(parents.into(), output),
        }
    }

    fn finish<C: CheckpointStrategy, const N: usize>(
        self,
        parents: Vec<NodeGuard>,
        output: &FloatTensor<B>,
    ) -> FloatTensor<Autodiff<B, C>> {
        self.prepare::<C>(first::<N, _>(parents)).compute_bound().stateless(output.clone())
    }
}

impl<B: Backend, const N: usize> Backward<B, N> for Step<B> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, grads: &mut Gradients, _: &mut Checkpointer) {
        match self {
            Self::Output(step) => step(grads.consume::<B>(&ops.node), grads),
            Self::Link(step) => step(grads),
        }
    }
}

impl<B: Backend> Debug for Step<B> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a complex op")
    }
}

/// Gives a node one term of its gradient, which Burn adds to the others with an op of its own.
///
/// Burn's fusion would join an empty sum with its neighbours in the queue, and then run none of them. So
/// the queue is emptied on both sides of it.
fn register<B: Backend>(grads: &mut Gradients, node: NodeId, term: FloatTensor<B>) {
    let device = term.shape().contains(&0).then(|| term.device());
    // A failure stays with the tensors that it left unwritten, and reading them reports it.
    let flush = || device.iter().for_each(|device| drop(B::flush(device)));
    flush();
    grads.register::<B>(node, term);
    flush();
}
