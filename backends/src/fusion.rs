//! The primitives under Burn's fusion, as custom operations that run in their turn.
//!
//! This is always compiled, since any crate in an application can turn fusion on.

use core::fmt::{self, Debug, Formatter};

use argand_ops::Window;
use argand_ops::expr::Kind;
use burn_core::backend::BackendTensor;
use burn_core::backend::ops::FloatTensorOps;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::{BoolDType, DType, Shape};
use burn_fusion::custom::{
    CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr,
};
use burn_fusion::{ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor};

use crate::shape::gathered_shape;
use crate::{
    ComplexOps, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec, ScanSpec, ScatterSpec,
    SolveSpec, Tensors, stored_shape,
};

type Handles<R> = HandleContainer<<R as FusionRuntime>::FusionHandle>;
type Run<R> = dyn Fn(&mut Handles<R>, &CustomOpIr) + Send + Sync;

struct Deferred<R: FusionRuntime> {
    ir: CustomOpIr,
    run: Box<Run<R>>,
}

impl<R: FusionRuntime> Debug for Deferred<R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.ir.fmt(f)
    }
}

impl<R: FusionRuntime> Operation<R> for Deferred<R> {
    fn execute(&self, handles: &mut Handles<R>) -> Result<(), ExecutionError> {
        (self.run)(handles, &self.ir);
        Ok(())
    }
}

/// Queues `run`, whose results have these shapes and types.
fn defer<B: FusionBackend>(
    name: &'static str,
    inputs: Vec<FusionTensor<B::FusionRuntime>>,
    outputs: impl IntoIterator<Item = (Shape, DType)>,
    run: impl Fn(Vec<BackendTensor<B>>) -> Vec<BackendTensor<B>> + Send + Sync + 'static,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let client = inputs[0].client.clone();
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    let uninit = |(shape, dtype)| TensorIr::uninit(client.create_empty_handle(), shape, dtype);
    let outputs: Vec<_> = outputs.into_iter().map(uninit).collect();
    let ir = CustomOpIr::new(name, &inputs, &outputs);

    let run = move |handles: &mut Handles<B::FusionRuntime>, ir: &CustomOpIr| {
        let take = |input: &TensorIr| match input.dtype {
            dtype if dtype.is_float() => BackendTensor::Float(handles.get_float_tensor::<B>(input)),
            dtype if dtype.is_bool() => BackendTensor::Bool(handles.get_bool_tensor::<B>(input)),
            _ => BackendTensor::Int(handles.get_int_tensor::<B>(input)),
        };
        let results = run(ir.inputs.iter().map(take).collect());
        for (TensorIr { id, .. }, result) in ir.outputs.iter().zip(results) {
            match result {
                BackendTensor::Bool(tensor) => handles.register_bool_tensor::<B>(id, tensor),
                BackendTensor::Int(tensor) => handles.register_int_tensor::<B>(id, tensor),
                other => handles.register_float_tensor::<B>(id, other.float()),
            }
        }
    };
    let operation = Deferred::<B::FusionRuntime> { ir: ir.clone(), run: Box::new(run) };
    client.register(StreamId::current(), OperationIr::Custom(ir), operation)
}

/// [`defer`] with one result.
fn defer_one<B: FusionBackend>(
    name: &'static str,
    inputs: Vec<FusionTensor<B::FusionRuntime>>,
    output: (Shape, DType),
    run: impl Fn(Vec<BackendTensor<B>>) -> BackendTensor<B> + Send + Sync + 'static,
) -> FusionTensor<B::FusionRuntime> {
    defer::<B>(name, inputs, [output], move |inputs| vec![run(inputs)]).remove(0)
}

/// [`defer_one`] from two floats to a float of their type, which is stored in this `shape`.
fn defer_pair<B: FusionBackend>(
    name: &'static str,
    [first, second]: [FusionTensor<B::FusionRuntime>; 2],
    shape: Shape,
    run: impl Fn(FloatTensor<B>, FloatTensor<B>) -> FloatTensor<B> + Send + Sync + 'static,
) -> FusionTensor<B::FusionRuntime> {
    let output = (shape, first.dtype);
    defer_one::<B>(name, vec![second, first], output, move |mut inputs| {
        let [first, second] = [(); 2].map(|()| pop_float(&mut inputs));
        BackendTensor::Float(run(first, second))
    })
}

fn pop_float<B: FusionBackend>(inputs: &mut Vec<BackendTensor<B>>) -> FloatTensor<B> {
    inputs.pop().expect("it was queued").float()
}

