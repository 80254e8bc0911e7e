//! The gradients of Fourier transforms and of frames. Each op is linear, so they are its adjoint.

use argand_ops::Window;
use argand_ops::expr::Program;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};

use super::map::{Rule, Step, inner};
use super::pullback::{Pullback, Target, placed};
use crate::{ComplexOps, FftSpec, MapSpec, Tensors, element_shape};

pub(super) fn fft<B: ComplexOps, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
    spec: FftSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let step = Step::of(&inputs);
    let inputs = inner(inputs);
    let rule = step.tracked().map(|tracked| {
        let (map, kind) = (&spec.map, spec.input_kind());
        let is_copy = *map.program == Program::copy(kind) && map.windows[0].is_none();
        let seed = |p: &mut Program, elements: &[_]| vec![(elements[0], p.input(kind))];
        let pullback = (!is_copy).then(|| Pullback::new(&inputs, tracked, map, seed));
        Transformed { pullback, spec: spec.clone() }
    });
    step.record::<B, C, _>(B::complex_fft(inputs, spec), rule)
}

#[derive(Clone, Debug)]
struct Transformed<B: Backend> {
    /// `None` if the elements are those of the one input.
    pullback: Option<Pullback<B>>,
    spec: FftSpec,
}

impl<B: ComplexOps> Rule<B> for Transformed<B> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let Self { pullback, spec } = self;
        let steps = spec.steps().map(|(transform, shape)| transform.adjoint(shape[transform.axis]));
        let mut transforms: Vec<_> = steps.collect();
        transforms.reverse();
        let map =
            MapSpec::new(Program::copy(spec.output_kind()), spec.output_shape(), spec.map.dtype);
        let map = if pullback.is_some() { map.widened() } else { map };
        let found = B::complex_fft(Tensors::floats([gradient]), FftSpec { map, transforms });

        // Elements that were cut off have no gradient.
        let (shape, kind) = (spec.map.shape.clone(), spec.input_kind());
        let kept = element_shape(&found.shape(), kind).into_iter().enumerate();
        let window =
            kept.fold(Window::whole(&shape), |all, (axis, len)| all.sliced(axis, 0..len, 1));
        let found = placed::<B>(found, &Target { shape, kind, window: Some(window) });
        match pullback {
            Some(pullback) => pullback.run(vec![found]),
            None => vec![found],
        }
    }
}

/// Each is the adjoint of the other. The gradient of Burn's `unfold` takes launches for every frame.
#[derive(Clone, Copy, Debug)]
pub(super) enum Framing {
    Frames { hop: usize, size: usize },
    OverlapAdd { hop: usize, len: usize },
}

impl Framing {
    fn apply<B: ComplexOps>(self, tensor: FloatTensor<B>) -> FloatTensor<B> {
        match self {
            Self::Frames { hop, size } => B::frames(tensor, hop, size),
            Self::OverlapAdd { hop, len } => B::overlap_add(tensor, hop, len),
        }
    }

    pub(super) fn record<B: ComplexOps, C: CheckpointStrategy>(
        self,
        tensor: FloatTensor<Autodiff<B, C>>,
    ) -> FloatTensor<Autodiff<B, C>> {
        let adjoint = match (self, tensor.shape()) {
            (Self::Frames { hop, .. }, shape) => Self::OverlapAdd { hop, len: shape[1] },
            (Self::OverlapAdd { hop, .. }, shape) => Self::Frames { hop, size: shape[2] },
        };
        let inputs = Tensors::<Autodiff<B, C>>::floats([tensor]);
        let step = Step::of(&inputs);
        step.record::<B, C, _>(self.apply::<B>(inner(inputs).into_single()), Some(adjoint))
    }
}

impl<B: ComplexOps> Rule<B> for Framing {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        vec![self.apply::<B>(gradient)]
    }
}
