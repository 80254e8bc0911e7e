//! Ordering complex values.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::kernels::sort::argsort;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::map::dense;
use super::tensor::{Context, computed_in, view};
use crate::ArgsortSpec;
use crate::extension::{Execute, first};

impl Execute<CubeBackend> for ArgsortSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [values] = first(inputs).map(|values| dense(values, Complex));
        let context = Context::of(&values);
        let out = context.empty(&self.output_shape(values.meta.shape()), Real, self.index);
        computed_in!(
            values.dtype,
            argsort(
                context.grid(),
                &view(&values, Complex),
                self.sort,
                context.table.shared_bytes(),
                &view(&out, Real)
            )
        );
        vec![out]
    }
}
