//! Reshapes, joins and assignments.

use argand_ops::expr::Kind;
use burn_core::backend::TensorMetadata;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::map::{burn_keeps_bits, copy, owned};
use super::tensor::{Context, view};
use crate::extension::{Execute, first, joined};
use crate::{AssignSpec, CatSpec, ReshapeSpec};

impl Execute<CubeBackend> for ReshapeSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [mut tensor] = first(inputs);
        if !burn_keeps_bits(tensor.dtype) && !tensor.is_contiguous() {
            tensor = copy(tensor, Kind::Real);
        }
        vec![burn_cubecl::ops::reshape(tensor, self.0.into())]
    }
}

impl Execute<CubeBackend> for CatSpec {
    fn execute(self, pieces: Vec<CubeTensor>) -> Vec<CubeTensor> {
        vec![cat(pieces, self)]
    }
}

pub(super) fn cat(pieces: Vec<CubeTensor>, along: CatSpec) -> CubeTensor {
    let shape = along.joined(pieces.iter().map(CubeTensor::shape));
    let whole = Context::of(&pieces[0]).empty(&shape, Kind::Real, pieces[0].dtype);
    joined::<CubeBackend>(whole, pieces, along)
}

impl Execute<CubeBackend> for AssignSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let ([tensor, values], Self { window, kind }) = (first(inputs), self);
        let out = owned(tensor, kind);
        Context::of(&out).copy(view(&values, kind), view(&out, kind).through(&window), out.dtype);
        vec![out]
    }
}
