//! The weights of modules, from PyTorch and in the files of every release.

use std::fs;

use burn::module::{Module, Param, ParamId};
use burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig};
use burn::tensor::{Bool, DType, Device, Int, Tensor};
use burn_argand::io::{self, LoadOptions, SafetensorsFile};
use burn_argand::nn::*;
use burn_argand::{ComplexData, ComplexParam, ComplexTensor, RealTensorExt};
use burn_store::ModuleSnapshot;

use super::{Folder, assert_refused};
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.table.supports(DType::F16.into()) {
        add!(tests, files_of_release_0_1_open);
    }
    add!(tests, doubles_are_not_narrowed_unasked, integers_and_booleans);
    // Burn's real layers need shared memory, and round to TF32 on CUDA.
    if tests.site.runtime == Runtime::Flex {
        add!(
            tests,
            a_mixed_model_goes_both_ways,
            a_misfit_changes_nothing,
            a_cut_record_is_refused
        );
    }
}

#[derive(Module, Debug)]
struct Mixed {
    lift: Linear,
    norm: BatchNorm,
    layers: Vec<ComplexLinear>,
    pairs: ComplexParam<2>,
    gain: ComplexParam<1>,
}

impl Mixed {
    fn new(device: &Device) -> Self {
        Self {
            lift: LinearConfig::new(2, 3).init(device),
            norm: BatchNormConfig::new(3).init(device),
            layers: (0..2).map(|_| ComplexLinearConfig::new(3, 3).init(device)).collect(),
            pairs: ComplexInitializer::Zeros.init([3, 2], 1, 1, device),
            gain: ComplexInitializer::Zeros.init([1], 1, 1, device),
        }
    }

    fn forward(&self, x: Tensor<2>) -> ComplexTensor<2> {
        let z = self.norm.forward(self.lift.forward(x)).complex();
        self.layers.iter().fold(z, |z, layer| layer.forward(z)).matmul(self.pairs.val())
            * self.gain.val().unsqueeze::<2>()
    }
}

/// The path, type, shape and bytes of everything in its record.
fn contents(module: &impl Module) -> Vec<(String, DType, Vec<usize>, Vec<u8>)> {
    let all = module.collect(None, None, false).into_iter();
    all.map(|one| {
        (one.name.clone(), one.dtype, one.shape.to_vec(), one.into_bytes().unwrap().to_vec())
    })
    .collect()
}

fn a_mixed_model_goes_both_ways(site: &Site) {
    let (folder, device) = (Folder::new(), &site.device);
    let mut model = Mixed::new(&device.clone().autodiff());
    let id = model.pairs.id();
    io::load_weights(&mut model, folder.path("mixed.safetensors")).unwrap();
    assert!(model.pairs.val().is_require_grad() && model.pairs.id() == id);
    let mut file = SafetensorsFile::open(folder.path("tensors.safetensors")).unwrap();
    let found = model.valid().forward(file.load("input", device).unwrap().real());
    assert_near(&found.values(), &file.read("output").unwrap().to_vec(), 1e-6, "the mixed model");

    let (path, mut again) = (folder.written("mixed.safetensors"), Mixed::new(device));
    io::save_weights(&model, &path).unwrap();
    io::load_weights(&mut again, &path).unwrap();
    assert_eq!(contents(&again), contents(&model));
    let [mut theirs, mut ours] =
        [folder.path("mixed.safetensors"), path].map(|path| SafetensorsFile::open(path).unwrap());
    for name in ours.names().to_vec().iter().filter(|name| *name != "pairs") {
        assert_eq!(ours.read(name).unwrap(), theirs.read(name).unwrap(), "{name}");
    }
}

fn a_misfit_changes_nothing(site: &Site) {
    let (folder, mut model) = (Folder::new(), Mixed::new(&site.device));
    let (path, before) = (folder.path("mixed.safetensors"), contents(&model));
    let swapped = |a: &'static str, b: &'static str| {
        let other = move |name: &str| {
            if name == a {
                b
            } else if name == b {
                a
            } else {
                name
            }
            .to_owned()
        };
        LoadOptions::new().rename(move |name| Some(other(name)))
    };
    let cases: [(_, &[&str]); 6] = [
        (swapped("gain", "other"), &["file lacks `gain`", "module lacks `other`"]),
        (swapped("gain", "other").allow_partial(), &["module lacks `other`"]),
        (swapped("gain", "layers.1.bias"), &["`gain`", "[1]", "[3]"]),
        (swapped("norm.running_var", "layers.1.bias"), &["`layers.1.bias`", "complex", "real"]),
        (swapped("norm.num_batches_tracked", "norm.running_var"), &["i64", "f32"]),
        (LoadOptions::new().rename(|_| Some("gain".into())), &["renamed to the same"]),
    ];
    for (options, words) in cases {
        assert_refused(io::load_weights_with(&mut model, &path, options), &path, words);
        assert_eq!(contents(&model), before);
    }
    io::load_weights_with(
        &mut model,
        &path,
        swapped("gain", "other").allow_partial().allow_unused(),
    )
    .unwrap();
    assert!(
        model.gain.val().values() == [c(0.0, 0.0)] && model.pairs.val().values()[0] != c(0.0, 0.0)
    );
}

#[derive(Module, Debug)]
struct Buffers {
    counts: Param<Tensor<1, Int>>,
    mask: Param<Tensor<1, Bool>>,
}

