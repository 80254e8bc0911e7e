//! Allocating, or reusing, the outputs of an elementwise program.

use std::collections::HashMap;

use argand_ops::expr::{Kind, Program, Stage};
use argand_ops::kernels::map::{MapOutput, map};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Context, computed_in, expression, is_dense, is_reusable, view};
use crate::call::MapSpec;
use crate::extension::{Alias, Execute};
use crate::{TruncateSpec, element_shape};

/// Gives a view of the input, or else launches as many kernels as the program needs.
impl Execute<CubeBackend> for MapSpec {
    fn execute(self, mut inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        match Alias::of(&self, &inputs[0]) {
            Some(alias)
                if is_aligned(
                    &inputs[0],
                    alias.margins(inputs[0].meta.shape(), inputs[0].meta.strides()),
                ) =>
            {
                vec![alias.apply::<CubeBackend>(inputs.remove(0))]
            }
            _ if self.is_staged => {
                let (inputs, last) = last_stage(&inputs, &self, &stages(&inputs, &self));
                evaluate(inputs, &last, self.dtype)
            }
            _ => evaluate(inputs, &self, self.dtype),
        }
    }
}

impl Execute<CubeBackend> for TruncateSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        evaluate(inputs, &self.map, self.dtype)
    }
}

/// Whether Burn can cut this many numbers off both ends of the tensor's buffer. Otherwise it would copy
/// them, which on the CPU runtime takes forty times as long as a map, and may flush `bf16` subnormals.
fn is_aligned(tensor: &CubeTensor, margins: [usize; 2]) -> bool {
    let alignment = tensor.client.properties().memory.alignment as usize;
    let fits = |numbers: &usize| (numbers * tensor.dtype.size()).is_multiple_of(alignment);
    !tensor.meta.is_tiled() && margins.iter().all(fits)
}

pub(super) fn stages(inputs: &[CubeTensor], spec: &MapSpec) -> Vec<Stage> {
    spec.program.stages(2 * Context::of(&inputs[0]).table.max_inputs(false) + 1)
}

/// Evaluates all `stages` of `spec` but the last, and returns that with its inputs. A value is kept
/// only until its last use.
pub(super) fn last_stage(
    inputs: &[CubeTensor],
    spec: &MapSpec,
    stages: &[Stage],
) -> (Vec<CubeTensor>, MapSpec) {
    let mut values = HashMap::<_, CubeTensor>::new();
    for (at, stage) in stages.iter().enumerate() {
        let read = |value| match spec.program.input_position(value) {
            Some(position) => (inputs[position].clone(), spec.windows[position].clone()),
            None => (values[&value].clone(), None),
        };
        let (tensors, windows) = stage.reads.iter().copied().map(read).unzip();
        let scalars = stage.scalars.iter().map(|&position| spec.scalars[position]).collect();
        let plain = MapSpec::new(stage.program.clone(), spec.shape.clone(), spec.dtype);
        let (own, later) = (MapSpec { scalars, windows, ..plain }, &stages[at + 1..]);
        if later.is_empty() {
            return (tensors, own);
        }
        values.retain(|value, _| later.iter().any(|stage| stage.reads.contains(value)));
        let own = own.widened();
        values.extend(stage.writes.iter().copied().zip(evaluate(tensors, &own, own.dtype)));
    }
    unreachable!("a program has a stage")
}

/// Evaluates `spec` into tensors of `dtype`, over the inputs that nothing else holds if they fit.
pub(super) fn evaluate(inputs: Vec<CubeTensor>, spec: &MapSpec, dtype: DType) -> Vec<CubeTensor> {
    let context = Context::of(&inputs[0]);
    let kinds = spec.program.input_kinds();
    let mut spare: Vec<usize> = (0..inputs.len())
        .filter(|&position| spec.windows[position].is_none())
        .filter(|&position| is_reusable(&inputs[position]) && inputs[position].dtype == dtype)
        .collect();

    let (mut outputs, mut targets) = (Vec::new(), Vec::new());
    for (kind, shape) in spec.program.output_kinds().zip(spec.output_shapes()) {
        let fits =
            |&position: &usize| kinds[position] == kind && *inputs[position].meta.shape() == shape;
        if let Some(at) = spare.iter().position(fits) {
            let position = spare.remove(at);
            outputs.push(inputs[position].clone());
            targets.push(MapOutput::Input(position));
        } else {
            let output = context.empty(&spec.shape, kind, dtype);
            targets.push(MapOutput::New(view(&output, kind)));
            outputs.push(output);
        }
    }

    computed_in!(spec.dtype, map(context.grid(), &expression(&inputs, spec), &targets));
    outputs
}

/// The tensor in a dense layout, copied unless it has one.
pub(super) fn dense(tensor: CubeTensor, kind: Kind) -> CubeTensor {
    if is_dense(&tensor) { tensor } else { copy(tensor, kind) }
}

/// The tensor in a dense buffer that nothing else holds.
pub(super) fn owned(tensor: CubeTensor, kind: Kind) -> CubeTensor {
    if is_reusable(&tensor) { tensor } else { copy(tensor, kind) }
}

pub(super) fn copy(tensor: CubeTensor, kind: Kind) -> CubeTensor {
    let dtype = tensor.dtype;
    converted(tensor, kind, dtype)
}

/// A dense copy of the tensor, with numbers of `dtype`.
pub(super) fn converted(tensor: CubeTensor, kind: Kind, dtype: DType) -> CubeTensor {
    let spec = MapSpec::new(Program::copy(kind), element_shape(tensor.meta.shape(), kind), dtype);
    evaluate(vec![tensor], &spec, dtype).remove(0)
}
