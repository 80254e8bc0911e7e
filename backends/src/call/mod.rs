//! A primitive and its arguments, apart from the tensors.

#[cfg(feature = "remote")]
pub(crate) mod check;
pub(crate) mod map;
pub(crate) mod matmul;

use argand_ops::expr::Kind;
use argand_ops::kernels::index::Sample;
use burn_core::backend::BackendTensor::{self, Bool, Float, Int};
use burn_core::tensor::{DType, Shape};
use burn_ir::{BackendIr, CustomOpIr, HandleContainer, ScalarIr, TensorId, TensorIr};
use serde::{Deserialize, Serialize};

use crate::shape::gathered_shape;
use crate::{
    AssignSpec, AxisSpec, ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec,
    ScanSpec, ScatterSpec, SolveSpec, Tensors, stored_shape,
};

/// The stored shape and the element type of a tensor.
pub(crate) type Layout = (Shape, DType);

/// One of the methods of [`ComplexOps`]. Its tensors come in the method's order, but indices last.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(crate) enum Call {
    Map(MapSpec),
    Truncate(MapSpec, DType),
    Reduce(ReduceSpec),
    Scan(ScanSpec),
    Fft(FftSpec),
    Product(ProductSpec),
    Solve(SolveSpec),
    Frames { hop: usize, size: usize },
    OverlapAdd { hop: usize, len: usize },
    Reshape(Vec<usize>),
    Cat(AxisSpec),
    Assign(AssignSpec),
    Gather(GatherSpec),
    Scatter(ScatterSpec),
    History { spec: ScatterSpec, reverse: bool },
    Survey { bound: usize, sample: Option<Sample> },
    Sort { bound: usize },
}

impl Call {
    /// The name of the custom operation. A server of another version has no handler for it.
    pub(crate) const ID: &str = concat!("burn-argand ", env!("CARGO_PKG_VERSION"));

