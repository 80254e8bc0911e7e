//! Scatter, by the strategy that the dispatch table gives.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::Program;
use argand_ops::kernels::index::{Indexing, Scatter, scatter_words};
use argand_ops::{Fold, nodes};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::ops::reshape;
use burn_cubecl::tensor::CubeTensor;
use half::{bf16, f16};
use num_complex::Complex64;

use super::{is_empty, zeros_beside};
use crate::cube::computed_in;
use crate::cube::fold::reduce;
use crate::cube::map::{converted, dense, map, owned};
use crate::cube::tensor::{Site, view};
use crate::table::{Primitive, Strategy};
use crate::{MapSpec, ReduceSpec, ScatterSpec, Update, element_shape, filled, wide};

pub(crate) fn scatter(
    tensor: CubeTensor,
    indices: Vec<CubeTensor>,
    values: CubeTensor,
    ScatterSpec { dim, update, choice }: ScatterSpec,
) -> CubeTensor {
    if is_empty(&tensor) || is_empty(&values) {
        return tensor;
    }
    let site = Site::of(&tensor);
    let dtype = tensor.dtype;
    let (updates, slots) = (values.meta.num_elements() / 2, tensor.meta.num_elements() / 2);
    let strategy = site
        .table
        .scatter_strategy("scatter", (update, dtype.into()), (updates, slots), choice)
        .unwrap_or_else(|error| panic!("{error}"));
    let grid = site.grid(Primitive::Gather, dtype.into());
    let values = if strategy == Strategy::SortedSegments { dense(values) } else { values };

    let launch = |target: &CubeTensor, copies| {
        let scatter = Scatter {
            target: &view(target, Complex),
            copies,
            indexing: Indexing { indices: &view(&indices[0], Real), dim },
            values: &view(&values, Complex),
            update: update.combiner(),
        };
        match (strategy, update, target.dtype) {
            (Strategy::SortedSegments, ..) => {
                let sorted = indices.get(1).map(|sorted| sorted.handle.clone());
                computed_in!(dtype, index::scatter_sorted(grid, scatter, sorted));
            }
            (Strategy::LinkedLists, ..) => {
                let heads = zeros_beside(target, [copies * slots].into(), DType::U32);
                computed_in!(dtype, index::scatter_lists(grid, scatter, &heads.handle));
            }
            (Strategy::CoreCopies, ..) => {
                computed_in!(dtype, index::scatter_by_cores(grid, scatter))
            }
            (Strategy::AtomicParts | Strategy::AtomicCopies, Update::Add, _) => {
                computed_in!(dtype, index::scatter_add_parts(grid, scatter));
            }
            (.., DType::F16) => scatter_words::<f16>(grid, scatter),
            (.., DType::BF16) => scatter_words::<bf16>(grid, scatter),
            _ => scatter_words::<f32>(grid, scatter),
        }
    };

    let accumulates = matches!(update, Update::Add | Update::Mul);
    match site.table.copies(strategy, update, (updates, slots)) {
        copies @ 2.. => through_copies(tensor, copies, update, launch),
        // Half precision is rounded once, and not at every update.
        _ if accumulates && dtype != wide(dtype) => {
            let out = converted(tensor, Complex, wide(dtype));
            launch(&out, 1);
            converted(out, Complex, dtype)
        }
        _ => {
            let out = owned(tensor, Complex);
            launch(&out, 1);
            out
        }
    }
}

/// Lets `launch` add or multiply into copies of the slots, which start as the identity, and then
/// applies those to `tensor`.
fn through_copies(
    tensor: CubeTensor,
    copies: usize,
    update: Update,
    launch: impl Fn(&CubeTensor, usize),
) -> CubeTensor {
    let (dtype, stored) = (tensor.dtype, tensor.meta.shape().clone());
    let shape = element_shape(&stored, Complex);
    let (fold, identity) = match update {
        Update::Add => (Fold::Sum, -Complex64::ZERO),
        _ => (Fold::Product, Complex64::ONE),
    };
    let mut stacked = shape.clone();
    stacked[0] *= copies;
    let all = filled::<CubeBackend>(stacked, (Complex, wide(dtype)), identity, &tensor.device);
    launch(&all, copies);

    let all = reshape(all, [copies, stored.num_elements()].into());
    let rows = MapSpec::copy(vec![copies, stored.num_elements() / 2], wide(dtype));
    let total = reduce(vec![all], &ReduceSpec::new(rows, vec![0], fold)).remove(0);

    let mut p = Program::default();
    let (held, change, one) = (p.input(Complex), p.input(Complex), p.scalar(0));
    let result = match update {
        Update::Add => nodes!(p, Add(held, change)),
        // A slot that got no update keeps its bits, even if it is infinite.
        _ => nodes!(p, Select(Equal(change, one), held, Mul(held, change))),
    };
    p.output(result, Complex);
    let spec = MapSpec { scalars: vec![identity], ..MapSpec::new(p, shape, dtype) };
    map(vec![tensor, reshape(total, stored)], &spec, dtype).remove(0)
}
