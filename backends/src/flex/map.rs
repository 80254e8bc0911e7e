//! Elementwise programs on the host.

use argand_ops::Real;
use argand_ops::expr::Kind;
use burn_core::backend::ops::FloatTensorOps;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};
use bytemuck::Pod;
use rayon::prelude::*;

use super::memory::zeros;
use super::source::{Source, TASK};
use super::storage::{Part, tensor, with_part};
use crate::TruncateSpec;
use crate::call::MapSpec;
use crate::extension::{Alias, Execute, first};

impl Execute<Flex> for MapSpec {
    fn execute(self, mut inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        match Alias::of(&self, &inputs[0]) {
            Some(alias) => vec![alias.apply::<Flex>(inputs.remove(0))],
            None => with_part!(self.dtype, |P| map(inputs, &self, self.dtype, P::store)),
        }
    }
}

impl Execute<Flex> for TruncateSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let Self { map: spec, dtype } = self;
        match (dtype.is_bool(), spec.dtype) {
            (true, DType::F64) => map(inputs, &spec, dtype, |x: f64| u8::from(x != 0.0)),
            (true, _) => map(inputs, &spec, dtype, |x: f32| u8::from(x != 0.0)),
            (false, _) => {
                let [reals] = first(Execute::<Flex>::execute(spec.widened(), inputs));
                vec![Flex::float_into_int(reals, dtype.into())]
            }
        }
    }
}

/// Evaluates `spec` in `F`, into numbers of type `O`.
pub(super) fn map<F: Real, O: Pod + Send + Sync>(
    inputs: Vec<FlexTensor>,
    spec: &MapSpec,
    dtype: DType,
    store: impl Fn(F) -> O + Sync,
) -> Vec<FlexTensor> {
    let count: usize = spec.shape.iter().product();
    let kinds: Vec<Kind> = spec.program.output_kinds().collect();
    let mut outputs: Vec<Vec<O>> = kinds.iter().map(|kind| zeros(count * kind.parts())).collect();

    let source = Source::new(inputs, spec);
    let mut tasks: Vec<Vec<&mut [O]>> = (0..count.div_ceil(TASK)).map(|_| Vec::new()).collect();
    for (output, kind) in outputs.iter_mut().zip(&kinds) {
        let pieces = output.chunks_mut(TASK * kind.parts());
        tasks.iter_mut().zip(pieces).for_each(|(task, piece)| task.push(piece));
    }
    tasks.into_par_iter().enumerate().for_each(|(task, mut pieces)| {
        source.blocks(task * TASK..count.min((task + 1) * TASK), |range, results| {
            for (position, piece) in pieces.iter_mut().enumerate() {
                let values = &results.output(position)[..range.len()];
                let out = &mut piece[range.start % TASK * kinds[position].parts()..];
                match kinds[position] {
                    Kind::Real => {
                        out.iter_mut().zip(values).for_each(|(out, z)| *out = store(z.re))
                    }
                    Kind::Complex => {
                        let pairs = out.as_chunks_mut().0.iter_mut().zip(values);
                        pairs.for_each(|(out, z)| *out = [store(z.re), store(z.im)]);
                    }
                }
            }
        });
    });

    let shaped = outputs.into_iter().zip(spec.output_shapes());
    shaped.map(|(numbers, shape)| tensor(numbers, shape, dtype)).collect()
}
