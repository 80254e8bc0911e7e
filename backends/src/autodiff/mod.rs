//! The primitives under Burn's autodiff. Their gradients are built from the same primitives.

mod assign;
mod fft;
mod fold;
mod index;
mod map;
mod precision;
mod product;
mod pullback;

use argand_ops::Window;
use argand_ops::kernels::Sample;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::AutodiffBackend;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::BoolDType;

use self::fft::Framing;
use self::map::inner;
use crate::{
    ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec, ScanSpec, ScatterSpec,
    SolveSpec, Tensors,
};

impl<B: ComplexOps, C: CheckpointStrategy> ComplexOps for Autodiff<B, C> {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        map::map::<B, C>(inputs, spec)
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        B::complex_test(inner(inputs), spec, dtype)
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
        product::product::<B, C>([left, right], spec)
    }

    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self> {
        product::solve::<B, C>([matrices, given], spec)
    }

    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
        Framing::Frames { hop, size }.record::<B, C>(signal)
    }

    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
        Framing::OverlapAdd { hop, len }.record::<B, C>(frames)
    }

    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        window: Window,
    ) -> FloatTensor<Self> {
        assign::assign::<B, C>(tensor, values, window)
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
