//! From the gradient of a program's outputs to those of its inputs.

use argand_ops::expr::{Kind, Program, Value};
use argand_ops::{Fold, Frames, Window, inverse};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, BackendTensor, TensorMetadata};

use crate::call::{AssignSpec, MapSpec, ReduceSpec};
use crate::extension::{apply, as_float, reshaped, shown, zeros};
use crate::{ComplexOps, OverlapAddSpec, Tensors, element_shape, filled, stored_shape};

/// The backward pass of a program, holding only the inputs that it reads.
pub(super) struct Pullback<B: Backend> {
    /// Has an output for each target.
    spec: MapSpec,
    /// The forward program's inputs, with `None` for those that are not read.
    inputs: Vec<Option<BackendTensor<B>>>,
    targets: Vec<GradientTarget>,
}

/// An input whose gradient is wanted.
#[derive(Clone, Debug)]
pub(super) struct GradientTarget {
    pub(super) shape: Vec<usize>,
    pub(super) kind: Kind,
    pub(super) window: Option<Window>,
}

impl GradientTarget {
    /// The axes of `full` along which it was broadcast.
    pub(super) fn summed_axes(&self, full: &[usize]) -> Vec<usize> {
        let own = self.window.as_ref().map_or(self.shape.as_slice(), Window::shape);
        (0..full.len()).filter(|&axis| own[axis] != full[axis]).collect()
    }
}

impl<B: ComplexOps> Pullback<B> {
    /// Prepares the gradients of the `tracked` inputs.
    ///
    /// `seed` is given the values of the outputs. It adds inputs, the first of which is a gradient,
    /// and pairs each output with its own gradient.
    pub(super) fn new(
        inputs: &Tensors<B>,
        tracked: &[usize],
        forward: &MapSpec,
        seed: impl FnOnce(&mut Program, &[Value]) -> Vec<(Value, Value)>,
    ) -> Self {
        let spec = forward.edited(|program, outputs| {
            let seeds = seed(program, outputs);
            *program = program.backward(&seeds, tracked);
            program.take_outputs()
        });
        // The tracked inputs have one precision, which after a cast is not that of the outputs.
        let spec = MapSpec { dtype: inputs.0[tracked[0]].dtype(), ..spec };
        let target = |&position: &usize| {
            let kind = forward.program.input_kinds()[position];
            let window = forward.windows[position].clone().map(Window::without_repeats);
            GradientTarget { shape: element_shape(&inputs.0[position].shape(), kind), kind, window }
        };
        let (_, read) = spec.program.pruned();
        let inputs = inputs.0.iter().enumerate();
        Self {
            inputs: inputs.map(|(at, input)| read.contains(&at).then(|| input.clone())).collect(),
            targets: tracked.iter().map(target).collect(),
            spec,
        }
    }

    /// Gives the value of a scalar that `seed` added after the program's own.
    pub(super) fn with_scalar(mut self, value: f64) -> Self {
        self.spec.scalars.push(value.into());
        self
    }

