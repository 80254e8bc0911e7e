//! A wave packet and a double slit, in a browser. `serve` builds the page, and page.js calls this.
#![cfg(target_family = "wasm")]

mod picture;
mod wave;

use burn::tensor::Device;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use wasm_bindgen_futures::js_sys::{Promise, Uint8ClampedArray};

use wave::Wave;

const STEPS_PER_FRAME: usize = 4;

/// The simulation, as JavaScript sees it.
#[wasm_bindgen]
pub struct Experiment {
    wave: Wave,
    backend: &'static str,
}

#[wasm_bindgen]
impl Experiment {
    /// Opens the browser's GPU, or else Flex.
    pub async fn open() -> Self {
        console_error_panic_hook::set_once();
        let (device, backend) = match Device::wgpu_options().init_async().await {
            Ok(device) => (device, "WebGPU"),
            Err(_) => (Device::flex(), "the CPU through Flex, since this browser offers no WebGPU"),
        };
        Self { wave: Wave::new(&device), backend }
    }

    /// What it runs on.
    pub fn backend(&self) -> String {
        self.backend.into()
    }

    /// The cells along a row, and along a column.
    pub fn size() -> Vec<usize> {
        vec![wave::WIDTH, wave::HEIGHT]
    }

    /// Starts a packet at a cell, with these wavenumbers.
    pub fn launch(&mut self, x: f64, y: f64, kx: f64, ky: f64) {
        self.wave.launch([x, y], [kx, ky]);
    }

    /// Advances the wave, and promises its pixels. The page may launch another packet meanwhile.
    pub fn frame(&mut self) -> Promise {
        (0..STEPS_PER_FRAME).for_each(|_| self.wave.step());
        let psi = self.wave.psi.try_to_vec_as_async::<f32>();
        future_to_promise(async {
            let psi = psi.await.map_err(JsError::from)?;
            Ok(Uint8ClampedArray::from(&picture::pixels(&psi)[..]).into())
        })
    }
}
