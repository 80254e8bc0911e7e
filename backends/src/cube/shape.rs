//! Reshapes, joins, rolls and assignments.

use argand_ops::expr::Kind;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;
use burn_std::tensor::{ReshapeAction, reshape_action};

use super::map::{copy, owned};
use super::tensor::{Context, shown, view};
use crate::extension::{Execute, first};
use crate::{AssignSpec, CatSpec, ReshapeSpec, RollSpec, element_shape};

impl Execute<CubeBackend> for ReshapeSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let ([mut tensor], shape) = (first(inputs), self.0.into());
        let action = reshape_action(tensor.meta.shape(), tensor.meta.strides(), &shape);
        // As for a slice, Burn's own copy is slow on the CPU runtime.
        if tensor.dtype.is_float() && matches!(action, ReshapeAction::Recompute) {
            tensor = copy(tensor, Kind::Real);
        }
        vec![burn_cubecl::ops::reshape(tensor, shape)]
    }
}

impl Execute<CubeBackend> for CatSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        vec![cat(&inputs, &self)]
    }
}

pub(super) fn cat(inputs: &[CubeTensor], spec: &CatSpec) -> CubeTensor {
    let (context, (shape, places)) = (Context::of(&inputs[0]), spec.places(inputs));
    let whole = context.empty(&shape, spec.kind, inputs[0].dtype);
    for ((input, window), place) in inputs.iter().zip(&spec.windows).zip(&places) {
        if !place.shape().contains(&0) {
            let piece = shown(input, spec.kind, window.as_ref());
            context.copy(piece, shown(&whole, spec.kind, Some(place)), whole.dtype);
        }
    }
    whole
}

impl Execute<CubeBackend> for RollSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let ([tensor], kind) = (first(inputs), self.kind);
        let (context, shape) = (Context::of(&tensor), element_shape(tensor.meta.shape(), kind));
        let rolled = context.empty(&shape, kind, tensor.dtype);
        let (source, target) = (view(&tensor, kind), view(&rolled, kind));
        for [from, to] in self.blocks(&shape) {
            context.copy(source.through(&from), target.through(&to), tensor.dtype);
        }
        vec![rolled]
    }
}

impl Execute<CubeBackend> for AssignSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let ([tensor, values], Self { window, kind }) = (first(inputs), self);
        let out = owned(tensor, kind);
        Context::of(&out).copy(view(&values, kind), view(&out, kind).through(&window), out.dtype);
        vec![out]
    }
}
