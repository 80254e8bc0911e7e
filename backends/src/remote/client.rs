//! Sending calls to a server, and asking what its device can do.

use core::any::Any;

use burn_core::backend::ops::IntTensorOps;
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_core::backend::{Remote, RemoteDevice, try_read_sync};
use burn_core::tensor::DType;
use burn_core::tensor::remote::CustomOpClient;
use burn_ir::{CustomOpIr, OperationIr, ScalarIr, TensorIr};
use burn_router::{BackendRouter, RouterChannel, RouterClient, RouterTensor};

use super::{PROFILE_ID, PROFILE_WORDS, encode, from_bytes};
use crate::call::Call;
use crate::extension::queue::as_calls;
use crate::table::Profile;
use crate::{ComplexOps, Error, Tensors, hold};

fn send<C: RouterClient>(call: Call, inputs: Vec<RouterTensor<C>>) -> Vec<RouterTensor<C>> {
    let client = inputs[0].client.clone();
    let _held: Vec<_> = inputs.iter().filter_map(hold).collect();
    let inputs: Vec<_> = inputs.into_iter().map(RouterTensor::into_ir).collect();
    let ir = call.to_ir(&inputs, encode(&call), || client.create_empty_handle());
    client.register(OperationIr::Custom(ir))
}

/// The scalars that carry `call` to `device`. A local device needs none.
pub(crate) fn encode_for(device: &dyn Any, call: &Call) -> Vec<ScalarIr> {
    if device.is::<RemoteDevice>() { encode(call) } else { Vec::new() }
}

impl<C: RouterChannel> ComplexOps for BackendRouter<C> {
    as_calls!(send);
}

/// The profile of the server's device, so that the client checks and fuses as it would there.
pub(crate) fn profile_of(device: &RemoteDevice) -> Result<Profile, Error> {
    let client = CustomOpClient::new(device);
    let out = TensorIr::uninit(client.create_empty_handle(), [PROFILE_WORDS].into(), DType::I32);
    let words = client.register(CustomOpIr::new(PROFILE_ID, &[], &[out])).remove(0);
    let profile = match try_read_sync(Remote::int_into_data(words)) {
        Some(Ok(data)) => from_bytes(data.as_bytes()),
        Some(Err(cause)) => Err(cause.to_string()),
        None => Err("this platform cannot wait for it".into()),
    };
    profile.map_err(|cause| Error::Server { device: format!("{device:?}"), cause })
}
