//! Sending calls to a server.

use burn_ir::OperationIr;
use burn_router::{BackendRouter, RouterChannel, RouterClient, RouterTensor};

use crate::call::Call;
use crate::extension::enqueue;
use crate::wire::encoded;
use crate::{ComplexOps, Tensors};

impl<C: RouterChannel> ComplexOps for BackendRouter<C> {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        let inputs = inputs.into_any_kind();
        let client = inputs[0].client.clone();
        let submit = |call, ir| client.register(OperationIr::Custom(encoded(&call, ir)));
        let new_id = || client.create_empty_handle();
        Tensors::of_any_kind(enqueue(call, inputs, RouterTensor::into_ir, new_id, submit))
    }
}
