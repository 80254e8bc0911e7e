//! The gradients of assignments, reshapes, rolls, joins and splits.

use burn_core::backend::TensorMetadata;

use super::vjp::{Differentiate, Vjp};
use crate::call::{AssignSpec, CatSpec};
use crate::extension::{apply, reshaped, shown, zeros};
use crate::{ComplexOps, ReshapeSpec, RollSpec, SplitSpec, Tensors, element_shape};

impl Differentiate for AssignSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let tracked = tracked.to_vec();
        Vjp::single(inputs.run(self.clone()), move |gradient| {
            let of_values = tracked
                .contains(&1)
                .then(|| shown::<B>(gradient.clone(), self.window.clone(), self.kind));
            let of_tensor = tracked.contains(&0).then(|| {
                let zeros = zeros::<B>(self.window.shape().to_vec(), self.kind, &gradient);
                apply::<B>(self, [gradient, zeros])
            });
            of_tensor.into_iter().chain(of_values).collect()
        })
    }
}

impl Differentiate for ReshapeSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let shape = inputs.0[0].shape();
        Vjp::single(inputs.run(self), move |gradient| vec![reshaped::<B>(gradient, &shape)])
    }
}

impl Differentiate for RollSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let inverse = self.clone().inverse(&element_shape(&inputs.0[0].shape(), self.kind));
        Vjp::single(inputs.run(self), |gradient| vec![apply::<B>(inverse, [gradient])])
    }
}

impl Differentiate for CatSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        assert!(tracked.iter().all(|&at| self.windows[at].is_none()), "a tracked piece is whole");
        let ((_, places), kind, tracked) = (self.places(&inputs.0), self.kind, tracked.to_vec());
        Vjp::single(inputs.run(self), move |gradient| {
            let piece = |at: usize| shown::<B>(gradient.clone(), places[at].clone(), kind);
            tracked.into_iter().map(piece).collect()
        })
    }
}

/// The pieces' gradients are joined once. Each on its own would be as large as the whole.
impl Differentiate for SplitSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let (axis, kind, pieces) = (self.axis, self.kind, inputs.run(self));
        let shapes: Vec<_> =
            pieces.0.iter().map(|piece| element_shape(&piece.shape(), kind)).collect();
        Vjp::joint(pieces, move |gradients| {
            let beside = gradients.iter().flatten().next().expect("a piece led here").clone();
            let join = CatSpec::new(axis, kind, shapes.len());
            let pieces = gradients.into_iter().zip(shapes).map(|(gradient, shape)| {
                gradient.unwrap_or_else(|| zeros::<B>(shape, kind, &beside))
            });
            vec![apply::<B>(join, pieces)]
        })
    }
}
