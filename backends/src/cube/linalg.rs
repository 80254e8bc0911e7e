//! Linear systems.

use argand_ops::expr::Kind;
use argand_ops::kernels::linalg::solve;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Context, computed_in, labelled};
use crate::SolveSpec;
use crate::extension::Execute;
use crate::table::rules::SOLVE;

impl Execute<CubeBackend> for SolveSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, dtype) = (Context::of(&inputs[0]), inputs[0].dtype);
        let out = context.empty(&self.output_shape(), Kind::Complex, dtype);
        let arrays =
            [(&inputs[0], &self.matrices), (&inputs[1], &self.rhs), (&out, &self.result())];
        let arrays = arrays.map(|(tensor, factor)| labelled(tensor, factor, &self.lens));
        computed_in!(
            dtype,
            solve(context.grid(), context.strategy(&SOLVE, dtype), arrays.each_ref())
        );
        vec![out]
    }
}
