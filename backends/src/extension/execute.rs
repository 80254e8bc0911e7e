//! What guards a call on the backends that compute it, which are CubeCL and Flex.

use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, DispatchDevice, TensorMetadata};
use burn_core::tensor::DType;

use super::ComplexOps;
use super::compose::filled;
use super::tensors::{Tensors, layouts};
use crate::call::{Call, Primitive};
use crate::table::Table;
use crate::{Empty, Layout, element_shape};

/// A primitive on a backend whose floats, integers and booleans have one type of tensor.
pub(crate) trait Execute<B: Backend> {
    /// The call is sound, and has something to compute.
    fn execute(self, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>>;
}

/// Checks the call in a debug build, and gives it to `execute` unless it has nothing to compute.
pub(crate) fn guarded<B, T>(
    call: Call,
    inputs: Tensors<B>,
    execute: impl FnOnce(Call, Vec<T>) -> Vec<T>,
) -> Tensors<B>
where
    B: ComplexOps<FloatTensorPrimitive = T, IntTensorPrimitive = T, BoolTensorPrimitive = T>,
    T: TensorMetadata<Device = B::Device>,
    DispatchDevice: From<B::Device>,
{
    let mut inputs = inputs.into_any_kind();
    if cfg!(debug_assertions)
        && let Ok(table) = Table::of_dispatch(&inputs[0].device().into())
        && let Err(cause) = call.check(&layouts(&inputs), table)
    {
        panic!("burn-argand made an unsound call: {cause}");
    }
    let has_empty_input = inputs.iter().any(|input| input.shape().contains(&0));
    Tensors::of_any_kind(match call.if_empty(has_empty_input) {
        None => execute(call, inputs),
        Some(Empty::Unchanged) => vec![inputs.remove(0)],
        Some(Empty::Filled(kind, value)) => {
            let device = &inputs[0].device();
            let output = |(shape, dtype): Layout| match (dtype, shape.contains(&0)) {
                (DType::Bool(_), _) => B::bool_empty(shape, device, dtype.into()),
                (_, true) if dtype.is_float() => B::float_empty(shape, device, dtype.into()),
                (_, true) => B::int_empty(shape, device, dtype.into()),
                _ if dtype.is_float() => {
                    filled::<B>(element_shape(&shape, kind), (kind, dtype), value, device)
                }
                _ => B::int_zeros(shape, device, dtype.into()),
            };
            call.outputs(&layouts(&inputs)).into_iter().map(output).collect()
        }
    })
}
