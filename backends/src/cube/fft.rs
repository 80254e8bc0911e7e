//! Finding the plans of Fourier transforms, and allocating their results.

use std::sync::{Arc, LazyLock};

use argand_ops::expr::Kind;
use argand_ops::kernels::fft::Prepared;
use argand_ops::plan::fft::{Problem, Transform};
use burn_core::tensor::DType;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{CubeBackend, CubeDevice};

use super::computed_in;
use super::tensor::{Site, expression, view};
use crate::cache::Cache;
use crate::extension::fill::{transform_nothing, zeros};
use crate::table::Primitive;
use crate::{FftSpec, Tensors, wide};

type Key = (CubeDevice, DType, Problem);

static PLANS: LazyLock<Cache<Key, Arc<Prepared>>> = LazyLock::new(Cache::new);

pub(super) fn fft(inputs: Tensors<CubeBackend>, spec: &FftSpec) -> CubeTensor {
    if let Some(zeros) = transform_nothing(&inputs, spec) {
        return zeros;
    }
    let (inputs, dtype) = (inputs.into_any_kind(), spec.map.dtype);
    let site = Site::of(&inputs[0]);
    let grid = site.grid(Primitive::Fft, dtype.into());
    let chip = site.table.chip(dtype).expect("every CubeCL device has a chip");
    let prepared = |(transform, shape): (&Transform, Vec<usize>)| {
        let problem = Problem::new(transform, &shape, chip);
        let prepared = PLANS.get((inputs[0].device.clone(), wide(dtype), problem), || {
            let prepared = computed_in!(dtype, fft::prepare_fft(grid, problem));
            // A failure may pass, as a lack of memory does, so such a plan is not kept.
            let bytes = prepared.is_written(grid.client).then(|| prepared.bytes());
            (Arc::new(prepared), bytes)
        });
        (*transform, prepared)
    };
    let transforms: Vec<_> = spec.steps().map(prepared).collect();
    let out = site.empty(&spec.output_shape(), spec.output_kind(), dtype);
    let target = view(&out, spec.output_kind());
    computed_in!(dtype, fft::fft(grid, &expression(&inputs, &spec.map), &transforms, &target));
    out
}

pub(super) fn overlap_add(frames: CubeTensor, hop: usize, len: usize) -> CubeTensor {
    let shape = vec![frames.meta.shape()[0], len];
    if shape.contains(&0) || frames.meta.shape().contains(&0) {
        return zeros::<CubeBackend>(shape, Kind::Real, &frames);
    }
    let site = Site::of(&frames);
    let out = site.empty(&shape, Kind::Real, frames.dtype);
    let grid = site.grid(Primitive::Map, frames.dtype.into());
    let [frames, target] = [&frames, &out].map(|tensor| view(tensor, Kind::Real));
    computed_in!(out.dtype, fft::overlap_add(grid, &frames, hop, &target));
    out
}