impl<B: FusionBackend + ComplexOps> ComplexOps for Fusion<B> {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        let outputs: Vec<_> = spec.output_shapes().map(|shape| (shape, spec.dtype)).collect();
        Tensors::floats(defer::<B>("argand::map", inputs.into_any_kind(), outputs, move |inputs| {
            B::complex_map(Tensors(inputs), spec.clone()).0
        }))
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        let output = (spec.shape.clone().into(), DType::Bool(dtype));
        defer_one::<B>("argand::test", inputs.into_any_kind(), output, move |inputs| {
            BackendTensor::Bool(B::complex_test(Tensors(inputs), spec.clone(), dtype))
        })
    }

    fn complex_reduce(inputs: Tensors<Self>, spec: ReduceSpec) -> Tensors<Self> {
        let shape = spec.output_shape();
        let outputs = spec.outputs().into_iter();
        let outputs = outputs.map(|(kind, dtype)| (stored_shape(&shape, kind), dtype));
        let run = move |inputs| B::complex_reduce(Tensors(inputs), spec.clone()).0;
        Tensors::of_any_kind(defer::<B>("argand::reduce", inputs.into_any_kind(), outputs, run))
    }

    fn complex_scan(inputs: Tensors<Self>, spec: ScanSpec) -> FloatTensor<Self> {
        let output = (stored_shape(&spec.map.shape, Kind::Complex), spec.map.dtype);
        defer_one::<B>("argand::scan", inputs.into_any_kind(), output, move |inputs| {
            BackendTensor::Float(B::complex_scan(Tensors(inputs), spec.clone()))
        })
    }

    fn complex_fft(inputs: Tensors<Self>, spec: FftSpec) -> FloatTensor<Self> {
        let output = (stored_shape(&spec.output_shape(), spec.output_kind()), spec.map.dtype);
        defer_one::<B>("argand::fft", inputs.into_any_kind(), output, move |inputs| {
            BackendTensor::Float(B::complex_fft(Tensors(inputs), spec.clone()))
        })
    }

    fn complex_product(
        left: FloatTensor<Self>,
        right: FloatTensor<Self>,
        spec: ProductSpec,
    ) -> FloatTensor<Self> {
        let shape = stored_shape(&spec.output_shape(), spec.result.kind);
        defer_pair::<B>("argand::product", [left, right], shape, move |left, right| {
            B::complex_product(left, right, spec.clone())
        })
    }

    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self> {
        let shape = stored_shape(&spec.output_shape(), Kind::Complex);
        defer_pair::<B>("argand::solve", [matrices, given], shape, move |matrices, given| {
            B::complex_solve(matrices, given, spec.clone())
        })
    }

    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self> {
        Self::float_unfold(signal, 1, size, hop)
    }

    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self> {
        let output = ([frames.shape[0], len].into(), frames.dtype);
        defer_one::<B>("argand::overlap_add", vec![frames], output, move |mut inputs| {
            BackendTensor::Float(B::overlap_add(pop_float(&mut inputs), hop, len))
        })
    }

    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        window: Window,
    ) -> FloatTensor<Self> {
        let shape = tensor.shape.clone();
        defer_pair::<B>("argand::assign", [tensor, values], shape, move |tensor, values| {
            B::complex_assign(tensor, values, window.clone())
        })
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        spec: GatherSpec,
    ) -> FloatTensor<Self> {
        let mut inputs = indices.into_any_kind();
        let shape = gathered_shape(&tensor.shape, &inputs[0].shape, spec.dim);
        let output = (stored_shape(&shape, Kind::Complex), tensor.dtype);
        inputs.push(tensor);
        defer_one::<B>("argand::gather", inputs, output, move |mut inputs| {
            let tensor = pop_float(&mut inputs);
            BackendTensor::Float(B::complex_gather(tensor, Tensors(inputs), spec))
        })
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: Tensors<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        let output = (tensor.shape.clone(), tensor.dtype);
        let mut inputs = indices.into_any_kind();
        inputs.extend([values, tensor]);
        defer_one::<B>("argand::scatter", inputs, output, move |mut inputs| {
            let [tensor, values] = [(); 2].map(|()| pop_float(&mut inputs));
            BackendTensor::Float(B::complex_scatter(tensor, Tensors(inputs), values, spec))
        })
    }

    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self> {
        let output = (values.shape.clone(), tensor.dtype);
        let inputs = vec![indices, values, tensor];
        defer_one::<B>("argand::scatter_history", inputs, output, move |mut inputs| {
            let [tensor, values] = [(); 2].map(|()| pop_float(&mut inputs));
            let indices = inputs.remove(0).int();
            BackendTensor::Float(B::complex_scatter_history(tensor, indices, values, spec, reverse))
        })
    }

    fn survey_indices(
        indices: IntTensor<Self>,
        bound: usize,
        dim: Option<usize>,
    ) -> IntTensor<Self> {
        let output = ([1 + usize::from(dim.is_some())].into(), DType::I32);
        defer_one::<B>("argand::survey_indices", vec![indices], output, move |mut inputs| {
            BackendTensor::Int(B::survey_indices(inputs.remove(0).int(), bound, dim))
        })
    }

    fn sort_indices(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        let output = ([2 * indices.shape[0]].into(), DType::U32);
        defer_one::<B>("argand::sort_indices", vec![indices], output, move |mut inputs| {
            BackendTensor::Int(B::sort_indices(inputs.remove(0).int(), bound))
        })
    }
}
