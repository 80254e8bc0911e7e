//! Reading and updating by index, and checking and sorting indices.

mod check;
mod scatter;

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::kernels::index::{Indexing, gather, scatter_prefix, sort_slices};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use self::check::FlagRead;
use super::map::dense;
use super::tensor::{Context, computed_in, view};
use crate::extension::{Execute, first};
use crate::{GatherSpec, ScatterPrefixSpec, SortIndicesSpec, element_shape};

impl Execute<CubeBackend> for GatherSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, tensor, indices) = (Context::of(&inputs[0]), &inputs[0], &inputs[1]);
        let shape = self.output_shape(tensor.meta.shape(), indices.meta.shape());
        let out = context.empty(&shape, Complex, tensor.dtype);
        let flag = self.check.gives_flag().then(|| context.flags(1));
        let flag_view = flag.as_ref().map(|flag| view(flag, Real));
        let indexing =
            Indexing { indices: &view(indices, Real), dim: self.dim, flag: flag_view.as_ref() };
        let [source, target] = [tensor, &out].map(|tensor| view(tensor, Complex));
        let mut read = None;
        let on_checked = || read = FlagRead::start(&self.check, flag.as_ref());
        computed_in!(out.dtype, gather(context.grid(), &source, indexing, &target, on_checked));
        read.map(FlagRead::finish);
        [out].into_iter().chain(flag).collect()
    }
}

impl Execute<CubeBackend> for ScatterPrefixSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [tensor, values, indices] = first(inputs);
        let (context, dtype, Self { scatter, reverse }) =
            (Context::of(&tensor), tensor.dtype, self);
        let out = context.empty(&element_shape(values.meta.shape(), Complex), Complex, dtype);
        let [slots, values] = [tensor, values].map(|tensor| view(&dense(tensor, Complex), Complex));
        let indexing = Indexing { indices: &view(&indices, Real), dim: scatter.dim, flag: None };
        let (update, target) = (scatter.update.combiner(), view(&out, Complex));
        computed_in!(
            dtype,
            scatter_prefix(context.grid(), &slots, indexing, &values, update, reverse, &target)
        );
        vec![out]
    }
}

impl Execute<CubeBackend> for SortIndicesSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [indices] = first(inputs);
        let indexing = Indexing { indices: &view(&indices, Real), dim: 0, flag: None };
        let entries = sort_slices(Context::of(&indices).grid(), indexing, self.bound);
        let shape = [2 * indices.meta.num_elements()].into();
        vec![CubeTensor::new_contiguous(indices.client, indices.device, shape, entries, DType::U32)]
    }
}
