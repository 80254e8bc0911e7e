//! The primitives on Flex: the kernels' scalar maths inside host loops.

mod index;
mod map;
mod storage;

use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::{BoolDType, DType};
use burn_flex::Flex;

use self::storage::Part;
use crate::{ComplexOps, MapSpec, ScatterSpec, Tensors};

/// Evaluates `$body` with `$part` as the type of parts of `$dtype`.
macro_rules! with_part {
    ($dtype:expr, |$part:ident| $body:expr) => {
        with_part!($dtype, $part, $body, F16: half::f16, BF16: half::bf16, F32: f32, F64: f64)
    };
    ($dtype:expr, $part:ident, $body:expr, $($variant:ident: $type:ty),*) => {
        match $dtype {
            $(DType::$variant => {
                type $part = $type;
                $body
            })*
            other => unreachable!("the dispatch table has no row for {other:?}"),
        }
    };
}

impl ComplexOps for Flex {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        let dtype = inputs.precision();
        let inputs = inputs.into_any_kind();
        Tensors::floats(with_part!(dtype, |P| map::map::<P, P>(inputs, &spec, dtype, P::store)))
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        let parts = inputs.precision();
        let inputs = inputs.into_any_kind();
        let dtype = DType::Bool(dtype);
        with_part!(parts, |P| map::map::<P, u8>(inputs, &spec, dtype, |x| u8::from(x != 0.0)))
            .remove(0)
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        dim: usize,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::gather::<P>(tensor, indices, dim))
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::scatter::<P>(tensor, indices, values, spec))
    }

    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::history::<P>(tensor, indices, values, spec, reverse))
    }

    fn any_bad_index(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        index::any_bad_index(indices, bound)
    }
}
