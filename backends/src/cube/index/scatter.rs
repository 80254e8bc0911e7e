//! Scatter, by the strategy that the dispatch table gives.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::Program;
use argand_ops::kernels::index::{
    BUCKETS, HIDES_A_READ, Indexing, Scatter, scatter_add_parts, scatter_buckets, scatter_lists,
    scatter_privatized, scatter_segmented, scatter_words,
};
use argand_ops::kernels::launch::View;
use argand_ops::plan::ScatterStrategy::*;
use argand_ops::{Fold, nodes};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::ops::reshape;
use burn_cubecl::tensor::CubeTensor;
use cubecl::server::Handle;
use half::{bf16, f16};
use num_complex::Complex64;

use super::check::FlagRead;
use crate::call::{CheckIndicesSpec, IndexCheck, MapSpec, ReduceSpec, ScatterSpec};
use crate::cube::fold::reduce_whole;
use crate::cube::map::{converted, dense, evaluate, owned};
use crate::cube::tensor::{Context, computed_in, view};
use crate::extension::{Execute, first};
use crate::{ScatterChoice, Update, element_shape, filled, wide};

impl Execute<CubeBackend> for ScatterSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let sorted = inputs.get(3).map(|sorted| sorted.handle.clone());
        let [tensor, values, indices] = first(inputs);
        let (context, op) = (Context::of(&tensor), (self.update, tensor.dtype.into()));
        let sizes = (values.meta.num_elements() / 2, tensor.meta.num_elements() / 2);
        let is_awaited = matches!(self.check, IndexCheck::Awaited(_));
        let (may_sample, along) = (
            is_awaited && self.choice == ScatterChoice::Fastest,
            (&indices.meta.shape()[..], self.dim),
        );
        let sample = may_sample.then(|| context.table.collision_sample(op, sizes, along)).flatten();
        let updates = Updates { spec: &self, values, indices, sorted, sizes };

        if sample.is_none() && !(is_awaited && sizes.0 >= HIDES_A_READ) {
            let flag = self.check.gives_flag().then(|| context.flags(1));
            let updated = updates.apply(tensor, self.choice, flag.as_ref(), None);
            FlagRead::start(&self.check, flag.as_ref()).map(FlagRead::finish);
            return [updated].into_iter().chain(flag).collect();
        }
        // The atomics are launched before the host knows the sample, and do nothing if that calls for a sort.
        let bound = element_shape(tensor.meta.shape(), Complex)[self.dim];
        let counts = CheckIndicesSpec { bound, sample }.launch(&updates.indices);
        let (read, words) = (FlagRead::start(&self.check, Some(&counts)), view(&counts, Real));
        let most = sample.map(|sample| sample.most);
        let mut updated = updates.apply(tensor, self.choice, None, most.map(|most| (&words, most)));
        if read.and_then(FlagRead::finish).zip(most).is_some_and(|(count, most)| count > most) {
            updated = updates.apply(updated, ScatterChoice::Deterministic, None, None);
        }
        let CubeTensor { client, device, handle, dtype, .. } = counts;
        vec![updated, CubeTensor::new_contiguous(client, device, [1].into(), handle, dtype)]
    }
}

/// All of a scatter but its slots.
struct Updates<'a> {
    spec: &'a ScatterSpec,
    values: CubeTensor,
    indices: CubeTensor,
    sorted: Option<Handle>,
    /// How many updates there are, and how many slots.
    sizes: (usize, usize),
}

impl Updates<'_> {
    fn apply(
        &self,
        tensor: CubeTensor,
        choice: ScatterChoice,
        flag: Option<&CubeTensor>,
        guard: Option<(&View, i32)>,
    ) -> CubeTensor {
        let (context, dtype) = (Context::of(&tensor), tensor.dtype);
        let (&ScatterSpec { dim, update, .. }, (updates, slots)) = (self.spec, self.sizes);
        let (grid, table) = (context.grid(), context.table);
        let strategy =
            table.scatter_strategy("scatter", (update, dtype.into()), self.sizes, choice);
        let strategy = match strategy.unwrap_or_else(|error| panic!("{error}")) {
            // The atomics of a whole slice coalesce.
            Some(Buckets)
                if choice == ScatterChoice::Fastest
                    && self.indices.meta.num_elements() < updates =>
            {
                AtomicWord
            }
            strategy => strategy.expect("it is a CubeCL device"),
        };
        let values = self.values.clone();
        let values = if strategy == SortedSegments { dense(values, Complex) } else { values };

        let flag = flag.map(|flag| view(flag, Real));
        let launch = |target: &CubeTensor, copies| {
            let scatter = Scatter {
                target: &view(target, Complex),
                copies,
                indexing: Indexing {
                    indices: &view(&self.indices, Real),
                    dim,
                    flag: flag.as_ref(),
                },
                values: &view(&values, Complex),
                update: update.combiner(),
                guard,
            };
            match (strategy, update, target.dtype) {
                (SortedSegments, ..) => {
                    computed_in!(dtype, scatter_segmented(grid, scatter, self.sorted.clone()));
                }
                (LinkedLists, ..) => {
                    let heads = context.zeros(copies * slots, DType::U32);
                    computed_in!(dtype, scatter_lists(grid, scatter, &heads.handle));
                }
                (Buckets, ..) => {
                    scatter_buckets(grid, scatter, &context.zeros(BUCKETS, DType::U32).handle)
                }
                (CoreCopies, ..) => computed_in!(dtype, scatter_privatized(grid, scatter)),
                (AtomicVector | AtomicParts | AtomicCopies, Update::Add, held) => {
                    let is_vector = strategy != AtomicParts && table.has_vector_add(held);
                    computed_in!(dtype, scatter_add_parts(grid, scatter, is_vector));
                }
                (.., DType::F16) => scatter_words::<f16>(grid, scatter),
                (.., DType::BF16) => scatter_words::<bf16>(grid, scatter),
                _ => scatter_words::<f32>(grid, scatter),
            }
        };

        let accumulates = matches!(update, Update::Add | Update::Mul);
        match table.copies(strategy, update, self.sizes) {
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