    /// The gradient of each tracked input, given the inputs that `seed` added.
    pub(super) fn run(self, added: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        let Self { spec, mut inputs, targets } = self;
        let device = added[0].device();
        inputs.extend(added.into_iter().map(|input| Some(BackendTensor::Float(input))));
        let only = |wanted: &[usize]| {
            let outputs = |_: &mut _, all: &[Value]| {
                wanted.iter().map(|&at| (all[at], targets[at].kind)).collect()
            };
            spec.edited(outputs).pruned()
        };

        // A gradient that is summed is computed inside its sum. The others share one kernel.
        let mut results = vec![None; targets.len()];
        let mut unsummed = Vec::new();
        for (at, target) in targets.iter().enumerate() {
            let (map, read) = only(&[at]);
            let axes = target.summed_axes(&spec.shape);
            if read.is_empty() || spec.shape.contains(&0) {
                // Only steps lie between the input and the output, or that has no elements.
                let (shape, element) = (target.shape.clone(), (target.kind, spec.dtype));
                results[at] = Some(filled::<B>(shape, element, 0.0.into(), &device));
            } else if axes.is_empty() && is_copy(&map, inputs[read[0]].as_ref()) {
                // It passes through as it is, as to each term of a sum, and so can share its storage.
                let read = Tensors(inputs[read[0]].iter().cloned().collect());
                results[at] = Some(placed::<B>(read.run(map).into_single(), target));
            } else if axes.is_empty() {
                unsummed.push(at);
            } else {
                let read = Tensors(read.iter().filter_map(|&at| inputs[at].clone()).collect());
                let sum = read.run(ReduceSpec::new(map, axes, Fold::Sum));
                results[at] = Some(placed::<B>(sum.into_single(), target));
            }
        }
        if !unsummed.is_empty() {
            let (map, read) = only(&unsummed);
            let read = Tensors(read.iter().filter_map(|&at| inputs[at].take()).collect());
            for (at, result) in unsummed.into_iter().zip(read.run(map).into_floats()) {
                results[at] = Some(placed::<B>(result, &targets[at]));
            }
        }
        results.into_iter().flatten().collect()
    }
}

/// Whether `map` gives its one `input` back, without a broadcast.
fn is_copy<B: Backend>(map: &MapSpec, input: Option<&BackendTensor<B>>) -> bool {
    let kind = map.program.input_kinds()[0];
    let is_whole = |tensor: &FloatTensor<B>| tensor.shape() == stored_shape(&map.shape, kind);
    *map.program == Program::copy(kind) && input.and_then(as_float).is_some_and(is_whole)
}

/// The gradient of a whole input, from that of the elements that its window shows.
pub(super) fn placed<B: ComplexOps>(
    values: FloatTensor<B>,
    target: &GradientTarget,
) -> FloatTensor<B> {
    let (Some(window), kind) = (target.window.clone(), target.kind) else { return values };
    let (Some(frames), window) = window.clone().unframed() else {
        return among_zeros::<B>(values, AssignSpec { window, kind }, &target.shape);
    };
    // With the axes behind it, and the parts, a frame is a run of numbers.
    let (shape, Frames { of, axis, hop, size }) = (frames.shape(), frames);
    let (rows, each) = (count(&shape[..axis]), kind.parts() * count(&shape[axis + 2..]));
    let all = among_zeros::<B>(values, AssignSpec { window, kind }, &shape);
    let runs = reshaped::<B>(all, &[rows, shape[axis], size * each]);
    let adjoint = OverlapAddSpec { hop: (hop * each).max(1), len: of.shape()[axis] * each };
    let sums = reshaped::<B>(apply::<B>(adjoint, [runs]), &stored_shape(of.shape(), kind));
    placed::<B>(sums, &GradientTarget { window: Some(of), ..target.clone() })
}

/// Elements of this `shape`, of which a window without frames shows these `values`.
fn among_zeros<B: ComplexOps>(
    values: FloatTensor<B>,
    place: AssignSpec,
    shape: &[usize],
) -> FloatTensor<B> {
    let (window, kind) = (&place.window, place.kind);
    let is_covered = count(window.shape()) == count(shape) && count(shape) > 0;
    let rest = match window.as_block() {
        Some((_, axes)) if is_covered && axes.is_sorted() => return values,
        Some((_, axes)) if is_covered => {
            return shown::<B>(
                values,
                Window::whole(window.shape()).permuted(&inverse(&axes)),
                kind,
            );
        }
        _ if is_covered => {
            B::float_empty(stored_shape(shape, kind), &values.device(), values.dtype().into())
        }
        _ => zeros::<B>(shape.to_vec(), kind, &values),
    };
    apply::<B>(place, [rest, values])
}

fn count(shape: &[usize]) -> usize {
    shape.iter().product()
}
