//! Products of matrices.

use argand_ops::kernels::launch::Labelled;
use argand_ops::kernels::matmul::Product;
use argand_ops::plan::matmul::Groups;
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Site, labelled};
use crate::ProductSpec;
use crate::extension::execute::Execute;

impl Execute<CubeBackend> for ProductSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (site, dtype) = (Site::of(&inputs[0]), inputs[0].dtype);
        let Self { lens, factors, result, method } = &self;
        let out = site.empty(&self.output_shape(), result.kind, dtype);
        let arrays = [(&inputs[0], &factors[0]), (&inputs[1], &factors[1]), (&out, result)];
        let arrays = arrays.map(|(tensor, factor)| labelled(tensor, factor, lens));
        let groups = Groups::new(lens, arrays.each_ref().map(Labelled::strides));
        let strategy = site.table.matmul_strategy(dtype.into(), groups.sizes(), method.forced);
        let product = Product { arrays, groups, grid: site.grid() };
        match dtype {
            DType::F64 => product.launch::<f64>(strategy, method.is_coarse),
            _ => product.launch::<f32>(strategy, method.is_coarse),
        }
        vec![out]
    }
}
