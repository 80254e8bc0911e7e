//! Fourier transforms with their cached plans, and overlap-add.

use std::sync::{Arc, LazyLock};

use argand_ops::expr::Kind;
use argand_ops::kernels::fft::{DevicePlan, fft, overlap_add, prepare_fft};
use argand_ops::plan::fft::{Problem, Transform};
use burn_core::tensor::DType;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{CubeBackend, CubeDevice};

use super::tensor::{Context, computed_in, expression, is_reusable, view};
use crate::cache::Cache;
use crate::call::FftSpec;
use crate::extension::Execute;
use crate::{OverlapAddSpec, wide};

type Key = (CubeDevice, DType, Problem);

static PLANS: LazyLock<Cache<Key, Arc<DevicePlan>>> = LazyLock::new(Cache::new);

impl Execute<CubeBackend> for FftSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), self.map.dtype);
        let (grid, memory) =
            (context.grid(), context.table.memory(dtype).expect("it is a CubeCL device"));
        let prepared = |(transform, shape): (&Transform, Vec<usize>)| {
            let problem = Problem::new(transform, &shape, memory);
            let prepared = PLANS.get((inputs[0].device.clone(), wide(dtype), problem), || {
                let prepared = computed_in!(dtype, prepare_fft(grid, problem));
                // A failure may pass, as a lack of memory does, so such a plan is not kept.
                let bytes = prepared.is_written(grid.client).then(|| prepared.bytes());
                (Arc::new(prepared), bytes)
            });
            (*transform, prepared)
        };
        let transforms: Vec<_> = self.steps().map(prepared).collect();
        let spare = is_reusable(&inputs[0]).then_some(&inputs[0].handle);
        let out = context.empty(&self.output_shape(), self.output_kind(), dtype);
        let target = view(&out, self.output_kind());
        let elements = expression(&inputs, &self.map);
        computed_in!(dtype, fft(grid, &elements, &transforms, &target, spare));
        vec![out]
    }
}

impl Execute<CubeBackend> for OverlapAddSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, frames) = (Context::of(&inputs[0]), &inputs[0]);
        let out = context.empty(&[frames.meta.shape()[0], self.len], Kind::Real, frames.dtype);
        let [frames, target] = [frames, &out].map(|tensor| view(tensor, Kind::Real));
        computed_in!(out.dtype, overlap_add(context.grid(), &frames, self.hop, &target));
        vec![out]
    }
}
