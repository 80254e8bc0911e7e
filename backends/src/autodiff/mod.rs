//! The primitives under Burn's autodiff. Their gradients are built from the same primitives.

mod index;
mod map;
mod precision;
mod zeros;

use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::AutodiffBackend;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::BoolDType;

use crate::{ComplexOps, MapSpec, ScatterSpec, Tensors};

impl<B: ComplexOps, C: CheckpointStrategy> ComplexOps for Autodiff<B, C> {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        map::map::<B, C>(inputs, spec)
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        B::complex_test(
            Tensors(inputs.0.into_iter().map(map::inner::<B, C>).collect()),
            spec,
            dtype,
        )
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        dim: usize,
    ) -> FloatTensor<Self> {
        index::gather::<B, C>(tensor, indices, dim)
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        index::scatter::<B, C>(tensor, indices, values, spec)
    }

    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self> {
        let (tensor, values) = (Self::inner(tensor), Self::inner(values));
        Self::from_inner(B::complex_scatter_history(tensor, indices, values, spec, reverse))
    }

    fn any_bad_index(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        B::any_bad_index(indices, bound)
    }
}
