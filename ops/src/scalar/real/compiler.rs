//! What the compiler of a kernel may do to its arithmetic.

use cubecl::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compiler {
    /// That of CUDA, or of the CPU runtime on a processor with an fma.
    Strict,
    /// NVIDIA's Vulkan driver, given WGSL. It fuses each fma and moves nothing across it, but reorders plain sums.
    KeepsFma,
    Reorders,
}

impl Compiler {
    pub(super) fn of(scope: &Scope) -> Self {
        #[cfg(target_arch = "x86_64")]
        let host_has_fma = is_x86_feature_detected!("fma");
        #[cfg(not(target_arch = "x86_64"))]
        let host_has_fma = cfg!(target_arch = "aarch64");

        let state = scope.state();
        let Some(device) = &state.device_properties else { return Self::Reorders };
        let target = &device.identity.fingerprint;
        // Its fingerprint is that of SPIR-V, but only WGSL lacks short integers there.
        let is_wgsl = !device.supports_type(u16::elem_type_native());
        if target.starts_with("ptx_") || (target.starts_with("cpu_") && host_has_fma) {
            Self::Strict
        } else if is_wgsl && is_nvidia_vulkan(&device.identity) {
            Self::KeepsFma
        } else {
            Self::Reorders
        }
    }
}

/// Whether a wgpu adapter is NVIDIA's own Vulkan driver. CubeCL names neither the driver nor the API. But it
/// gives a PCI address only under Vulkan, and Mesa's two drivers for these cards show in the adapter's name.
pub fn is_nvidia_vulkan(adapter: &cubecl::ir::DeviceIdentity) -> bool {
    let is_mesa = ["NVK", "Direct3D12"].iter().any(|driver| adapter.name.contains(driver));
    adapter.physical.as_ref().is_some_and(|card| {
        card.vendor == Some(cubecl::ir::PciVendor::Nvidia) && card.pci_address.is_some() && !is_mesa
    })
}
