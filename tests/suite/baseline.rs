//! A native wgpu device that has only what WebGPU promises in every browser.
//!
//! That is 8 buffers for a kernel, 128 MiB in each, 16 KiB of shared memory, 256 units in a cube, and no planes,
//! `f16` or 64-bit numbers. wgpu refuses a kernel that takes more.

use anyhow::Result;
use burn::tensor::Device;

#[cfg(all(feature = "wgpu", target_os = "linux"))]
pub fn open() -> Result<Device> {
    use anyhow::Context;
    use burn::tensor::wgpu::wgpu::hal::Instance as _;
    use burn::tensor::wgpu::{WgpuSetup, wgpu};

    anyhow::ensure!(!cfg!(feature = "vulkan"), "a browser compiles WGSL, so leave out `vulkan`");
    // CubeCL asks the adapter what the device can do, so the adapter itself must claim less.
    let instance = wgpu::Instance::default();
    // SAFETY: nothing is destroyed through the handle.
    let vulkan = unsafe { instance.as_hal::<wgpu::hal::api::Vulkan>() }.context("no Vulkan")?;
    // SAFETY: the instance outlives the adapters, and there is no surface.
    let all = unsafe { vulkan.enumerate_adapters(None) };
    let best = all.into_iter().min_by_key(|one| one.info.device_type == wgpu::DeviceType::Cpu);
    let mut exposed = best.context("Vulkan has no adapter")?;
    exposed.features = wgpu::Features::empty();
    exposed.capabilities.limits = wgpu::Limits::defaults();
    // A browser does not say where its card is, so none gets the rows of the table for NVIDIA's driver.
    exposed.info.device_pci_bus_id.clear();
    // SAFETY: it comes from this instance, and Vulkan guarantees the default limits.
    let adapter = unsafe { instance.create_adapter_from_hal(exposed) };

    let (device, queue) = cubecl::future::block_on(adapter.request_device(&Default::default()))?;
    let setup = WgpuSetup { instance, adapter, device, queue, backend: wgpu::Backend::Vulkan };
    Ok(Device::wgpu_options().setup(setup).init()?)
}

#[cfg(not(all(feature = "wgpu", target_os = "linux")))]
pub fn open() -> Result<Device> {
    anyhow::bail!("ARGAND_BASELINE needs Linux, and the feature `wgpu`")
}
