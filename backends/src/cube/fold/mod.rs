//! Reductions and scans.

mod slabs;

use argand_ops::expr::Kind;
use argand_ops::kernels::fold::{Reduction, reduce, scan};
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Context, computed_in, expression, view};
use crate::extension::Execute;
use crate::table::rules::FOLD;
use crate::{ReduceSpec, ScanSpec};

impl Execute<CubeBackend> for ReduceSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        slabs::reduce(inputs, &self)
    }
}

impl Execute<CubeBackend> for ScanSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), self.map.dtype);
        let out = context.empty(&self.map.shape, Kind::Complex, dtype);
        let (source, target) = (expression(&inputs, &self.map), view(&out, Kind::Complex));
        computed_in!(
            dtype,
            scan(context.grid(), context.strategy(&FOLD, dtype), &source, self.scan, &target)
        );
        vec![out]
    }
}

/// Reduces an expression that fits one kernel.
pub(super) fn reduce_whole(inputs: &[CubeTensor], spec: &ReduceSpec) -> Vec<CubeTensor> {
    let (context, &ReduceSpec { ref map, ref axes, fold, divisor, .. }) =
        (Context::of(&inputs[0]), spec);
    let allocate = |(kind, dtype)| {
        let output = context.empty(&spec.output_shape(), kind, dtype);
        (view(&output, kind), output)
    };
    let (views, outputs): (Vec<_>, Vec<_>) = spec.output_types().into_iter().map(allocate).unzip();
    let strategy = context.strategy(&FOLD, map.dtype);
    let reduction = Reduction { strategy, axes, fold, divisor, outputs: &views };
    computed_in!(map.dtype, reduce(context.grid(), &expression(inputs, map), reduction));
    outputs
}
