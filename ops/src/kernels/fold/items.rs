//! The elements that a unit of a reduction or a scan loads in one iteration.

use cubecl::prelude::*;

use super::partition::{FoldConfig, join_all, lane_of};
use crate::kernels::launch::{Lanes, Source, coordinates, joined};
use crate::plan::Traversal;
use crate::scalar::real::primitives::{from_bits, hidden_zero, to_bits, widen};
use crate::{Complex, Fold, Partial, Real};

/// The spans `first`, `first + stride`, and so on.
#[derive(CubeType)]
pub(super) struct Items<F: Real> {
    /// The source's outputs for each load.
    pub(super) outputs: Sequence<Lanes<F>>,
    /// The span of each load. One past the end of the line has read the last span again.
    pub(super) spans: Sequence<usize>,
}

#[cube]
impl<F: Real> Items<F> {
    /// All loads come first, since a compiler moves none across a branch to a rare path.
    pub(super) fn load(
        source: &Source,
        line: &Sequence<usize>,
        shape: &Sequence<usize>,
        count: usize,
        first: usize,
        stride: usize,
        #[comptime] config: FoldConfig,
    ) -> Items<F> {
        let rank = shape.len();
        let mut loaded = Sequence::<Lanes<F>>::new();
        let mut spans = Sequence::<usize>::new();
        #[unroll]
        for load in 0..config.loads {
            let span = first + load * stride;
            let at = coordinates(min(span, count - 1), shape);
            let element = at[comptime!(rank - 1)] * config.lanes;
            loaded.push(source.load::<F>(&joined(line, &at), element, config.lanes));
            spans.push(span);
        }
        let inputs = source.inputs.len();
        let is_held = comptime!(
            config.traversal == Traversal::Vectors
                && inputs > 1
                && config.loads > 1
                && !source.program.has_rare_path()
        );
        let loaded = if is_held { together::<F>(&loaded) } else { loaded };
        let mut outputs = Sequence::<Lanes<F>>::new();
        #[unroll]
        for load in 0..config.loads {
            outputs.push(source.evaluate::<F>(&loaded[load], config.lanes));
        }
        Items::<F> { outputs, spans }
    }

    /// The fold of its elements, on a line of `count` spans.
    pub(super) fn fold(&self, count: usize, #[comptime] config: FoldConfig) -> Partial<F> {
        if comptime!(matches!(config.fold, Fold::Squares | Fold::Norm) && !config.reads_partials) {
            let mut elements = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..comptime!(config.loads * config.lanes) {
                let load = comptime!(at / config.lanes);
                let element = self.outputs[load][0][comptime!(at % config.lanes)];
                elements.push(Complex::<F>::choose(
                    self.spans[load] < count,
                    element,
                    Complex::<F>::zero(),
                ));
            }
            Partial::<F>::of_squares(&elements)
        } else {
            self.join(count, config)
        }
    }

    fn join(&self, count: usize, #[comptime] config: FoldConfig) -> Partial<F> {
        let mut all = Sequence::<Partial<F>>::new();
        #[unroll]
        for load in 0..config.loads {
            let span = self.spans[load];
            let mut lanes = Sequence::<Partial<F>>::new();
            #[unroll]
            for lane in 0..config.lanes {
                let outputs = lane_of::<F>(&self.outputs[load], lane);
                lanes.push(Partial::<F>::from_outputs(
                    &outputs,
                    span * config.lanes + lane,
                    config,
                ));
            }
            let own = join_all::<F>(&lanes, 0usize, config.lanes, config.fold);
            all.push(Partial::<F>::choose(span < count, own, Partial::<F>::identity(config.fold)));
        }
        join_all::<F>(&all, 0usize, config.loads, config.fold)
    }
}

/// The same values, each of which seems to depend on every load. With no branch to stop it, NVIDIA's assembler would
/// save registers by waiting for one load before it starts the next.
#[cube]
fn together<F: Real>(loaded: &Sequence<Lanes<F>>) -> Sequence<Lanes<F>> {
    let mut zero = widen::<F>(hidden_zero());
    #[unroll]
    for load in 0..loaded.len() {
        #[unroll]
        for input in 0..loaded[load].len() {
            zero &= to_bits::<F>(loaded[load][input][0].re);
        }
    }
    let mut all = Sequence::new();
    #[unroll]
    for load in 0..loaded.len() {
        let mut inputs = Sequence::new();
        #[unroll]
        for input in 0..loaded[load].len() {
            let mut lanes = Sequence::<Complex<F>>::new();
            #[unroll]
            for lane in 0..loaded[load][input].len() {
                let z = loaded[load][input][lane];
                lanes.push(Complex::<F>::new(from_bits::<F>(to_bits::<F>(z.re) | zero), z.im));
            }
            inputs.push(lanes);
        }
        all.push(inputs);
    }
    all
}
