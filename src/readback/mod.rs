//! Reading from a device. Every read is a future, and a blocking form waits for it.

#[cfg(target_family = "wasm")]
mod deferred;
mod unverified;

pub(crate) use unverified::{Check, Unverified, Verify};

use argand_backends::table::Table;
use argand_backends::{Error, raise};
use burn_core::tensor::kind::Basic;
use burn_core::tensor::{Tensor, TensorData};

/// Copies a tensor to the host now. Burn's data is read when it is first used, and on the CPU runtime
/// is the buffer itself, so it would show what an op later writes over the tensor. It also keeps the
/// device's buffer allocated, which its clone does not.
pub(crate) async fn download<const D: usize, K: Basic>(
    op: &'static str,
    tensor: Tensor<D, K>,
) -> Result<TensorData, Error> {
    // Burn's future is large, and a debug build would put several copies for each read on a browser's small stack.
    let data = Box::pin(tensor.to_data_async()).await.map_err(|cause| raise::read(op, cause))?;
    data.bytes().read(Default::default()).map_err(|cause| raise::read(op, cause))?;
    Ok(data.clone())
}

/// [`download`] for a value that the user gets. In a browser, an earlier op's failure comes first.
pub(crate) async fn read<const D: usize, K: Basic>(
    op: &'static str,
    table: &Table,
    tensor: Tensor<D, K>,
) -> Result<TensorData, Error> {
    earlier_checks(table).await?;
    download(op, tensor).await
}

/// Blocks until `work`, which reads from the device of `table`, is done.
pub(crate) fn wait<T>(
    op: &'static str,
    table: &Table,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    // A read that was started and dropped would leave its buffer mapped.
    let outcome = table.can_wait().then(|| burn_std::reader::try_read_sync(work));
    outcome.flatten().unwrap_or_else(|| Err(raise::cannot_wait(op)))
}

/// The first failure among the checks that could not wait, since the last read.
async fn earlier_checks(_table: &Table) -> Result<(), Error> {
    #[cfg(target_family = "wasm")]
    if !_table.can_wait() {
        return deferred::take().await;
    }
    Ok(())
}
