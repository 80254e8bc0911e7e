//! Scatter, by the strategy that the dispatch table gives.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::Program;
use argand_ops::kernels::index::{
    Indexing, Scatter, scatter_add_parts, scatter_lists, scatter_privatized, scatter_segmented,
    scatter_words,
};
use argand_ops::plan::ScatterStrategy::*;
use argand_ops::{Fold, nodes};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::ops::reshape;
use burn_cubecl::tensor::CubeTensor;
use half::{bf16, f16};
use num_complex::Complex64;

use crate::call::{MapSpec, ReduceSpec, ScatterSpec};
use crate::cube::fold::reduce_whole;
use crate::cube::map::{converted, dense, evaluate, owned};
use crate::cube::tensor::{Context, computed_in, view};
use crate::extension::{Execute, first};
use crate::{Update, element_shape, filled, wide};

impl Execute<CubeBackend> for ScatterSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let Self { dim, update, choice, is_checked } = self;
        let sorted = inputs.get(3).map(|sorted| sorted.handle.clone());
        let [tensor, values, indices] = first(inputs);
        let context = Context::of(&tensor);
        let dtype = tensor.dtype;
        let (updates, slots) = (values.meta.num_elements() / 2, tensor.meta.num_elements() / 2);
        let strategy = context
            .table
            .scatter_strategy("scatter", (update, dtype.into()), (updates, slots), choice)
            .unwrap_or_else(|error| panic!("{error}"))
            .expect("it is a CubeCL device");
        let grid = context.grid();
        let values = if strategy == SortedSegments { dense(values, Complex) } else { values };

        let flag = is_checked.then(|| context.flags(1));
        let flag_view = flag.as_ref().map(|flag| view(flag, Real));
        let launch = |target: &CubeTensor, copies| {
            let scatter = Scatter {
                target: &view(target, Complex),
                copies,
                indexing: Indexing {
                    indices: &view(&indices, Real),
                    dim,
                    flag: flag_view.as_ref(),
                },
                values: &view(&values, Complex),
                update: update.combiner(),
            };
            match (strategy, update, target.dtype) {
                (SortedSegments, ..) => {
                    computed_in!(dtype, scatter_segmented(grid, scatter, sorted.clone()));
                }
                (LinkedLists, ..) => {
                    let heads = context.zeros(copies * slots, DType::U32);
                    computed_in!(dtype, scatter_lists(grid, scatter, &heads.handle));
                }
                (CoreCopies, ..) => {
                    computed_in!(dtype, scatter_privatized(grid, scatter))
                }
                (AtomicParts | AtomicCopies, Update::Add, _) => {
                    computed_in!(dtype, scatter_add_parts(grid, scatter));
                }
                (.., DType::F16) => scatter_words::<f16>(grid, scatter),
                (.., DType::BF16) => scatter_words::<bf16>(grid, scatter),
                _ => scatter_words::<f32>(grid, scatter),
            }
        };

        let accumulates = matches!(update, Update::Add | Update::Mul);
        let updated = match context.table.copies(strategy, update, (updates, slots)) {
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
        };
        [updated].into_iter().chain(flag).collect()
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
    let total = reduce_whole(&[all], &ReduceSpec::new(rows, vec![0], fold)).remove(0);

    let mut p = Program::default();
    let (held, change, one) = (p.input(Complex), p.input(Complex), p.scalar(0));
    let result = match update {
        Update::Add => nodes!(p, Add(held, change)),
        // A slot that got no update keeps its bits, even if it is infinite.
        _ => nodes!(p, Select(Equal(change, one), held, Mul(held, change))),
    };
    p.output(result, Complex);
    let spec = MapSpec { scalars: vec![identity], ..MapSpec::new(p, shape, dtype) };
    evaluate(vec![tensor, reshape(total, stored)], &spec, dtype).remove(0)
}
