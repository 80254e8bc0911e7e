//! Reading and updating by index, and checking and sorting indices.

mod scatter;

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::kernels::index::{
    BUCKETS, CollisionSample, Indexing, count_collisions, find_bad_index, find_hottest, gather,
    scatter_prefix, sort_slices,
};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::map::dense;
use super::tensor::{Context, computed_in, view};
use crate::extension::{Execute, first};
use crate::{CheckIndicesSpec, GatherSpec, ScatterPrefixSpec, SortIndicesSpec, element_shape};

impl Execute<CubeBackend> for GatherSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, tensor, indices) = (Context::of(&inputs[0]), &inputs[0], &inputs[1]);
        let shape = self.output_shape(tensor.meta.shape(), indices.meta.shape());
        let out = context.empty(&shape, Complex, tensor.dtype);
        let flag = self.is_checked.then(|| context.flags(1));
        let flag_view = flag.as_ref().map(|flag| view(flag, Real));
        let indexing =
            Indexing { indices: &view(indices, Real), dim: self.dim, flag: flag_view.as_ref() };
        let [source, target] = [tensor, &out].map(|tensor| view(tensor, Complex));
        computed_in!(out.dtype, gather(context.grid(), &source, indexing, &target));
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

impl Execute<CubeBackend> for CheckIndicesSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let (context, Self { bound, sample }) = (Context::of(&inputs[0]), self);
        let (grid, indices) = (context.grid(), view(&inputs[0], Real));
        let flag = context.flags(1 + usize::from(sample.is_some()));
        find_bad_index(grid, &indices, bound, &flag.handle);
        match sample {
            Some(CollisionSample { dim, finds_hottest: true }) => {
                let buckets = context.zeros(BUCKETS, DType::I32);
                find_hottest(grid, &indices, dim, bound, [&flag.handle, &buckets.handle]);
            }
            Some(CollisionSample { dim, .. }) => {
                count_collisions(grid, &indices, dim, bound, &flag.handle)
            }
            None => {}
        }
        vec![flag]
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
