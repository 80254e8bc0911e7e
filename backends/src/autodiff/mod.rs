//! The primitives under Burn's autodiff. Their gradients are built from the same primitives.

mod conv;
mod fft;
mod fold;
mod graph;
mod index;
mod linalg;
mod map;
mod matmul;
mod nufft;
mod pullback;
mod shape;
mod vjp;

use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::BackendTensor::{Bool, Float, Int};
use burn_core::backend::{AutodiffBackend, BackendTensor};

use self::graph::record;
use self::vjp::{Differentiate, Vjp};
use crate::call::{Call, with_spec};
use crate::extension::as_float;
use crate::{ComplexOps, Tensors};

impl<B: ComplexOps, C: CheckpointStrategy> ComplexOps for Autodiff<B, C> {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        let input = |at: usize| as_float(&inputs.0[at]).filter(|input| input.is_tracked());
        let tracked: Vec<_> = (0..inputs.0.len()).filter(|&at| input(at).is_some()).collect();
        let parents = |_| tracked.iter().filter_map(|&at| Some(input(at)?.node())).collect();
        let parents: Vec<_> =
            (0..with_spec!(&call, |spec| spec.rule_count())).map(parents).collect();
        let inner = |input| match input {
            Int(tensor) => Int(tensor),
            Bool(tensor) => Bool(tensor),
            other => Float(Self::inner(BackendTensor::float(other))),
        };
        let inputs = Tensors::<B>(inputs.0.into_iter().map(inner).collect());
        let Vjp { outputs, rules } = match tracked[..] {
            [] => Vjp::constant(inputs.run(call)),
            _ => with_spec!(call, |spec| spec.vjp(inputs, &tracked)),
        };

        let floats: Vec<_> = outputs.0.iter().filter_map(as_float).collect();
        let groups = floats.chunks((floats.len() / rules.len().max(1)).max(1));
        let steps = groups.zip(parents).zip(rules);
        let recorded: Vec<_> =
            steps.flat_map(|((own, parents), rule)| record::<B, C>(parents, own, rule)).collect();
        let mut recorded = recorded.into_iter();
        let outer = |output| match output {
            Int(tensor) => Int(tensor),
            Bool(tensor) => Bool(tensor),
            other => Float(
                recorded.next().unwrap_or_else(|| Self::from_inner(BackendTensor::float(other))),
            ),
        };
        Tensors(outputs.0.into_iter().map(outer).collect())
    }
}
