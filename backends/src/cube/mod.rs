//! The primitives on every CubeCL runtime.

mod index;
mod map;
mod tensor;

use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::{BoolDType, DType};
use burn_cubecl::CubeBackend;

use crate::{ComplexOps, MapSpec, ScatterSpec, Tensors};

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
        let dtype = inputs.precision();
        Tensors::floats(map::map(inputs, &spec, dtype))
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        map::map(inputs, &spec, DType::Bool(dtype)).remove(0)
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        dim: usize,
    ) -> FloatTensor<Self> {
        index::gather(tensor, indices, dim)
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        index::scatter(tensor, indices, values, spec)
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

    fn any_bad_index(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        index::any_bad_index(indices, bound)
    }
}
