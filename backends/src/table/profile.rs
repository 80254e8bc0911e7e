//! What a device can do rightly, which is less than it advertises.

use argand_ops::plan::CUBE_UNITS;
use burn_core::backend::DispatchDevice;
use burn_core::tensor::DType;
use burn_core::tensor::FloatDType::{self, BF16, F16, F32, F64};
use serde::{Deserialize, Serialize};

use crate::{Error, wide};

pub(super) const PRECISIONS: &[FloatDType] = &[F16, BF16, F32, F64];

/// Which of the atomics in `burn_argand::kernel` lose no update, on one device in one precision.
///
/// This is narrower than what the device advertises. CubeCL's WGSL cannot tell a spurious failure
/// of a CAS from a success, and Mesa's software driver gives wrong totals through SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atomics {
    /// `atomic_add`, `atomic_mul`, `atomic_max`, `atomic_min` and `atomic_exchange`.
    pub word: bool,
    /// `atomic_add_parts`.
    pub add_parts: bool,
}

/// What a row of a dispatch table needs of the device.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Nothing,
    /// A cube's units can cooperate through shared memory. CubeCL's SPIR-V for that crashes drivers
    /// that lack an extension, and it does not say which have it.
    Cooperation,
    /// A cube may wait for those at lower positions. No runtime promises to start them in order, but
    /// CUDA does so, and NVIDIA's own scan in CUB relies on it.
    OrderedCubes,
    Mma,
    Hopper,
    /// A 32-bit atomic exchange.
    Exchange,
    /// A float atomic add, or a CAS on both parts, in the stored precision.
    FloatAdd,
    Cas,
    /// The same in the compute precision, since half precision accumulates in `f32`.
    WideFloatAdd,
    WideCas,
}

/// What compiles and runs the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Runtime {
    Cuda,
    Spirv,
    Wgsl,
    /// Metal, on which the atomics have not been tested.
    OtherGpu,
    Cpu,
    Flex,
}

/// The facts that a dispatch table is made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(super) name: String,
    pub(super) runtime: Runtime,
    pub(super) precisions: Vec<FloatDType>,
    pub(super) bindings: usize,
    pub(super) max_bytes: usize,
    pub(super) max_units: usize,
    pub(super) shared_bytes: usize,
    /// Whether it is Mesa's software driver, which ends a unit's loops after 65,535 iterations in all.
    pub(super) cuts_loops: bool,
    /// The size of the planes, where the kernels that use them have been tested.
    pub(super) plane: Option<u32>,
    /// Whether it runs on NVIDIA's own CUDA or Vulkan driver, the only GPU drivers on which the atomics
    /// have passed the contention tests.
    pub(super) is_nvidia: bool,
    /// Whether it has CUDA's `mma.m16n8k16` for `f16`, which all cards do from Ampere on.
    pub(super) has_tensor_cores: bool,
    /// Whether it is CUDA on a card such as the H100, and through LLVM, which takes our inline PTX.
    pub(super) is_hopper: bool,
    pub(super) advertises_u64_atomics: bool,
    pub(super) advertised_float_adds: Vec<FloatDType>,
}

impl Profile {
    pub(super) fn of(device: &DispatchDevice) -> Result<Self, Error> {
        match device {
            #[cfg(feature = "cube")]
            DispatchDevice::Cube(device) if has_feature(device) => {
                Ok(Self::of_client(&device.client()))
            }
            #[cfg(feature = "flex")]
            DispatchDevice::Flex(_) => Ok(Self {
                max_bytes: super::host_memory::max_bytes(),
                ..Self::plain("Flex".into(), Runtime::Flex)
            }),
            #[cfg(feature = "remote")]
            DispatchDevice::Remote(device) => super::remote::profile_of(device),
            _ => Err(Error::unsupported_backend(format!("{device:?}"))),
        }
    }

    /// Whether its kind of device has passed the contention tests.
    pub(super) fn has_atomics(&self) -> bool {
        match self.runtime {
            Runtime::Cuda | Runtime::Cpu => true,
            // Mesa's software driver advertises both widths of CAS, and gives wrong totals.
            Runtime::Spirv | Runtime::Wgsl => self.is_nvidia,
            Runtime::OtherGpu | Runtime::Flex => false,
        }
    }

    /// Which atomics lose no update.
    pub(super) fn atomics(&self, precision: FloatDType) -> Atomics {
        let has_word = match (self.runtime, precision) {
            // CubeCL drops the `exchanged` flag of WGSL's weak CAS, so a spurious failure would
            // look like success.
            (Runtime::Wgsl, _) => false,
            (Runtime::Spirv, F32) => self.advertises_u64_atomics,
            // CUDA has the 64-bit CAS, although it does not advertise it.
            (_, precision) => matches!(precision, F16 | BF16 | F32),
        };
        let has_add =
            matches!(precision, F32 | F64) && self.advertised_float_adds.contains(&precision);
        let usable = self.has_atomics() && self.precisions.contains(&precision);
        Atomics { word: usable && has_word, add_parts: usable && has_add }
    }

    pub(super) fn has(&self, feature: Feature, precision: FloatDType) -> bool {
        let widened = || self.atomics(wide(precision.into()).into());
        match feature {
            Feature::Nothing => true,
            Feature::Cooperation => {
                self.max_units >= CUBE_UNITS && (self.runtime != Runtime::Spirv || self.is_nvidia)
            }
            Feature::OrderedCubes => {
                self.runtime == Runtime::Cuda
                    && self.plane.is_some()
                    && self.has(Feature::Cooperation, precision)
            }
            Feature::Mma => self.has_tensor_cores,
            Feature::Hopper => self.is_hopper,
            Feature::Exchange => self.has_atomics(),
            Feature::FloatAdd => self.atomics(precision).add_parts,
            Feature::Cas => self.atomics(precision).word,
            Feature::WideFloatAdd => widened().add_parts,
            Feature::WideCas => widened().word,
        }
    }

