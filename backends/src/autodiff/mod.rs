//! The primitives under Burn's autodiff. Their gradients are built from the same primitives.

mod fft;
mod fold;
mod index;
mod map;
mod matmul;
mod precision;
mod pullback;
mod shape;

use argand_ops::kernels::index::Sample;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_core::backend::{AutodiffBackend, BackendTensor};
use burn_core::tensor::DType;

use self::fft::Framing;
use self::map::inner;
use crate::{
    AssignSpec, AxisSpec, ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec,
    ScanSpec, ScatterSpec, SolveSpec, Tensors,
};

impl<B: ComplexOps, C: CheckpointStrategy> ComplexOps for Autodiff<B, C> {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        map::map::<B, C>(inputs, spec)
    }

    fn complex_truncate(inputs: Tensors<Self>, spec: MapSpec, dtype: DType) -> Tensors<Self> {
        let whole = |output| match output {
            BackendTensor::Bool(tensor) => BackendTensor::Bool(tensor),
            other => BackendTensor::Int(other.int()),
        };
        Tensors(B::complex_truncate(inner(inputs), spec, dtype).0.into_iter().map(whole).collect())
    }

    fn complex_reduce(inputs: Tensors<Self>, spec: ReduceSpec) -> Tensors<Self> {
        fold::reduce::<B, C>(inputs, spec)
    }

    fn complex_scan(inputs: Tensors<Self>, spec: ScanSpec) -> FloatTensor<Self> {
        fold::scan::<B, C>(inputs, spec)
    }

    fn complex_fft(inputs: Tensors<Self>, spec: FftSpec) -> FloatTensor<Self> {
        fft::fft::<B, C>(inputs, spec)
    }

    fn complex_product(
        left: FloatTensor<Self>,
        right: FloatTensor<Self>,
        spec: ProductSpec,
    ) -> FloatTensor<Self> {
        matmul::product::<B, C>([left, right], spec)
    }

    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self> {
        matmul::solve::<B, C>([matrices, given], spec)
    }

    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
        Framing::Frames { hop, size }.record::<B, C>(signal)
    }

    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
        Framing::OverlapAdd { hop, len }.record::<B, C>(frames)
    }

    fn reshape_floats(tensor: FloatTensor<Self>, shape: Vec<usize>) -> FloatTensor<Self> {
        shape::reshape::<B, C>(tensor, shape)
    }

    fn reshape_ints(tensor: IntTensor<Self>, shape: Vec<usize>) -> IntTensor<Self> {
        B::reshape_ints(tensor, shape)
    }

    fn complex_cat(pieces: Tensors<Self>, along: AxisSpec) -> FloatTensor<Self> {
        shape::cat::<B, C>(pieces, along)
    }

    fn complex_split(
        tensor: FloatTensor<Self>,
        sizes: Vec<usize>,
        along: AxisSpec,
    ) -> Tensors<Self> {
        shape::split::<B, C>(tensor, sizes, along)
    }

    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        spec: AssignSpec,
    ) -> FloatTensor<Self> {
        shape::assign::<B, C>(tensor, values, spec)
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        spec: GatherSpec,
    ) -> FloatTensor<Self> {
        index::gather::<B, C>(tensor, inner(indices), spec)
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        index::scatter::<B, C>(tensor, inner(indices), values, spec)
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

    fn survey_indices(
        indices: IntTensor<Self>,
        bound: usize,
        sample: Option<Sample>,
    ) -> IntTensor<Self> {
        B::survey_indices(indices, bound, sample)
    }

    fn sort_indices(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        B::sort_indices(indices, bound)
    }
}
