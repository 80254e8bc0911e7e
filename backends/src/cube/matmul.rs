//! Allocating the results of products and solves, and choosing their kernels.

use argand_ops::expr::Kind;
use argand_ops::kernels::launch::Labelled;
use argand_ops::kernels::matmul::{Multiplier, Product};
use argand_ops::plan::matmul::Groups;
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::computed_in;
use super::tensor::{Site, shown};
use crate::extension::fill::zeros;
use crate::table::{Primitive, Strategy};
use crate::{Factor, ProductSpec, SolveSpec};

pub(super) fn product(left: CubeTensor, right: CubeTensor, spec: &ProductSpec) -> CubeTensor {
    let ProductSpec { lens, factors, result, method } = spec;
    if lens.contains(&0) {
        return zeros::<CubeBackend>(spec.output_shape(), result.kind, &left);
    }
    let (site, precision) = (Site::of(&left), left.dtype.into());
    let out = site.empty(&spec.output_shape(), result.kind, left.dtype);
    let arrays = [(&left, &factors[0]), (&right, &factors[1]), (&out, result)];
    let arrays = arrays.map(|(tensor, factor)| labelled(tensor, factor, lens));
    let groups = Groups::new(lens, arrays.each_ref().map(Labelled::strides));
    let multiplier = match site.table.product_strategy(precision, groups.sizes(), method.forced) {
        Strategy::Registers => Multiplier::Registers,
        Strategy::TensorCores => Multiplier::TensorCores { is_coarse: method.is_coarse },
        Strategy::Panels => Multiplier::Panels,
        _ => Multiplier::Tiles,
    };
    let product = Product { arrays, groups, grid: site.grid(Primitive::Map, precision) };
    match out.dtype {
        DType::F64 => product.launch::<f64>(multiplier),
        _ => product.launch::<f32>(multiplier),
    }
    out
}

pub(super) fn solve(matrices: CubeTensor, given: CubeTensor, spec: &SolveSpec) -> CubeTensor {
    let site = Site::of(&matrices);
    let out = site.empty(&spec.output_shape(), Kind::Complex, matrices.dtype);
    if !spec.lens.contains(&0) {
        let arrays = [(&matrices, &spec.matrices), (&given, &spec.given), (&out, &spec.result())];
        let arrays = arrays.map(|(tensor, factor)| labelled(tensor, factor, &spec.lens));
        computed_in!(
            out.dtype,
            linalg::solve(site.grid(Primitive::Solve, out.dtype.into()), arrays.each_ref())
        );
    }
    out
}

fn labelled(tensor: &CubeTensor, factor: &Factor, lens: &[usize]) -> Labelled {
    let shown = shown(tensor, factor.kind, factor.window.as_ref());
    Labelled::new(shown, &factor.axes, lens, factor.is_conjugated)
}
