//! The primitives under Burn's fusion, as custom operations that run in their turn.
//!
//! This is always compiled, since any crate in an application can turn fusion on.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_fusion::custom::{Operation, StreamId};
use burn_fusion::{ExecutionError, Fusion, FusionBackend, FusionTensor};
use burn_ir::{CustomOpIr, HandleContainer, OperationIr};

use crate::call::Call;
use crate::extension::queue::as_calls;
use crate::{ComplexOps, Tensors, hold};

struct Deferred<B> {
    call: Call,
    ir: CustomOpIr,
    backend: PhantomData<B>,
}

impl<B> Debug for Deferred<B> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.call.fmt(f)
    }
}

impl<B: FusionBackend + ComplexOps> Operation<B::FusionRuntime> for Deferred<B> {
    fn execute(&self, handles: &mut HandleContainer<B::Handle>) -> Result<(), ExecutionError> {
        let inputs = Call::inputs::<B>(handles, &self.ir);
        self.call.clone().execute(inputs, handles, &self.ir.outputs);
        Ok(())
    }
}

fn defer<B: FusionBackend + ComplexOps>(
    call: Call,
    inputs: Vec<FusionTensor<B::FusionRuntime>>,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let client = inputs[0].client.clone();
    let _held: Vec<_> = inputs.iter().filter_map(hold).collect();
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    // Fusion sends its queue on to a server as operations alone.
    let scalars = cfg_select! {
        feature = "remote" => crate::remote::encode_for(client.device(), &call),
        _ => Vec::new(),
    };
    let ir = call.to_ir(&inputs, scalars, || client.create_empty_handle());
    let operation = Deferred::<B> { call, ir: ir.clone(), backend: PhantomData };
    client.register(StreamId::current(), OperationIr::Custom(ir), operation)
}

impl<B: FusionBackend + ComplexOps> ComplexOps for Fusion<B> {
    as_calls!(defer::<B>);
}
