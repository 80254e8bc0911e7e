//! The devices of a browser, and moving values there and back.

#[path = "../../suite/site/compare.rs"]
#[expect(dead_code, reason = "the suite has more tests")]
mod compare;

pub use compare::*;

use std::sync::OnceLock;

use burn::tensor::wgpu::{WgpuSetup, wgpu};
use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_argand::{ComplexData, ComplexTensor};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wasm_bindgen_test::console_error;

pub const EPSILON: f64 = f32::EPSILON as f64;

/// A device and a precision.
pub struct Site {
    pub device: Device,
    pub dtype: DType,
}

impl Site {
    pub fn flex() -> Self {
        Self { device: Device::flex(), dtype: DType::F32 }
    }

    /// The browser's GPU, with no more than the limits that WebGPU promises.
    pub async fn webgpu() -> Self {
        static DEVICE: OnceLock<Device> = OnceLock::new();
        if DEVICE.get().is_none() {
            log::set_logger(&Console).unwrap();
            log::set_max_level(log::LevelFilter::Error);
            DEVICE.set(Box::pin(baseline_device()).await).unwrap();
        }
        Self { device: DEVICE.get().unwrap().clone(), dtype: DType::F32 }
    }

    pub fn options(&self) -> (&Device, DType) {
        (&self.device, self.dtype)
    }

    /// These three are of `f32`, which every test checks.
    pub fn epsilon(&self) -> f64 {
        EPSILON
    }

    pub fn smallest_normal(&self) -> f64 {
        f32::MIN_POSITIVE.into()
    }

    pub fn round(&self, z: Complex64) -> Complex64 {
        c((z.re as f32).into(), (z.im as f32).into())
    }

    pub fn vector(&self, values: &[Complex64]) -> ComplexTensor<1> {
        ComplexTensor::from_data(values, self.options())
    }

    pub fn ints<const D: usize>(&self, values: &[i32], shape: [usize; D]) -> Tensor<D, Int> {
        Tensor::from_data(TensorData::new(values.to_vec(), shape), &self.device)
    }

    /// Seeded values with parts between -1 and 1, which `f32` holds exactly.
    pub fn uniform<const D: usize>(&self, seed: u64, shape: [usize; D]) -> ComplexTensor<D> {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut part = || f64::from(rng.random_range(-1.0..1.0f32));
        let values = (0..shape.iter().product()).map(|_: usize| c(part(), part())).collect();
        ComplexTensor::from_data(ComplexData::new(values, shape), self.options())
    }
}

pub async fn values<const D: usize>(z: ComplexTensor<D>) -> Vec<Complex64> {
    z.try_into_vec_as_async().await.unwrap()
}

async fn baseline_device() -> Device {
    let instance = wgpu::Instance::default();
    let adapter = instance.request_adapter(&Default::default()).await.expect("it has no WebGPU");
    // CubeCL takes the features of the adapter for those of the device.
    let wanted = wgpu::DeviceDescriptor {
        required_features: adapter.features(),
        required_limits: wgpu::Limits::defaults(),
        ..Default::default()
    };
    let (device, queue) = adapter.request_device(&wanted).await.unwrap();
    let backend = wgpu::Backend::BrowserWebGpu;
    let setup = WgpuSetup { instance, adapter, device, queue, backend };
    Device::wgpu_options().setup(setup).init().unwrap()
}

/// CubeCL only logs what the browser's compiler says of a kernel. A test that fails prints its console.
struct Console;

impl log::Log for Console {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        console_error!("{}", record.args().to_string().split("--- shader source").next().unwrap());
    }

    fn flush(&self) {}
}
