//! CubeCL buffers, for the tests that launch kernels of their own as a user would.

use burn::tensor::{DType, TensorData};
use burn_core::backend::DispatchDevice;
use cubecl::prelude::*;
use cubecl::server::Handle;
use num_complex::Complex64;

use crate::site::{Site, c};

/// The client of a CubeCL device.
pub fn client(site: &Site) -> Client {
    match site.device.as_dispatch() {
        DispatchDevice::Cube(device) => device.client(),
        other => panic!("{other:?} runs no kernels"),
    }
}

/// Interleaved values on a device.
pub struct Buffer {
    client: Client,
    handle: Handle,
    dtype: DType,
    len: usize,
}

impl Buffer {
    pub fn new(site: &Site, dtype: DType, values: &[Complex64]) -> Self {
        let parts: Vec<f64> = values.iter().flat_map(|z| [z.re, z.im]).collect();
        let data = TensorData::new(parts, [2 * values.len()]).convert_dtype(dtype);
        let client = client(site);
        Self { handle: client.create_from_slice(data.as_bytes()), client, dtype, len: values.len() }
    }

    /// Binds it as a slice with `per_value` items to each complex value.
    pub fn arg(&self, per_value: usize) -> BufferArg {
        assert!(per_value <= 2);
        // SAFETY: the buffer holds `len` values, and the kernels bind them as pairs or as parts.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.len * per_value) }
    }

    pub fn read(&self) -> Vec<Complex64> {
        let bytes = self.client.read_one(self.handle.clone()).expect("the kernel ran");
        let parts: Vec<f64> =
            TensorData::from_bytes(bytes, [2 * self.len], self.dtype).iter().collect();
        parts.chunks(2).map(|pair| c(pair[0], pair[1])).collect()
    }
}

/// A launch of at least `len` units, with as many to a cube as run at once on a CPU.
pub fn grid(client: &Client, len: usize) -> (CubeCount, CubeDim) {
    let units = client.properties().hardware.max_units_per_cube.min(64);
    (CubeCount::new_1d((len as u32).div_ceil(units)), CubeDim::new_1d(units))
}