    /// What a user can do about the lack of parts of this type.
    pub(super) fn remedy(&self, dtype: DType) -> &'static str {
        match (self.runtime, dtype) {
            (Runtime::Cpu, DType::BF16) => {
                "use f32 parts, or install libgcc 13 or later, which CubeCL needs for bf16 on this \
                 processor"
            }
            _ => "use f32 parts, or another device",
        }
    }

    /// A device with every precision and no atomics.
    pub(super) fn plain(name: String, runtime: Runtime) -> Self {
        Self {
            name,
            runtime,
            precisions: PRECISIONS.to_vec(),
            bindings: usize::MAX,
            max_bytes: isize::MAX as usize,
            max_units: usize::MAX,
            shared_bytes: 0,
            cuts_loops: false,
            plane: None,
            is_nvidia: false,
            has_tensor_cores: false,
            is_hopper: false,
            advertises_u64_atomics: false,
            advertised_float_adds: Vec::new(),
        }
    }

    #[cfg(feature = "cube")]
    fn of_client(client: &cubecl::client::Client) -> Self {
        use burn_core::backend::cubecl::dtype_to_elem_type;
        use cubecl::features::{AtomicUsage, MmaConfig, Plane, TypeUsage};
        use cubecl::ir::Type;

        let properties = client.properties();
        let computes = |dtype: DType| {
            let usage = properties.type_usage(dtype_to_elem_type(dtype));
            usage.is_superset(TypeUsage::Buffer | TypeUsage::Conversion | TypeUsage::Arithmetic)
        };
        let has_atomic = |dtype: DType, usage| {
            properties.atomic_type_usage(Type::atomic(dtype_to_elem_type(dtype))).contains(usage)
        };
        let runtime = match client.name() {
            "cuda" => Runtime::Cuda,
            "cpu" => Runtime::Cpu,
            "wgpu<spirv>" => Runtime::Spirv,
            "wgpu<wgsl>" => Runtime::Wgsl,
            _ => Runtime::OtherGpu,
        };
        let is_nvidia =
            runtime == Runtime::Cuda || argand_ops::is_nvidia_vulkan(&properties.identity);
        let has_planes = properties.features.plane.contains(Plane::Ops);
        let [half, cd_type] = [DType::F16, DType::F32].map(dtype_to_elem_type);
        let mma = MmaConfig { a_type: half, b_type: half, cd_type, m: 16, n: 8, k: 16 };
        let name = format!("{} on {}", properties.identity.name, client.name());

        let mut profile = Self {
            bindings: properties.hardware.max_bindings as usize,
            max_bytes: properties.memory.max_page_size.min(isize::MAX as u64) as usize,
            max_units: properties.hardware.max_units_per_cube as usize,
            shared_bytes: properties.hardware.max_shared_memory_size,
            cuts_loops: properties.identity.name.contains("llvmpipe"),
            plane: (is_nvidia && has_planes).then_some(32),
            is_nvidia,
            has_tensor_cores: runtime == Runtime::Cuda
                && properties.features.matmul.mma.contains(&mma),
            // Only CubeCL's other compiler, that of `cuda-cpp`, offers asynchronous copies.
            is_hopper: properties.identity.fingerprint == "ptx_sm90"
                && !properties.features.copy_async,
            advertises_u64_atomics: has_atomic(DType::U64, AtomicUsage::CompareExchange),
            advertised_float_adds: vec![F32, F64],
            ..Self::plain(name, runtime)
        };
        // The f64 maths works on the bits, as 64-bit integers.
        profile
            .precisions
            .retain(|&part| computes(part.into()) && (part != F64 || computes(DType::U64)));
        #[cfg(all(feature = "cpu", target_arch = "x86_64"))]
        if runtime == Runtime::Cpu && !host_rounds_to_bf16() {
            profile.precisions.retain(|&part| part != BF16);
        }
        profile.advertised_float_adds.retain(|&part| has_atomic(part.into(), AtomicUsage::Add));
        profile
    }
}

/// Any CubeCL feature compiles the kernels for all runtimes, but only a runtime's own feature brings
/// its guards, such as that of `bf16` below.
#[cfg(feature = "cube")]
#[allow(clippy::match_like_matches_macro, reason = "the arms are alike only in some builds")]
fn has_feature(device: &cubecl::Device) -> bool {
    match device {
        cubecl::Device::Cuda(_) => cfg!(feature = "cuda"),
        cubecl::Device::Cpu(_) => cfg!(feature = "cpu"),
        cubecl::Device::Wgpu(_) => cfg!(feature = "wgpu"),
        cubecl::Device::Metal(_) => cfg!(feature = "metal"),
        _ => false,
    }
}

/// Whether Burn's own `bf16` kernels, which gradients and optimizers need, can run on the CPU runtime.
/// LLVM rounds with an instruction of newer processors, or else calls a function of libgcc 13. With
/// neither, such a kernel fails to link and Burn returns unwritten memory.
#[cfg(all(feature = "cpu", target_arch = "x86_64"))]
fn host_rounds_to_bf16() -> bool {
    #[cfg(unix)]
    // SAFETY: the name ends in a NUL, and the address is only compared with null.
    if !unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"__truncsfbf2".as_ptr()) }.is_null() {
        return true;
    }
    is_x86_feature_detected!("avx512bf16") || is_x86_feature_detected!("avxneconvert")
}