    /// The layouts of its results.
    pub(crate) fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (first, dtype) = (&inputs[0].0, inputs[0].1);
        vec![match self {
            Self::Map(map) => return map.output_shapes().map(|shape| (shape, map.dtype)).collect(),
            Self::Truncate(map, dtype) => (map.shape.clone().into(), *dtype),
            Self::Reduce(spec) => {
                let layout = |(kind, dtype)| (stored_shape(&spec.output_shape(), kind), dtype);
                return spec.outputs().into_iter().map(layout).collect();
            }
            Self::Scan(spec) => (stored_shape(&spec.map.shape, Kind::Complex), spec.map.dtype),
            Self::Fft(spec) => {
                (stored_shape(&spec.output_shape(), spec.output_kind()), spec.map.dtype)
            }
            Self::Product(spec) => (stored_shape(&spec.output_shape(), spec.result.kind), dtype),
            Self::Solve(spec) => (stored_shape(&spec.output_shape(), Kind::Complex), dtype),
            Self::OverlapAdd { len, .. } => ([first[0], *len].into(), dtype),
            Self::Frames { hop, size } => {
                let count = first[1].checked_sub(*size).map_or(0, |rest| rest / hop + 1);
                ([first[0], count, *size].into(), dtype)
            }
            Self::Reshape(shape) => (shape.clone().into(), dtype),
            Self::Cat(along) => (along.joined(inputs.iter().map(|input| input.0.clone())), dtype),
            Self::Assign(_) | Self::Scatter(_) => inputs[0].clone(),
            Self::Gather(spec) => {
                (stored_shape(&gathered_shape(first, &inputs[1].0, spec.dim), Kind::Complex), dtype)
            }
            Self::History { .. } => inputs[1].clone(),
            Self::Survey { sample, .. } => ([1 + usize::from(sample.is_some())].into(), DType::I32),
            Self::Sort { .. } => ([2 * first[0]].into(), DType::U32),
        }]
    }

    /// The call as one of Burn's operations, whose results have the ids that `new_id` makes.
    pub(crate) fn to_ir(
        &self,
        inputs: &[TensorIr],
        scalars: Vec<ScalarIr>,
        new_id: impl Fn() -> TensorId,
    ) -> CustomOpIr {
        let layouts: Vec<_> = inputs.iter().map(|ir| (ir.shape.clone(), ir.dtype)).collect();
        let uninit = |(shape, dtype)| TensorIr::uninit(new_id(), shape, dtype);
        let outputs: Vec<_> = self.outputs(&layouts).into_iter().map(uninit).collect();
        CustomOpIr::with_scalars(Self::ID, inputs, &outputs, scalars)
    }

    /// Takes the tensors that `ir` reads.
    pub(crate) fn inputs<B: BackendIr>(
        handles: &mut HandleContainer<B::Handle>,
        ir: &CustomOpIr,
    ) -> Vec<BackendTensor<B>> {
        let take = |input: &TensorIr| match input.dtype {
            dtype if dtype.is_float() => Float(handles.get_float_tensor::<B>(input)),
            dtype if dtype.is_bool() => Bool(handles.get_bool_tensor::<B>(input)),
            _ => Int(handles.get_int_tensor::<B>(input)),
        };
        ir.inputs.iter().map(take).collect()
    }

    /// Runs it on `B`, and keeps the results under the ids of `outputs`.
    pub(crate) fn execute<B: BackendIr + ComplexOps>(
        self,
        inputs: Vec<BackendTensor<B>>,
        handles: &mut HandleContainer<B::Handle>,
        outputs: &[TensorIr],
    ) {
        for (TensorIr { id, .. }, result) in outputs.iter().zip(self.run(inputs)) {
            match result {
                Bool(tensor) => handles.register_bool_tensor::<B>(id, tensor),
                Int(tensor) => handles.register_int_tensor::<B>(id, tensor),
                other => handles.register_float_tensor::<B>(id, other.float()),
            }
        }
    }

    fn run<B: ComplexOps>(self, mut inputs: Vec<BackendTensor<B>>) -> Vec<BackendTensor<B>> {
        let mut next = || inputs.remove(0);
        vec![match self {
            Self::Map(spec) => return B::complex_map(Tensors(inputs), spec).0,
            Self::Truncate(spec, dtype) => {
                return B::complex_truncate(Tensors(inputs), spec, dtype).0;
            }
            Self::Reduce(spec) => return B::complex_reduce(Tensors(inputs), spec).0,
            Self::Scan(spec) => Float(B::complex_scan(Tensors(inputs), spec)),
            Self::Fft(spec) => Float(B::complex_fft(Tensors(inputs), spec)),
            Self::Product(spec) => Float(B::complex_product(next().float(), next().float(), spec)),
            Self::Solve(spec) => Float(B::complex_solve(next().float(), next().float(), spec)),
            Self::OverlapAdd { hop, len } => Float(B::overlap_add(next().float(), hop, len)),
            Self::Frames { hop, size } => Float(B::frames(next().float(), hop, size)),
            Self::Reshape(shape) => match next() {
                Int(tensor) => Int(B::reshape_ints(tensor, shape)),
                other => Float(B::reshape_floats(other.float(), shape)),
            },
            Self::Cat(along) => Float(B::complex_cat(Tensors(inputs), along)),
            Self::Assign(spec) => Float(B::complex_assign(next().float(), next().float(), spec)),
            Self::Gather(spec) => Float(B::complex_gather(next().float(), Tensors(inputs), spec)),
            Self::Scatter(spec) => {
                let (tensor, values) = (next().float(), next().float());
                Float(B::complex_scatter(tensor, Tensors(inputs), values, spec))
            }
            Self::History { spec, reverse } => {
                let (tensor, values) = (next().float(), next().float());
                Float(B::complex_scatter_history(tensor, next().int(), values, spec, reverse))
            }
            Self::Survey { bound, sample } => Int(B::survey_indices(next().int(), bound, sample)),
            Self::Sort { bound } => Int(B::sort_indices(next().int(), bound)),
        }]
    }
}
