//! A call as a custom operation in a queue: that of Burn's fusion, or of its router to a server.

use burn_core::backend::BackendTensor::{Bool, Float, Int};
use burn_core::backend::TensorMetadata;
use burn_ir::{BackendIr, CustomOpIr, HandleContainer, TensorId, TensorIr};

use super::tensors::{Tensors, layouts};
use crate::call::{Call, Primitive};

/// The name of the operation. A server of another version has no handler for it.
pub(crate) const CALL_ID: &str = concat!("burn-argand ", env!("CARGO_PKG_VERSION"));

/// Keeps a shared tensor alive while an op on it is queued. One that is not shared stays free to be
/// written over.
///
/// Burn's fusion and router let go of an input before they queue its op. If another thread drops the
/// last clone in between, the tensor is freed first, and the op finds none.
#[must_use = "the clone must outlive the op"]
pub fn hold<T: TensorMetadata>(tensor: &T) -> Option<T> {
    (!tensor.can_mut()).then(|| tensor.clone())
}

/// Describes `call` as an operation whose outputs have the ids that `new_id` makes, and lets `submit` queue it.
pub(crate) fn enqueue<T: TensorMetadata>(
    call: Call,
    inputs: Vec<T>,
    into_ir: fn(T) -> TensorIr,
    new_id: impl Fn() -> TensorId,
    submit: impl FnOnce(Call, CustomOpIr) -> Vec<T>,
) -> Vec<T> {
    let _held: Vec<_> = inputs.iter().filter_map(hold).collect();
    let uninit = |(shape, dtype)| TensorIr::uninit(new_id(), shape, dtype);
    let outputs: Vec<_> = call.outputs(&layouts(&inputs)).into_iter().map(uninit).collect();
    let inputs: Vec<_> = inputs.into_iter().map(into_ir).collect();
    submit(call, CustomOpIr::new(CALL_ID, &inputs, &outputs))
}

/// Takes the tensors that `ir` reads.
pub(crate) fn take_inputs<B: BackendIr>(
    handles: &mut HandleContainer<B::Handle>,
    ir: &CustomOpIr,
) -> Tensors<B> {
    let take = |input: &TensorIr| match input.dtype {
        dtype if dtype.is_float() => Float(handles.get_float_tensor::<B>(input)),
        dtype if dtype.is_bool() => Bool(handles.get_bool_tensor::<B>(input)),
        _ => Int(handles.get_int_tensor::<B>(input)),
    };
    Tensors(ir.inputs.iter().map(take).collect())
}

/// Keeps the `outputs` under the ids that `ir` gives them.
pub(crate) fn store_outputs<B: BackendIr>(
    handles: &mut HandleContainer<B::Handle>,
    ir: &CustomOpIr,
    outputs: Tensors<B>,
) {
    for (TensorIr { id, .. }, output) in ir.outputs.iter().zip(outputs.0) {
        match output {
            Bool(tensor) => handles.register_bool_tensor::<B>(id, tensor),
            Int(tensor) => handles.register_int_tensor::<B>(id, tensor),
            other => handles.register_float_tensor::<B>(id, other.float()),
        }
    }
}
