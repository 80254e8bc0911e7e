//! Reducing a slab at a time what one kernel cannot: an expression that is too long, whose values must
//! be stored on the way, or more elements than 32-bit indices reach.

use argand_ops::Fold;
use argand_ops::expr::{Program, Stage};
use burn_core::backend::TensorMetadata;
use burn_core::backend::ops::IntTensorOps;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::reduce_whole;
use crate::call::{CatSpec, MapSpec, ReduceSpec};
use crate::cube::map::{converted, last_stage, stages};
use crate::cube::shape::cat;
use crate::cube::tensor::Context;
use crate::{SLAB, element_shape};

/// The kernels of a fold need indices up to four times its elements.
const MAX_NARROW: usize = 1 << 29;

/// The most slabs of one cut, whose results are held together.
const MAX_SLABS: usize = 64;

pub(super) fn reduce(inputs: Vec<CubeTensor>, spec: &ReduceSpec) -> Vec<CubeTensor> {
    let count: usize = spec.map.shape.iter().product();
    let slabs = if spec.map.is_staged {
        Slabs { inputs: &inputs, limit: SLAB, stages: Some(stages(&inputs, &spec.map)) }
    } else if count > MAX_NARROW && !Context::of(&inputs[0]).has_wide_indices() {
        Slabs { inputs: &inputs, limit: MAX_NARROW, stages: None }
    } else {
        return reduce_whole(&inputs, spec);
    };
    let layouts = spec.output_types();
    let index = layouts.get(1).map_or(spec.index, |&(_, index)| index);
    let mut outputs = slabs.reduce(&ReduceSpec { map: spec.map.widened(), index, ..spec.clone() });
    let (kind, dtype) = layouts[0];
    if outputs[0].dtype != dtype {
        outputs[0] = converted(outputs[0].clone(), kind, dtype);
    }
    outputs
}

struct Slabs<'a> {
    inputs: &'a [CubeTensor],
    /// The most elements of one.
    limit: usize,
    stages: Option<Vec<Stage>>,
}

impl Slabs<'_> {
    fn reduce(&self, spec: &ReduceSpec) -> Vec<CubeTensor> {
        let (shape, kind) = (&spec.map.shape, spec.output_types()[0].0);
        let count: usize = shape.iter().product();
        let is_kept = |axis| !spec.axes.contains(&axis);
        // A line of a product stays whole, since a part of it may be out of range.
        let can_cut =
            |&axis: &usize| shape[axis] > 1 && (is_kept(axis) || spec.fold != Fold::Product);
        let Some(axis) = spec.line_order().into_iter().find(can_cut).filter(|_| count > self.limit)
        else {
            return self.reduce_slab(spec);
        };

        let (len, layer) = (shape[axis], count / shape[axis]);
        let step = (self.limit / layer).max(len.div_ceil(MAX_SLABS));
        let (mut values, mut positions) = (Vec::new(), Vec::new());
        for start in (0..len).step_by(step) {
            let stored = self.inputs.iter().map(CubeTensor::shape);
            let map = spec.map.sliced(stored, axis, start..len.min(start + step));
            let mut outputs = self.reduce(&ReduceSpec { map, ..spec.clone() }).into_iter();
            values.extend(outputs.next());
            let skipped = if is_kept(axis) { 0 } else { (start * layer) as i64 };
            positions.extend(outputs.map(|own| CubeBackend::int_add_scalar(own, skipped.into())));
        }
        let values = cat(&values, &CatSpec::new(axis, kind, values.len()));
        let positions = spec.fold.has_positions().then(|| CubeBackend::int_cat(positions, axis));
        if is_kept(axis) {
            return [values].into_iter().chain(positions).collect();
        }

        // Each slab's result is already over the whole divisor.
        let fold =
            if matches!(spec.fold, Fold::Mean | Fold::Squares) { Fold::Sum } else { spec.fold };
        let shape = element_shape(values.meta.shape(), kind);
        let map = MapSpec::new(Program::copy(kind), shape, values.dtype);
        let mut outputs = reduce_whole(&[values], &ReduceSpec::new(map, vec![axis], fold));
        if let Some(positions) = positions {
            outputs[1] = CubeBackend::int_gather(axis, positions, outputs[1].clone());
        }
        outputs
    }

    fn reduce_slab(&self, spec: &ReduceSpec) -> Vec<CubeTensor> {
        let Some(stages) = &self.stages else { return reduce_whole(self.inputs, spec) };
        let (inputs, map) = last_stage(self.inputs, &spec.map, stages);
        reduce_whole(&inputs, &ReduceSpec { map, ..spec.clone() })
    }
}
