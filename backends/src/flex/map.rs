//! Elementwise programs on the host.

use core::ops::Range;

use argand_ops::expr::{BLOCK, Kind, Program};
use argand_ops::layout::Walk;
use burn_core::backend::ops::FloatTensorOps;
use burn_core::tensor::{DType, Shape};
use burn_flex::{Flex, FlexTensor};
use bytemuck::Pod;

use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::source::{Reader, Source, store};
use super::storage::{Float, Part, is_reusable, tensor, with_part};
use crate::call::MapSpec;
use crate::extension::{Alias, Execute, first};
use crate::{TruncateSpec, element_shape, stored_shape};

/// The side of the tiles in which a transposed input is read, so that it is used a whole cache line at a
/// time. Rows that lie a power of two apart share a few sets of the cache, which hold no more.
const TILE: usize = 32;

impl Execute<Flex> for MapSpec {
    fn execute(self, mut inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        match Alias::of(&self, &inputs[0]) {
            Some(alias) => vec![alias.apply::<Flex>(inputs.remove(0))],
            None => evaluate(inputs, &self),
        }
    }
}

impl Execute<Flex> for TruncateSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let Self { map: spec, dtype } = self;
        match (dtype.is_bool(), spec.dtype) {
            (true, DType::F64) => converting(inputs, &spec, dtype, |x: f64| u8::from(x != 0.0)),
            (true, _) => converting(inputs, &spec, dtype, |x: f32| u8::from(x != 0.0)),
            (false, _) => {
                let [reals] = first(Execute::<Flex>::execute(spec.widened(), inputs));
                vec![Flex::float_into_int(reals, dtype.into())]
            }
        }
    }
}

/// The tensor in row-major order, with numbers of `dtype`, in a buffer that nothing else holds.
pub(super) fn owned(tensor: FlexTensor, kind: Kind, dtype: DType) -> FlexTensor {
    if tensor.dtype() == dtype && is_reusable(&tensor) {
        return tensor;
    }
    let spec =
        MapSpec::new(Program::copy(kind), element_shape(tensor.layout().shape(), kind), dtype);
    evaluate(vec![tensor], &spec).remove(0)
}

/// The tensor in row-major order, copied unless it has that.
pub(super) fn dense(tensor: FlexTensor, kind: Kind) -> FlexTensor {
    let dtype = tensor.dtype();
    if tensor.is_contiguous() { tensor } else { owned(tensor, kind, dtype) }
}

fn evaluate(inputs: Vec<FlexTensor>, spec: &MapSpec) -> Vec<FlexTensor> {
    match (spec.dtype, spec.program.output_kinds().len()) {
        (DType::F32, 1) => vec![single::<f32>(inputs, spec)],
        (DType::F64, 1) => vec![single::<f64>(inputs, spec)],
        (dtype, _) => with_part!(dtype, |P| converting(inputs, spec, dtype, P::store)),
    }
}

/// Whether a result in `F`, of this `kind` and stored `shape`, may be written over the `input` at this
/// `position` of the `spec`.
pub(super) fn may_overwrite<F: Float>(
    spec: &MapSpec,
    position: usize,
    input: &FlexTensor,
    (kind, shape): (Kind, &Shape),
) -> bool {
    is_reusable(input)
        && spec.windows[position].is_none()
        && (spec.program.input_kinds()[position], input.dtype()) == (kind, F::dtype())
        && input.layout().shape() == shape
}

/// Evaluates the one output straight into its buffer, which is an input's if nothing else holds that.
fn single<F: Float>(inputs: Vec<FlexTensor>, spec: &MapSpec) -> FlexTensor {
    let kind = spec.program.output_kinds().next().expect("there is an output");
    let (shape, mut reused) = (stored_shape(&spec.shape, kind), None);
    let inputs = inputs.into_iter().enumerate().map(|(position, input)| {
        let fits = reused.is_none() && may_overwrite::<F>(spec, position, &input, (kind, &shape));
        if fits { reused.replace(input) } else { Some(input) }
    });
    let source = Source::in_place(inputs, spec);
    let fill = |out: &mut [F]| {
        let out = SharedSlice::new(out);
        traverse(&source, spec, |reader, elements| {
            // SAFETY: no element is visited twice.
            let out =
                unsafe { out.piece(elements.start * kind.parts(), elements.len() * kind.parts()) };
            reader.write(elements, kind, out);
        });
    };
    if let Some(mut tensor) = reused {
        fill(tensor.storage_mut());
        return tensor;
    }
    let mut out = Buffer::new(shape.num_elements());
    fill(&mut out);
    tensor(out, shape, spec.dtype)
}

/// Evaluates any number of outputs in `F`, into numbers of type `O`.
fn converting<F: Float, O: Pod + Send>(
    inputs: Vec<FlexTensor>,
    spec: &MapSpec,
    dtype: DType,
    convert: impl Fn(F) -> O + Sync,
) -> Vec<FlexTensor> {
    let mut outputs: Vec<_> =
        spec.output_shapes().map(|shape| Buffer::new(shape.num_elements())).collect();
    let shared: Vec<_> = outputs.iter_mut().map(|output| SharedSlice::new(output)).collect();
    traverse(&Source::new(inputs, spec), spec, |reader, elements| {
        for block in ranges(elements.len(), BLOCK) {
            let start = elements.start + block.start;
            let results = reader.evaluate(start..start + block.len());
            for (position, (out, kind)) in
                shared.iter().zip(spec.program.output_kinds()).enumerate()
            {
                // SAFETY: no element is visited twice.
                let out = unsafe { out.piece(start * kind.parts(), block.len() * kind.parts()) };
                store(results.output(position), kind, out, &convert);
            }
        }
    });
    let shaped = outputs.into_iter().zip(spec.output_shapes());
    shaped.map(|(numbers, shape)| tensor(numbers, shape, dtype)).collect()
}

/// Shows `visit` each element once, in ranges, on all threads.
fn traverse<F: Float>(
    source: &Source,
    spec: &MapSpec,
    visit: impl Fn(&mut Reader<F>, Range<usize>) + Sync,
) {
    let (count, row) = (source.walk.count(), source.walk.row_len());
    let task = (TASK / spec.program.cost().div_ceil(8).max(1)).next_multiple_of(BLOCK);
    if !is_transposed(&source.walk) {
        return for_each(ranges(count, task), || source.reader(), visit);
    }
    for_each(
        ranges(count, task.next_multiple_of(TILE * row)),
        || source.reader(),
        |reader, elements| {
            for first in elements.clone().step_by(TILE * row) {
                for columns in ranges(row, TILE) {
                    for start in (first..elements.end).step_by(row).take(TILE) {
                        visit(reader, start + columns.start..start + columns.end);
                    }
                }
            }
        },
    );
}

/// Whether an input's elements lie closer from row to row than along a long row.
fn is_transposed(walk: &Walk) -> bool {
    let is_turned = |strides: &[isize]| matches!(strides, [.., down, along] if *down != 0 && 8 * down.abs() < along.abs());
    walk.row_len() >= 2 * TILE && walk.strides.iter().any(|strides| is_turned(strides))
}
