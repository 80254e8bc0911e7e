//! The primitives on Flex: the kernels' scalar maths inside host loops.

mod fft;
mod fold;
mod index;
mod linalg;
mod map;
mod matmul;
mod memory;
mod source;
mod storage;

pub(crate) use memory::max_bytes;

use argand_ops::kernels::index::Sample;
use burn_core::backend::TensorMetadata;
use burn_core::backend::ops::{FloatTensorOps, IntTensorOps};
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::storage::Part;
use crate::extension::fill::{reduce_nothing, transform_nothing, zeros};
use crate::extension::views::{self, Alias};
use crate::{
    AssignSpec, AxisSpec, ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec,
    ScanSpec, ScatterSpec, SolveSpec, Tensors,
};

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
use with_part;

impl ComplexOps for Flex {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        let (mut inputs, dtype) = (inputs.into_any_kind(), spec.dtype);
        if let Some(alias) = Alias::of(&spec, &inputs[0]) {
            return Tensors::floats([alias.apply::<Self>(inputs.remove(0))]);
        }
        Tensors::floats(with_part!(dtype, |P| map::map(inputs, &spec, dtype, P::store)))
    }

    fn complex_truncate(inputs: Tensors<Self>, spec: MapSpec, dtype: DType) -> Tensors<Self> {
        if !dtype.is_bool() {
            let reals = Self::complex_map(inputs, spec.widened()).into_single();
            return Tensors::of_any_kind([Self::float_into_int(reals, dtype.into())]);
        }
        let inputs = inputs.into_any_kind();
        Tensors::of_any_kind(match spec.dtype {
            DType::F64 => map::map(inputs, &spec, dtype, |x: f64| u8::from(x != 0.0)),
            _ => map::map(inputs, &spec, dtype, |x: f32| u8::from(x != 0.0)),
        })
    }

    fn complex_reduce(inputs: Tensors<Self>, spec: ReduceSpec) -> Tensors<Self> {
        if spec.map.shape.contains(&0) {
            return reduce_nothing(&inputs, &spec);
        }
        let inputs = inputs.into_any_kind();
        Tensors::of_any_kind(with_part!(spec.map.dtype, |P| fold::reduce::<P>(inputs, &spec)))
    }

    fn complex_scan(inputs: Tensors<Self>, spec: ScanSpec) -> FloatTensor<Self> {
        with_part!(spec.map.dtype, |P| fold::scan::<P>(inputs.into_any_kind(), &spec))
    }

    fn complex_fft(inputs: Tensors<Self>, spec: FftSpec) -> FloatTensor<Self> {
        transform_nothing(&inputs, &spec).unwrap_or_else(|| {
            with_part!(spec.map.dtype, |P| fft::fft::<P>(inputs.into_any_kind(), &spec))
        })
    }

    fn complex_product(
        left: FloatTensor<Self>,
        right: FloatTensor<Self>,
        spec: ProductSpec,
    ) -> FloatTensor<Self> {
        if spec.lens.contains(&0) {
            return zeros::<Self>(spec.output_shape(), spec.result.kind, &left);
        }
        with_part!(left.dtype(), |P| matmul::product::<P>([left, right], &spec))
    }

    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self> {
        with_part!(given.dtype(), |P| linalg::solve::<P>(matrices, given, &spec))
    }

    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
        Self::float_unfold(signal, 1, size, hop)
    }

    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
        with_part!(frames.dtype(), |P| fft::overlap_add::overlap_add::<P>(frames, hop, len))
    }

    fn reshape_floats(tensor: FloatTensor<Self>, shape: Vec<usize>) -> FloatTensor<Self> {
        Self::float_reshape(tensor, shape.into())
    }

    fn reshape_ints(tensor: IntTensor<Self>, shape: Vec<usize>) -> IntTensor<Self> {
        Self::int_reshape(tensor, shape.into())
    }

    fn complex_cat(pieces: Tensors<Self>, along: AxisSpec) -> FloatTensor<Self> {
        let pieces = pieces.into_floats();
        let (shape, dtype) =
            (along.joined(pieces.iter().map(FlexTensor::shape)), pieces[0].dtype());
        let count = shape.num_elements();
        let whole = with_part!(dtype, |P| storage::tensor(memory::zeros::<P>(count), shape, dtype));
        views::joined::<Self>(whole, pieces, along)
    }

    fn complex_split(
        tensor: FloatTensor<Self>,
        sizes: Vec<usize>,
        along: AxisSpec,
    ) -> Tensors<Self> {
        views::split::<Self>(tensor, &sizes, along)
    }

    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        spec: AssignSpec,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::assign::<P>(tensor, values, &spec))
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        spec: GatherSpec,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::gather::<P>(tensor, indices.first_int(), spec.dim))
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        with_part!(tensor.dtype(), |P| index::scatter::<P>(
            tensor,
            indices.first_int(),
            values,
            spec
        ))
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

    fn survey_indices(
        indices: IntTensor<Self>,
        bound: usize,
        _: Option<Sample>,
    ) -> IntTensor<Self> {
        index::any_bad_index(indices, bound)
    }

    fn sort_indices(_: IntTensor<Self>, _: usize) -> IntTensor<Self> {
        unreachable!("Flex applies updates in order, and its table has no row that sorts")
    }
}
