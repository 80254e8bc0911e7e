//! Calls under Burn's fusion, as custom operations that run in their turn.
//!
//! This is always compiled, since any crate in an application can turn fusion on.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use burn_fusion::custom::{Operation, StreamId};
use burn_fusion::{ExecutionError, Fusion, FusionBackend, FusionTensor};
use burn_ir::{CustomOpIr, HandleContainer, OperationIr};

use crate::call::Call;
use crate::extension::{Flushed, enqueue, soon, store_outputs, take_inputs};
use crate::{ComplexOps, Tensors};

struct Deferred<B> {
    call: Call,
    ir: CustomOpIr,
    flushed: Option<Flushed>,
    backend: PhantomData<B>,
}

impl<B> Debug for Deferred<B> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.call.fmt(f)
    }
}

impl<B: FusionBackend + ComplexOps> Operation<B::FusionRuntime> for Deferred<B> {
    fn execute(&self, handles: &mut HandleContainer<B::Handle>) -> Result<(), ExecutionError> {
        self.flushed.into_iter().for_each(Flushed::arrive);
        let outputs = take_inputs::<B>(handles, &self.ir).run(self.call.clone());
        store_outputs(handles, &self.ir, outputs);
        Ok(())
    }
}

impl<B: FusionBackend + ComplexOps> ComplexOps for Fusion<B> {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        let inputs = inputs.into_any_kind();
        let client = inputs[0].client.clone();
        let (awaited, flushed) = (call.awaited(), Flushed::of(&inputs));
        // A server cannot say that a check has passed, so its caller reads the flag.
        #[cfg(feature = "remote")]
        let awaited = awaited.filter(|_| !crate::wire::is_remote(client.device()));
        let submit = |call, ir| {
            // Fusion sends its queue on to a server as operations alone.
            #[cfg(feature = "remote")]
            let ir = crate::wire::encoded_for(client.device(), &call, ir);
            let operation =
                Deferred::<B> { call, ir: Clone::clone(&ir), flushed, backend: PhantomData };
            client.register(StreamId::current(), OperationIr::Custom(ir), operation)
        };
        let new_id = || client.create_empty_handle();
        let outputs = enqueue(call, inputs, FusionTensor::into_ir, new_id, submit);
        if awaited.is_some() || flushed.is_some() {
            client.flush_queue();
        }
        if awaited.is_some_and(|check| soon(|| check.has_passed().then_some(())).is_none()) {
            // A failure of the call is reported when its output is read.
            let _ = client.try_sync(|| ());
        }
        // A caller that runs ahead spins on the full queue, which would take a core from the kernels.
        #[cfg(feature = "cpu")]
        if is_cpu_runtime(client.device()) {
            let _ = client.run(|| ());
        }
        Tensors::of_any_kind(outputs)
    }
}

#[cfg(feature = "cpu")]
fn is_cpu_runtime(device: &dyn core::any::Any) -> bool {
    matches!(device.downcast_ref(), Some(cubecl::Device::Cpu(_)))
}
