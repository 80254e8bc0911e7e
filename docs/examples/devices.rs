//! Finding devices by name, for the examples, the benchmark and the tests.

use core::fmt::{self, Display, Formatter};

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use clap::ValueEnum;

/// A runtime, under the name of its feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Runtime {
    Cuda,
    /// WGSL, or SPIR-V if built with `vulkan`. A software driver serves if there is no GPU.
    #[value(alias = "vulkan", alias = "metal")]
    Wgpu,
    /// CubeCL's CPU runtime.
    Cpu,
    Flex,
}

impl Display for Runtime {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Runtime {
    /// The runtime's best device.
    pub fn open(self) -> Result<Device> {
        let found: Option<Vec<Device>> = match self {
            #[cfg(feature = "cuda")]
            Self::Cuda => Some(Device::enumerate(burn::tensor::DeviceType::Cuda).into_vec()),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Some(wgpu_devices()),
            #[cfg(feature = "cpu")]
            Self::Cpu => Some(vec![Device::cpu()]),
            #[cfg(feature = "flex")]
            Self::Flex => Some(vec![Device::flex()]),
            #[allow(unreachable_patterns, reason = "every feature may be on")]
            _ => None,
        };
        let found =
            found.with_context(|| format!("{self} is not built in: add `--features {self}`"))?;
        ensure!(
            !found.is_empty(),
            "{self} finds no device on this machine: is its driver installed?"
        );
        Ok(found[0].clone())
    }

    /// Whether its best device is a real GPU.
    pub fn has_gpu(self) -> bool {
        matches!(self, Self::Cuda | Self::Wgpu) && self.open().is_ok_and(|device| is_gpu(&device))
    }

    /// The `wanted` runtimes, all of which must open, or else all that do, the fastest first.
    pub fn open_all(wanted: &[Self]) -> Result<Vec<(Self, Device)>> {
        let open = |&runtime: &Self| Ok((runtime, runtime.open()?));
        if !wanted.is_empty() {
            return wanted.iter().map(open).collect();
        }
        let mut found: Vec<_> = Self::value_variants().iter().flat_map(open).collect();
        ensure!(!found.is_empty(), "there is no device: add `--features flex`");
        found.sort_by_key(|&(runtime, _)| runtime == Self::Wgpu && !runtime.has_gpu());
        Ok(found)
    }
}

/// The real GPUs first.
#[cfg(feature = "wgpu")]
fn wgpu_devices() -> Vec<Device> {
    let mut devices = Device::enumerate(burn::tensor::DeviceType::Wgpu).into_vec();
    devices.sort_by_key(|device| !is_gpu(device));
    devices
}

fn is_gpu(_device: &Device) -> bool {
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    return _device.identity().is_some_and(|identity| identity.physical.is_some());
    #[cfg(not(any(feature = "cuda", feature = "wgpu")))]
    false
}
