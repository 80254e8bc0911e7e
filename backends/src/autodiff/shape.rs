//! The gradients of assignments, reshapes, joins and splits.

use std::sync::{Arc, Mutex, PoisonError};

use argand_ops::Window;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::base::Checkpointer;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, Ops, OpsKind};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{AutodiffBackend, Backend, TensorMetadata};

use super::map::{Rule, Step, inner, register};
use crate::extension::fill::zeros;
use crate::extension::views::shown;
use crate::table::MAX_INPUTS;
use crate::{AssignSpec, AxisSpec, ComplexOps, Tensors, element_shape};

pub(super) fn assign<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    values: FloatTensor<Autodiff<B, C>>,
    spec: AssignSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let inputs = Tensors::<Autodiff<B, C>>::floats([tensor, values]);
    let step = Step::of(&inputs);
    let rule = step.tracked().map(|at| Assigned { spec: spec.clone(), tracked: at.to_vec() });
    let [tensor, values] = inner(inputs).into_floats().try_into().expect("two went in");
    step.record::<B, C, _>(B::complex_assign(tensor, values, spec), rule)
}

#[derive(Clone, Debug)]
struct Assigned {
    spec: AssignSpec,
    tracked: Vec<usize>,
}

impl<B: ComplexOps> Rule<B> for Assigned {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let Self { spec, tracked } = self;
        let of_values = tracked
            .contains(&1)
            .then(|| shown::<B>(gradient.clone(), spec.window.clone(), spec.kind));
        let of_tensor = tracked.contains(&0).then(|| {
            let zeros = zeros::<B>(spec.window.shape().to_vec(), spec.kind, &gradient);
            B::complex_assign(gradient, zeros, spec)
        });
        of_tensor.into_iter().chain(of_values).collect()
    }
}

pub(super) fn reshape<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    shape: Vec<usize>,
) -> FloatTensor<Autodiff<B, C>> {
    let rule = Reshaped(tensor.shape().to_vec());
    let inputs = Tensors::<Autodiff<B, C>>::floats([tensor]);
    let step = Step::of(&inputs);
    step.record::<B, C, _>(B::reshape_floats(inner(inputs).into_single(), shape), Some(rule))
}

/// The shape of the input.
#[derive(Clone, Debug)]
struct Reshaped(Vec<usize>);

impl<B: ComplexOps> Rule<B> for Reshaped {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        vec![B::reshape_floats(gradient, self.0)]
    }
}

/// A step has few parents, so the result is a chain of steps. Each hands the gradient on as it is, and
/// gives a few pieces their parts of it.
pub(super) fn cat<B: ComplexOps, C: CheckpointStrategy>(
    pieces: Tensors<Autodiff<B, C>>,
    along: AxisSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let whole = B::complex_cat(inner(pieces.clone()), along);
    let (shape, pieces) = (element_shape(&whole.shape(), along.kind), pieces.into_floats());
    let (sizes, mut result) = (along.sizes(&pieces), Autodiff::<B, C>::from_inner(whole.clone()));
    let placed = pieces.into_iter().zip(along.windows(shape.clone(), &sizes));
    let tracked: Vec<_> = placed.filter(|(piece, _)| piece.is_tracked()).collect();
    for group in tracked.chunks(MAX_INPUTS - 1) {
        let link = (result, Window::whole(&shape));
        let (parents, windows): (Vec<_>, Vec<_>) = group.iter().cloned().chain([link]).unzip();
        let step = Step::of(&Tensors::<Autodiff<B, C>>::floats(parents));
        result = step.record::<B, C, _>(whole.clone(), Some(Joined { windows, along }));
    }
    result
}

/// The place of each parent. Only the last may be untracked.
#[derive(Clone, Debug)]
struct Joined {
    windows: Vec<Window>,
    along: AxisSpec,
}

impl<B: ComplexOps> Rule<B> for Joined {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let part = |window| shown::<B>(gradient.clone(), window, self.along.kind);
        self.windows.into_iter().map(part).collect()
    }
}

/// A step has one output, and each piece on its own would need a gradient as large as the whole. So the
/// pieces' steps only collect their gradients, and their common parent joins them once.
pub(super) fn split<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    sizes: Vec<usize>,
    along: AxisSpec,
) -> Tensors<Autodiff<B, C>> {
    let (tensor, node) = tensor.into_parts();
    let pieces = B::complex_split(tensor.clone(), sizes, along).into_floats();
    let shapes = pieces.iter().map(|piece| element_shape(&piece.shape(), along.kind)).collect();
    let collected: Collected<B> = Arc::new(Mutex::new(vec![None; pieces.len()]));
    let parent: FloatTensor<Autodiff<B, C>> =
        match JoinPieces.prepare::<C>([node]).compute_bound().stateful() {
            OpsKind::Tracked(prep) => prep.finish((collected.clone(), shapes, along), tensor),
            OpsKind::UnTracked(prep) => prep.finish(tensor),
        };
    Tensors::floats(pieces.into_iter().enumerate().map(|(at, piece)| {
        match CollectPiece.prepare::<C>([parent.node()]).compute_bound().stateful() {
            OpsKind::Tracked(prep) => prep.finish((collected.clone(), at), piece),
            OpsKind::UnTracked(prep) => prep.finish(piece),
        }
    }))
}

/// The gradient of each piece that the loss depends on.
type Collected<B> = Arc<Mutex<Vec<Option<FloatTensor<B>>>>>;

#[derive(Debug)]
struct CollectPiece;

impl<B: Backend> Backward<B, 1> for CollectPiece {
    type State = (Collected<B>, usize);

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let ((collected, at), gradient) = (ops.state, grads.consume::<B>(&ops.node));
        collected.lock().unwrap_or_else(PoisonError::into_inner)[at] = Some(gradient);
    }
}

#[derive(Debug)]
struct JoinPieces;

impl<B: ComplexOps> Backward<B, 1> for JoinPieces {
    /// With the element shape of each piece.
    type State = (Collected<B>, Vec<Vec<usize>>, AxisSpec);

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let ((collected, shapes, along), [parent]) = (ops.state, ops.parents);
        let mut collected = collected.lock().unwrap_or_else(PoisonError::into_inner);
        let gradients: Vec<_> = collected.iter_mut().map(Option::take).collect();
        drop(collected);
        let beside = gradients.iter().flatten().next().expect("a piece led here").clone();
        let pieces = gradients.into_iter().zip(shapes).map(|(gradient, shape)| {
            gradient.unwrap_or_else(|| zeros::<B>(shape, along.kind, &beside))
        });
        let whole = B::complex_cat(Tensors::floats(pieces), along);
        register::<B>(grads, parent.expect("the input is tracked").id, whole);
    }
}
