//! Asking a server what its device can do.

use burn_core::backend::ops::IntTensorOps;
use burn_core::backend::{Remote, RemoteDevice, try_read_sync};
use burn_core::tensor::DType;
use burn_core::tensor::remote::CustomOpClient;
use burn_ir::{CustomOpIr, TensorIr};

use super::profile::Profile;
use crate::Error;
use crate::wire::{PROFILE_ID, PROFILE_WORDS, from_bytes};

/// The profile of the server's device, so that the client checks and fuses as it would there.
pub(super) fn profile_of(device: &RemoteDevice) -> Result<Profile, Error> {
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