fn integers_and_booleans(site: &Site) {
    let (folder, device) = (Folder::new(), &site.device);
    let path = folder.path("buffers.safetensors");
    let buffers = |count: i64, flag: bool, dtype| Buffers {
        counts: Param::initialized(ParamId::new(), Tensor::from_data([count], (device, dtype))),
        mask: Param::initialized(ParamId::new(), Tensor::from_data([flag], device)),
    };
    let mut loaded = buffers(0, false, DType::I32);
    io::save_weights(&buffers(-7, true, DType::I64), &path).unwrap();
    io::load_weights(&mut loaded, &path).unwrap();
    assert_eq!(contents(&loaded), contents(&buffers(-7, true, DType::I32)));
    io::save_weights(&buffers(1 << 31, true, DType::I64), &path).unwrap();
    assert_refused(io::load_weights(&mut loaded, &path), &path, &["`counts`", "2147483648", "i32"]);
}

fn doubles_are_not_narrowed_unasked(site: &Site) {
    let (folder, data) = (Folder::new(), ComplexData::from([[c(0.1, -0.0)]]));
    let path = folder.path("double.safetensors");
    io::write_safetensors(&path, [("weight", &data)]).unwrap();
    let mut layer = ComplexEmbeddingConfig::new(1, 1).init(site.options());
    io::load_weights_with(&mut layer, &path, LoadOptions::new().cast_to_module_dtype()).unwrap();
    assert_equal(&layer.weight.val().values(), &[site.round(c(0.1, 0.0))]);
    if !site.table.supports(DType::F64.into()) {
        return assert_refused(io::load_weights(&mut layer, &path), &path, &["`weight`", "f64"]);
    }
    io::load_weights(&mut layer, &path).unwrap();
    io::save_weights(&layer, &path).unwrap();
    assert_eq!(SafetensorsFile::open(&path).unwrap().read("weight").unwrap(), data);
    let loaded =
        ComplexEmbeddingConfig::new(1, 1).init(site.options()).load_record(layer.into_record());
    assert_eq!(loaded.weight.val().into_data(), data);
}

/// Every layer that has parameters. Its fields must stay as they are, and so must the fixtures.
#[derive(Module, Debug)]
struct Released {
    half: ComplexParam<1>,
    linear: ComplexLinear,
    conv1d: ComplexConv1d,
    conv2d: ComplexConv2d,
    embedding: ComplexEmbedding,
    layer_norm: ComplexLayerNorm,
    batch_norm: ComplexBatchNorm,
    mod_relu: ModRelu,
    dropout: ComplexDropout,
    spectral1d: SpectralConv1d,
    spectral2d: SpectralConv2d,
    lru: Lru,
    pointwise: PointwiseConv<3>,
}

impl Released {
    fn new(device: &Device) -> Self {
        Self {
            half: ComplexInitializer::Zeros.init([2], 1, 1, device),
            linear: ComplexLinearConfig::new(3, 2).init(device),
            conv1d: ComplexConv1dConfig::new(1, 2, 3).init(device),
            conv2d: ComplexConv2dConfig::new([2, 1], [2, 3]).init(device),
            embedding: ComplexEmbeddingConfig::new(3, 2).init(device),
            layer_norm: ComplexLayerNormConfig::new(3).init(device),
            batch_norm: ComplexBatchNormConfig::new(3).init(device),
            mod_relu: ModReluConfig::new(2).init(device),
            dropout: ComplexDropoutConfig::new(0.5).init(),
            spectral1d: SpectralConv1dConfig::new(1, 2, 3).init(device),
            spectral2d: SpectralConv2dConfig::new([1, 2], [1, 3]).init(device),
            lru: LruConfig::new(3, 2).init(device),
            pointwise: PointwiseConvConfig::new(3, 2).init(device),
        }
    }
}

/// The stored numbers count up in halves from -0.0, through the fields in their order.
struct Counting(f32);

impl burn::module::ModuleMapper for Counting {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let dtype = if self.0 == 0.0 { DType::F16 } else { DType::F32 };
        let mut next = |_| {
            self.0 += 0.5;
            -(0.5 - self.0)
        };
        param.map(|old| {
            let numbers = (0..old.shape().num_elements()).map(&mut next).collect();
            Tensor::from_data(
                burn::tensor::TensorData::new(numbers, old.shape()),
                (&old.device(), dtype),
            )
        })
    }
}

fn files_of_release_0_1_open(site: &Site) {
    let (folder, device) = (Folder::new(), &site.device);
    let expected = Released::new(device).map(&mut Counting(0.0));
    let from_record = io::load_record(Released::new(device), folder.path("model-0.1.bpk")).unwrap();
    assert_eq!(from_record.linear.weight.val().values()[..2], [c(2.0, 2.5), c(3.0, 3.5)]);
    assert_eq!(contents(&from_record), contents(&expected));

    let mut from_weights = Released::new(device);
    io::load_weights(&mut from_weights, folder.path("model-0.1.safetensors")).unwrap();
    assert_eq!(contents(&from_weights), contents(&expected));

    let data: ComplexData =
        serde_json::from_slice(&fs::read(folder.path("model-0.1.json")).unwrap()).unwrap();
    assert_eq!(data, expected.half.val().into_data());
}

fn a_cut_record_is_refused(site: &Site) {
    let (folder, model) = (Folder::new(), Released::new(&site.device));
    let bytes = fs::read(folder.path("model-0.1.bpk")).unwrap();
    for len in (0..bytes.len()).rev().step_by(997).chain([5, 100]) {
        let path = folder.with("cut.bpk", &bytes[..len]);
        assert_refused(io::load_record(model.clone(), &path), &path, &["truncated"]);
    }
    let path = folder.path("model-0.1.bpk");
    assert_refused(io::load_record(model.lru, &path), &path, &["Missing", "nu_log"]);
}
