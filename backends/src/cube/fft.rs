//! Fourier transforms with their cached plans, and overlap-add.

use std::sync::{Arc, LazyLock};

use argand_ops::expr::Kind;
use argand_ops::kernels::fft::{DevicePlan, fft, filter, overlap_add, prepare_fft};
use argand_ops::plan::fft::{LineMemory, Problem, Transform};
use burn_core::tensor::DType;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{CubeBackend, CubeDevice};

use super::tensor::{Context, computed_in, expression, is_reusable, view};
use crate::cache::Cache;
use crate::call::{FftSpec, FilterSpec};
use crate::extension::Execute;
use crate::{OverlapAddSpec, wide};

type Key = (CubeDevice, DType, Problem);

static PLANS: LazyLock<Cache<Key, Arc<DevicePlan>>> = LazyLock::new(Cache::new);

/// The plan of a `problem` with this `input`, given where its device holds a line.
fn plan(
    input: &CubeTensor,
    dtype: DType,
    problem: impl FnOnce(LineMemory) -> Problem,
) -> Arc<DevicePlan> {
    let context = Context::of(input);
    let (grid, problem) =
        (context.grid(), problem(context.table.memory(dtype).expect("it is a CubeCL device")));
    PLANS.get((input.device.clone(), wide(dtype), problem), || {
        let prepared = computed_in!(dtype, prepare_fft(grid, problem));
        // A failure may pass, as a lack of memory does, so such a plan is not kept.
        let bytes = prepared.is_written(grid.client).then(|| prepared.bytes());
        (Arc::new(prepared), bytes)
    })
}

impl Execute<CubeBackend> for FftSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), self.map.dtype);
        let prepared = |(transform, shape): (&Transform, Vec<usize>)| {
            (*transform, plan(&inputs[0], dtype, |memory| Problem::new(transform, &shape, memory)))
        };
        let transforms: Vec<_> = self.steps().map(prepared).collect();
        let spare = is_reusable(&inputs[0]).then_some(&inputs[0].handle);
        let out = context.empty(&self.output_shape(), self.output_kind(), dtype);
        let target = view(&out, self.output_kind());
        let elements = expression(&inputs, &self.map);
        computed_in!(dtype, fft(context.grid(), &elements, &transforms, &target, spare));
        vec![out]
    }
}

impl Execute<CubeBackend> for FilterSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), self.factor.dtype);
        let (map, forward) = (&self.forward.map, &self.forward.transforms[0]);
        let prepared =
            plan(&inputs[0], dtype, |memory| Problem::new(forward, &map.shape, memory).filtering());
        let (own, theirs) = inputs.split_at(map.windows.len());
        let (elements, factor) = (expression(own, map), expression(theirs, &self.factor));
        let out = context.empty(&self.output_shape(), Kind::Complex, dtype);
        let (transforms, target) = ([forward, &self.inverse], view(&out, Kind::Complex));
        computed_in!(
            dtype,
            filter(context.grid(), &elements, &factor, transforms, &prepared, &target)
        );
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
