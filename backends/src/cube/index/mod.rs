//! Reading by index, and surveying and sorting indices.

pub(super) mod scatter;

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::kernels::index::{
    BUCKETS, Indexing, Sample, count_collisions, find_bad_index, find_hottest, sort_slices,
};
use burn_core::tensor::{DType, FloatDType};
use burn_cubecl::ops::numeric::zeros_client;
use burn_cubecl::tensor::CubeTensor;

use super::computed_in;
use super::map::dense;
use super::tensor::{Site, view};
use crate::shape::gathered_shape;
use crate::table::Primitive;
use crate::{ScatterSpec, element_shape, stored_shape};

pub(super) fn is_empty(tensor: &CubeTensor) -> bool {
    tensor.meta.num_elements() == 0
}

pub(super) fn zeros_beside(
    tensor: &CubeTensor,
    shape: burn_core::tensor::Shape,
    dtype: DType,
) -> CubeTensor {
    zeros_client(tensor.client.clone(), tensor.device.clone(), shape, dtype)
}

pub(super) fn gather(tensor: CubeTensor, indices: CubeTensor, dim: usize) -> CubeTensor {
    let site = Site::of(&tensor);
    let shape = gathered_shape(tensor.meta.shape(), indices.meta.shape(), dim);
    if is_empty(&tensor) || is_empty(&indices) {
        return zeros_beside(&tensor, stored_shape(&shape, Complex), tensor.dtype);
    }
    let out = site.empty(&shape, Complex, tensor.dtype);
    let grid = site.grid(Primitive::Gather, tensor.dtype.into());
    let indexing = Indexing { indices: &view(&indices, Real), dim };
    computed_in!(
        tensor.dtype,
        index::gather(grid, &view(&tensor, Complex), indexing, &view(&out, Complex))
    );
    out
}

pub(super) fn history(
    tensor: CubeTensor,
    indices: CubeTensor,
    values: CubeTensor,
    spec: ScatterSpec,
    reverse: bool,
) -> CubeTensor {
    let dtype = tensor.dtype;
    if is_empty(&tensor) || is_empty(&values) {
        return zeros_beside(&tensor, values.meta.shape().clone(), dtype);
    }
    let site = Site::of(&tensor);
    let out = site.empty(&element_shape(values.meta.shape(), Complex), Complex, dtype);
    let grid = site.grid(Primitive::Gather, dtype.into());
    let [target, values] = [tensor, values].map(|tensor| view(&dense(tensor), Complex));
    let indexing = Indexing { indices: &view(&indices, Real), dim: spec.dim };
    let combiner = spec.update.combiner();
    computed_in!(
        dtype,
        index::scatter_history(
            grid,
            &target,
            indexing,
            &values,
            combiner,
            reverse,
            &view(&out, Complex)
        )
    );
    out
}

pub(super) fn survey(indices: CubeTensor, bound: usize, sample: Option<Sample>) -> CubeTensor {
    let flag = zeros_beside(&indices, [1 + usize::from(sample.is_some())].into(), DType::I32);
    if !is_empty(&indices) {
        let site = Site::of(&indices);
        let grid = site.grid(Primitive::Gather, FloatDType::F32);
        let indices = view(&indices, Real);
        find_bad_index(grid, &indices, bound, &flag.handle);
        match sample {
            Some(Sample { dim, is_of_hottest: true }) => {
                let buckets = zeros_beside(&flag, [BUCKETS].into(), DType::I32);
                find_hottest(grid, &indices, dim, bound, [&flag.handle, &buckets.handle]);
            }
            Some(Sample { dim, .. }) => count_collisions(grid, &indices, dim, bound, &flag.handle),
            None => {}
        }
    }
    flag
}

pub(super) fn sort(indices: CubeTensor, bound: usize) -> CubeTensor {
    let site = Site::of(&indices);
    let grid = site.grid(Primitive::Gather, FloatDType::F32);
    let entries = sort_slices(grid, Indexing { indices: &view(&indices, Real), dim: 0 }, bound);
    let shape = [2 * indices.meta.num_elements()].into();
    CubeTensor::new_contiguous(indices.client, indices.device, shape, entries, DType::U32)
}
