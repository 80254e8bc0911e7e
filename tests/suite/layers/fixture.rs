//! The weights, inputs and results of tests/reference/layers.py. The browser's tests use them too.

use std::sync::{LazyLock, Mutex, PoisonError};

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor};
use burn_argand::ComplexTensor;
use burn_argand::io::{self, LoadOptions, SafetensorsFile};
use num_complex::Complex64;

use crate::site::assert_near;

/// How the reference was trained.
pub const RATE: f64 = 1.0 / 128.0;
pub const STEPS: usize = 10;

static FIXTURE: &[u8] = include_bytes!("../../reference/layers.safetensors");

pub type Options<'a> = (&'a Device, DType);

pub fn complex<const D: usize>(numbers: Tensor<1>, shape: [usize; D]) -> ComplexTensor<D> {
    ComplexTensor::from_interleaved(numbers).reshape(shape)
}

pub fn flat<const D: usize>(z: ComplexTensor<D>) -> Tensor<1> {
    z.reshape([-1]).into_interleaved()
}

/// A layer, and its forward pass from the stored numbers of its input to those of its output.
pub struct Case<M> {
    pub name: &'static str,
    pub init: fn(Options) -> M,
    pub forward: fn(&M, Tensor<1>) -> Tensor<1>,
}

impl<M: Module> Case<M> {
    pub fn tensor(&self, name: &str, options: Options) -> Tensor<1> {
        let numbers: Vec<f64> = self.numbers(name).iter().map(|z| z.re).collect();
        Tensor::from_data(numbers.as_slice(), options)
    }

    pub fn loaded(&self, state: &str, options: Options) -> M {
        let (mut layer, prefix) = ((self.init)(options), format!("{}.{state}.", self.name));
        let how = LoadOptions::new().rename(|name| Some(name.strip_prefix(&prefix)?.to_owned()));
        io::load_weights_from_bytes(&mut layer, FIXTURE, how.cast_to_module_dtype()).unwrap();
        layer
    }

    /// `backward` sums its elements.
    pub fn loss(&self, layer: &M, options: Options) -> Tensor<1> {
        (self.forward)(layer, self.tensor("input", options)) * self.tensor("seed", options)
    }

    #[track_caller]
    pub fn check(&self, name: &str, found: &[Complex64], bound: f64) {
        assert_near(found, &self.numbers(name), bound, &format!("{} {name}", self.name));
    }

    fn numbers(&self, name: &str) -> Vec<Complex64> {
        static FILE: LazyLock<Mutex<SafetensorsFile>> =
            LazyLock::new(|| Mutex::new(SafetensorsFile::from_bytes(FIXTURE).unwrap()));
        let mut file = FILE.lock().unwrap_or_else(PoisonError::into_inner);
        file.read(&format!("{}.{name}", self.name)).unwrap().to_vec()
    }
}
