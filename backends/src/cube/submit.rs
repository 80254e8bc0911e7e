//! Letting a GPU start on what has been launched.

use burn_cubecl::tensor::CubeTensor;
use burn_std::Bytes;
use burn_std::future::block_on;
use cubecl::Device;

use crate::extension::{LARGE, numbers};

/// wgpu starts nothing before a flush of the client. That blocks, and pays only for a call this large.
const WORTH_A_FLUSH: usize = 32 * LARGE;

/// Runs `launch`, and lets the device start on it if it is large.
pub(super) fn submitting(
    inputs: Vec<CubeTensor>,
    launch: impl FnOnce(Vec<CubeTensor>) -> Vec<CubeTensor>,
) -> Vec<CubeTensor> {
    let is_wanted = match inputs[0].device {
        Device::Cpu(_) => false,
        #[cfg(feature = "cuda")]
        Device::Cuda(_) => crate::extension::Flushed::of(&inputs)
            .map(|flushed| cuda_queue(&inputs[0]).submit(move |_| flushed.arrive()))
            .is_some(),
        _ => numbers(&inputs) >= WORTH_A_FLUSH,
    };
    let outputs = launch(inputs);
    if is_wanted {
        submit(&outputs[0]);
    }
    outputs
}

/// Lets the device of `tensor` start on all that has been launched.
fn submit(tensor: &CubeTensor) {
    #[cfg(feature = "cuda")]
    if let Device::Cuda(_) = tensor.device {
        return cuda_queue(tensor).flush_queue();
    }
    // A failure stays with the buffers, whose next read reports it.
    let _ = tensor.client.flush();
}

/// Puts a copy of the buffer of `tensor` to the host in the device's queue. The result waits for it.
pub(super) fn start_read(tensor: &CubeTensor) -> Box<dyn FnOnce() -> Option<Bytes> + '_> {
    let (handle, first) = (tensor.handle.clone(), |all: Vec<Bytes>| all.into_iter().next());
    // The client would sleep until the device's thread has come to it.
    #[cfg(feature = "cuda")]
    if let Device::Cuda(_) = tensor.device {
        use cubecl::server::{CopyDescriptor, Server};

        let shape = [handle.size_in_used() as usize].into();
        let (copy, stream) = (
            CopyDescriptor::new(handle.binding(), shape, [1].into(), 1),
            burn_std::stream::StreamId::current(),
        );
        let (sender, started) = std::sync::mpsc::channel();
        cuda_queue(tensor).submit(move |server| drop(sender.send(server.read(vec![copy], stream))));
        return Box::new(move || {
            submit(tensor);
            let read = crate::extension::soon(|| started.try_recv().ok())
                .or_else(|| started.recv().ok())?;
            first(block_on(read).ok()?)
        });
    }
    let read = tensor.client.read_async(vec![handle]);
    Box::new(move || {
        submit(tensor);
        first(block_on(read).ok()?)
    })
}

/// The queue behind the client, whose own flush would wait for earlier kernels.
#[cfg(feature = "cuda")]
fn cuda_queue(
    tensor: &CubeTensor,
) -> burn_std::DeviceHandle<<cubecl::cuda::CudaRuntime as cubecl_runtime::runtime::Runtime>::Server>
{
    burn_std::DeviceHandle::new(tensor.client.service_id().device)
}
