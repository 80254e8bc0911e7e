//! A primitive and its arguments, apart from the tensors.

use argand_ops::Window;
use argand_ops::expr::Kind;
use argand_ops::kernels::Sample;
use burn_core::backend::BackendTensor::{self, Bool, Float, Int};
use burn_core::tensor::{BoolDType, DType, Shape};
use burn_ir::{BackendIr, CustomOpIr, HandleContainer, ScalarIr, TensorId, TensorIr};
use serde::{Deserialize, Serialize};

use crate::shape::gathered_shape;
use crate::{
    ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec, ScanSpec, ScatterSpec,
    SolveSpec, Tensors, stored_shape,
};

/// The stored shape and the element type of a tensor.
pub(crate) type Layout = (Shape, DType);

/// One of the methods of [`ComplexOps`]. Its tensors come in the method's order, but indices last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Call {
    Map(MapSpec),
    Test(MapSpec, BoolDType),
    Reduce(ReduceSpec),
    Scan(ScanSpec),
    Fft(FftSpec),
    Product(ProductSpec),
    Solve(SolveSpec),
    OverlapAdd { hop: usize, len: usize },
    Assign(Window),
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
            Self::Test(map, dtype) => (map.shape.clone().into(), DType::Bool(*dtype)),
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
            Self::Test(spec, dtype) => Bool(B::complex_test(Tensors(inputs), spec, dtype)),
            Self::Reduce(spec) => return B::complex_reduce(Tensors(inputs), spec).0,
            Self::Scan(spec) => Float(B::complex_scan(Tensors(inputs), spec)),
            Self::Fft(spec) => Float(B::complex_fft(Tensors(inputs), spec)),
            Self::Product(spec) => Float(B::complex_product(next().float(), next().float(), spec)),
            Self::Solve(spec) => Float(B::complex_solve(next().float(), next().float(), spec)),
            Self::OverlapAdd { hop, len } => Float(B::overlap_add(next().float(), hop, len)),
            Self::Assign(window) => {
                Float(B::complex_assign(next().float(), next().float(), window))
            }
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
