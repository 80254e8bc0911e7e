//! Products of matrices.

use argand_ops::kernels::launch::Labelled;
use argand_ops::kernels::matmul::Matmul;
use argand_ops::plan::matmul::MatmulAxes;
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Context, labelled};
use crate::MatmulSpec;
use crate::extension::Execute;

impl Execute<CubeBackend> for MatmulSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), inputs[0].dtype);
        let Self { lens, factors, result, method } = &self;
        let out = context.empty(&self.output_shape(), result.kind, dtype);
        let arrays = [(&inputs[0], &factors[0]), (&inputs[1], &factors[1]), (&out, result)];
        let arrays = arrays.map(|(tensor, factor)| labelled(tensor, factor, lens));
        let groups = MatmulAxes::new(lens, arrays.each_ref().map(Labelled::strides));
        let strategy = context.table.matmul_strategy(dtype.into(), groups.sizes(), method.forced);
        let matmul = Matmul { arrays, groups, grid: context.grid(), update: None };
        match dtype {
            DType::F64 => matmul.launch::<f64>(strategy, method.allows_tf32),
            _ => matmul.launch::<f32>(strategy, method.allows_tf32),
        }
        vec![out]
    }
}
