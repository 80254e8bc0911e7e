//! The primitives under Burn's fusion, as custom operations that run in their turn.
//!
//! This is always compiled, since any crate in an application can turn fusion on.

use core::fmt::{self, Debug, Formatter};

use argand_ops::expr::Kind;
use burn_core::backend::BackendTensor;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::tensor::{BoolDType, DType, Shape};
use burn_fusion::custom::{
    CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr,
};
use burn_fusion::{ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor};

use crate::shape::gathered_shape;
use crate::{ComplexOps, MapSpec, ScatterSpec, Tensors, stored_shape};

type Handles<R> = HandleContainer<<R as FusionRuntime>::FusionHandle>;
type Run<R> = dyn Fn(&mut Handles<R>, &[TensorIr], &[TensorIr]) + Send + Sync;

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
        (self.run)(handles, &self.ir.inputs, &self.ir.outputs);
        Ok(())
    }
}

/// Queues `run`, which takes the inputs from the handles and registers the outputs there.
fn defer<R: FusionRuntime>(
    name: &'static str,
    inputs: Vec<FusionTensor<R>>,
    outputs: impl IntoIterator<Item = (Shape, DType)>,
    run: impl Fn(&mut Handles<R>, &[TensorIr], &[TensorIr]) + Send + Sync + 'static,
) -> Vec<FusionTensor<R>> {
    let client = inputs[0].client.clone();
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    let uninit = |(shape, dtype)| TensorIr::uninit(client.create_empty_handle(), shape, dtype);
    let outputs: Vec<_> = outputs.into_iter().map(uninit).collect();
    let ir = CustomOpIr::new(name, &inputs, &outputs);
    let operation = Deferred::<R> { ir: ir.clone(), run: Box::new(run) };
    client.register(StreamId::current(), OperationIr::Custom(ir), operation)
}

fn tensors<B: FusionBackend>(
    handles: &mut Handles<B::FusionRuntime>,
    inputs: &[TensorIr],
) -> Tensors<B> {
    let take = |input: &TensorIr| match input.dtype {
        dtype if dtype.is_float() => BackendTensor::Float(handles.get_float_tensor::<B>(input)),
        dtype if dtype.is_bool() => BackendTensor::Bool(handles.get_bool_tensor::<B>(input)),
        _ => BackendTensor::Int(handles.get_int_tensor::<B>(input)),
    };
    Tensors(inputs.iter().map(take).collect())
}

/// Queues an op on a tensor, its indices and its values, whose output has `shape`.
fn defer_update<B: FusionBackend>(
    name: &'static str,
    inputs: [FusionTensor<B::FusionRuntime>; 3],
    shape: Shape,
    op: impl Fn(FloatTensor<B>, IntTensor<B>, FloatTensor<B>) -> FloatTensor<B> + Send + Sync + 'static,
) -> FusionTensor<B::FusionRuntime> {
    let output = (shape, inputs[0].dtype);
    defer(name, inputs.into(), [output], move |handles, inputs, outputs| {
        let tensor = handles.get_float_tensor::<B>(&inputs[0]);
        let indices = handles.get_int_tensor::<B>(&inputs[1]);
        let values = handles.get_float_tensor::<B>(&inputs[2]);
        handles.register_float_tensor::<B>(&outputs[0].id, op(tensor, indices, values));
    })
    .remove(0)
}

impl<B: FusionBackend + ComplexOps> ComplexOps for Fusion<B> {
    fn complex_map(inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self> {
        let dtype = inputs.precision();
        let outputs: Vec<_> = spec.output_shapes().map(|shape| (shape, dtype)).collect();
        Tensors::floats(defer(
            "argand::map",
            inputs.into_any_kind(),
            outputs,
            move |handles, inputs, outputs| {
                let results = B::complex_map(tensors::<B>(handles, inputs), spec.clone());
                for (output, result) in outputs.iter().zip(results.into_floats()) {
                    handles.register_float_tensor::<B>(&output.id, result);
                }
            },
        ))
    }

    fn complex_test(inputs: Tensors<Self>, spec: MapSpec, dtype: BoolDType) -> BoolTensor<Self> {
        let output = (spec.shape.clone().into(), DType::Bool(dtype));
        defer("argand::test", inputs.into_any_kind(), [output], move |handles, inputs, outputs| {
            let result = B::complex_test(tensors::<B>(handles, inputs), spec.clone(), dtype);
            handles.register_bool_tensor::<B>(&outputs[0].id, result);
        })
        .remove(0)
    }

    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        dim: usize,
    ) -> FloatTensor<Self> {
        let shape = gathered_shape(&tensor.shape, &indices.shape, dim);
        let output = (stored_shape(&shape, Kind::Complex), tensor.dtype);
        defer("argand::gather", vec![tensor, indices], [output], move |handles, inputs, outputs| {
            let tensor = handles.get_float_tensor::<B>(&inputs[0]);
            let indices = handles.get_int_tensor::<B>(&inputs[1]);
            handles.register_float_tensor::<B>(
                &outputs[0].id,
                B::complex_gather(tensor, indices, dim),
            );
        })
        .remove(0)
    }

    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self> {
        let shape = tensor.shape.clone();
        defer_update::<B>("argand::scatter", [tensor, indices, values], shape, move |t, i, v| {
            B::complex_scatter(t, i, v, spec)
        })
    }

    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self> {
        let shape = values.shape.clone();
        defer_update::<B>(
            "argand::scatter_history",
            [tensor, indices, values],
            shape,
            move |t, i, v| B::complex_scatter_history(t, i, v, spec, reverse),
        )
    }

    fn any_bad_index(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self> {
        let output = ([1].into(), DType::I32);
        defer("argand::any_bad_index", vec![indices], [output], move |handles, inputs, outputs| {
            let indices = handles.get_int_tensor::<B>(&inputs[0]);
            handles.register_int_tensor::<B>(&outputs[0].id, B::any_bad_index(indices, bound));
        })
        .remove(0)
    }
}
