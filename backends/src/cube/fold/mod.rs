//! Allocating the results of reductions and scans.

pub(super) mod slabs;

use argand_ops::expr::Kind;
use argand_ops::kernels::fold::Reduction;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Site, expression, view};
use crate::cube::computed_in;
use crate::extension::fill::reduce_nothing;
use crate::table::Primitive;
use crate::{ReduceSpec, ScanSpec, Tensors};

pub(super) fn reduce(inputs: Vec<CubeTensor>, spec: &ReduceSpec) -> Vec<CubeTensor> {
    let &ReduceSpec { ref map, ref axes, fold, divisor, .. } = spec;
    if map.shape.contains(&0) {
        return reduce_nothing(&Tensors::<CubeBackend>::of_any_kind(inputs), spec).into_any_kind();
    }
    let site = Site::of(&inputs[0]);
    let allocate = |(kind, dtype)| {
        let output = site.empty(&spec.output_shape(), kind, dtype);
        (view(&output, kind), output)
    };
    let (views, outputs): (Vec<_>, Vec<_>) = spec.outputs().into_iter().map(allocate).unzip();
    let grid = site.grid(Primitive::Fold, map.dtype.into());
    let reduction = Reduction { axes, fold, divisor, outputs: &views };
    computed_in!(map.dtype, fold::reduce(grid, &expression(&inputs, map), reduction));
    outputs
}

pub(super) fn scan(inputs: Vec<CubeTensor>, ScanSpec { map, scan }: &ScanSpec) -> CubeTensor {
    let site = Site::of(&inputs[0]);
    let out = site.empty(&map.shape, Kind::Complex, map.dtype);
    if !map.shape.contains(&0) {
        let grid = site.grid(Primitive::Fold, map.dtype.into());
        let target = view(&out, Kind::Complex);
        computed_in!(map.dtype, fold::scan(grid, &expression(&inputs, map), *scan, &target));
    }
    out
}
