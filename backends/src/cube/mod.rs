//! The primitives on every CubeCL runtime.

mod fft;
mod fold;
mod index;
mod map;
mod product;
mod scatter;
mod tensor;

use argand_ops::Window;
use argand_ops::kernels::Sample;
use burn_core::backend::ops::FloatTensorOps;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::{BoolDType, DType};
use burn_cubecl::CubeBackend;

use crate::{
    ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec, ScanSpec, ScatterSpec,
    SolveSpec, Tensors,
};

/// Calls a kernel that is generic over the type that parts of `$dtype` are computed in.
macro_rules! computed_in {
    ($dtype:expr, $kernel:ident($($argument:expr),* $(,)?)) => {
        match $dtype {
            burn_core::tensor::DType::F64 => argand_ops::kernels::$kernel::<f64>($($argument),*),
            _ => argand_ops::kernels::$kernel::<f32>($($argument),*),
        }
    };
}
use computed_in;

impl ComplexOps for CubeBackend {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        Tensors::floats(map::map(inputs, &spec, spec.dtype))
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        map::map(inputs, &spec, DType::Bool(dtype)).remove(0)
    }

    fn complex_reduce(inputs: Tensors<Self>, spec: ReduceSpec) -> Tensors<Self> {
        fold::reduce(inputs, &spec)
    }

    fn complex_scan(inputs: Tensors<Self>, spec: ScanSpec) -> FloatTensor<Self> {
        fold::scan(inputs, &spec)
    }

    fn complex_fft(inputs: Tensors<Self>, spec: FftSpec) -> FloatTensor<Self> {
        fft::fft(inputs, &spec)
    }

    fn complex_product(
        left: FloatTensor<Self>,
        right: FloatTensor<Self>,
        spec: ProductSpec,
    ) -> FloatTensor<Self> {
        product::product(left, right, &spec)
    }

    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self> {
        product::solve(matrices, given, &spec)
    }

    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
        Self::float_unfold(signal, 1, size, hop)
    }

    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
        fft::overlap_add(frames, hop, len)
    }

    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        window: Window,
    ) -> FloatTensor<Self> {
        map::assign(tensor, values, &window)
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        spec: GatherSpec,
    ) -> FloatTensor<Self> {
        index::gather(tensor, indices.first_int(), spec.dim)
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        scatter::scatter(tensor, indices.into_any_kind(), values, spec)
    }

    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self> {
        index::history(tensor, indices, values, spec, reverse)
    }

    fn survey_indices(
        indices: IntTensor<Self>,
        bound: usize,
        sample: Option<Sample>,
    ) -> IntTensor<Self> {
        index::survey(indices, bound, sample)
    }

    fn sort_indices(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        index::sort(indices, bound)
    }
}
