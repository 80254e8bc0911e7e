//! Updating by index on the host. Each slot takes its updates in the order of their positions.

use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::layout::dense_strides;
use argand_ops::{Combiner, Complex, Order, Real};
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use super::lookup::{Index, Lookup, Visitor};
use crate::extension::{Execute, first};
use crate::flex::map::{dense, owned};
use crate::flex::memory::{Buffer, with_capacity};
use crate::flex::parallel::{TASK, for_each};
use crate::flex::specialized;
use crate::flex::storage::{Float, numbers, tensor};
use crate::{ScatterPrefixSpec, ScatterSpec, element_shape, wide};

impl Execute<Flex> for ScatterSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let (dtype, mut scatter) = (inputs[0].dtype(), Scatter::new(first(inputs), &self));
        if dtype == DType::F64 {
            scatter.apply::<f64>()
        } else {
            scatter.apply::<f32>()
        }
        let flag = self.check.gives_flag().then(|| scatter.lookup.flag());
        [owned(scatter.target, Kind::Complex, dtype)].into_iter().chain(flag).collect()
    }
}

impl Execute<Flex> for ScatterPrefixSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let (dtype, scatter) = (inputs[0].dtype(), Scatter::new(first(inputs), &self.scatter));
        let found = match dtype {
            DType::F64 => scatter.prefix::<f64>(self.reverse),
            _ => scatter.prefix::<f32>(self.reverse),
        };
        vec![owned(found, Kind::Complex, dtype)]
    }
}

/// Dense operands in the compute precision, so that a slot is rounded to half precision only once.
struct Scatter {
    target: FlexTensor,
    values: FlexTensor,
    lookup: Lookup,
    combiner: Combiner,
    /// The elements of the axes before the indexed one. No two of them update the same slot.
    outer: usize,
}

impl Scatter {
    fn new(
        [target, values, indices]: [FlexTensor; 3],
        &ScatterSpec { dim, update, .. }: &ScatterSpec,
    ) -> Self {
        let [slots, shape] =
            [&target, &values].map(|own| element_shape(own.layout().shape(), Kind::Complex));
        let dtype = wide(target.dtype());
        let widened = if values.dtype() == dtype {
            dense(values, Kind::Complex)
        } else {
            owned(values, Kind::Complex, dtype)
        };
        Self {
            target: owned(target, Kind::Complex, dtype),
            values: widened,
            lookup: Lookup::new(indices, &shape, (dim, slots[dim]), dense_strides(&slots, 2)),
            combiner: update.combiner(),
            outer: slots[..dim].iter().product(),
        }
    }

    fn apply<F: Float>(&mut self) {
        use {Combiner::*, Order::*};

        let &mut Self { ref mut target, ref values, ref lookup, combiner, outer } = self;
        let slots: &mut [Complex<F>] = bytemuck::cast_slice_mut(target.storage_mut::<F>());
        let values = bytemuck::cast_slice(&numbers::<F>(values)[..2 * lookup.count()]);
        let rows = TASK.div_ceil(lookup.count() / outer).min(outer);
        let (task_slots, task_values) = (slots.len() / outer * rows, lookup.count() / outer * rows);
        for_each(
            slots.chunks_mut(task_slots).enumerate(),
            || (),
            |(), (task, slots)| {
                let (first, elements) = (
                    task * task_slots,
                    task * task_values..lookup.count().min((task + 1) * task_values),
                );
                specialized!(
                    combiner,
                    |combiner| lookup.visit(elements, Updates { slots, first, values, combiner }),
                    Assign,
                    Add,
                    Mul,
                    Max(Magnitude),
                    Max(Lexicographic),
                    Min(Magnitude),
                    Min(Lexicographic)
                );
            },
        );
    }

    /// What each update finds in its slot.
    fn prefix<F: Float>(self, reverse: bool) -> FlexTensor {
        let Self { mut target, values, lookup, combiner, .. } = self;
        let mut pairs = with_capacity(lookup.count());
        lookup.visit(0..lookup.count(), &mut pairs);
        if reverse {
            pairs.reverse();
        }
        let (shape, mut found) = (values.layout().shape().clone(), Buffer::zeros(lookup.count()));
        let slots: &mut [Complex<F>] = bytemuck::cast_slice_mut(target.storage_mut::<F>());
        let values: &[Complex<F>] =
            bytemuck::cast_slice(&numbers::<F>(&values)[..2 * lookup.count()]);
        for (position, offset) in pairs {
            let slot = &mut slots[offset as usize / 2];
            found[position] = core::mem::replace(slot, combiner.apply(*slot, values[position]));
        }
        tensor(found, shape, F::dtype())
    }
}

impl Visitor for &mut Vec<(usize, isize)> {
    fn pair(&mut self, position: usize, offset: isize) {
        self.push((position, offset));
    }
}

struct Updates<'a, F: Real> {
    /// Those from the slot `first` on.
    slots: &'a mut [Complex<F>],
    first: usize,
    values: &'a [Complex<F>],
    combiner: Combiner,
}

impl<F: Real> Visitor for Updates<'_, F> {
    #[inline(always)]
    fn pair(&mut self, position: usize, offset: isize) {
        let slot = &mut self.slots[offset as usize / 2 - self.first];
        *slot = self.combiner.apply(*slot, self.values[position]);
    }

    #[inline(always)]
    fn line(&mut self, first: usize, indices: &[impl Index], offset: isize, bound: usize) -> bool {
        let (slots, mut has_bad_index) =
            (&mut self.slots[offset as usize / 2 - self.first..][..bound], false);
        for (&value, index) in self.values[first..].iter().zip(indices) {
            if let Some(slot) = slots.get_mut(index.position()) {
                *slot = self.combiner.apply(*slot, value);
            } else {
                core::hint::cold_path();
                has_bad_index = true;
            }
        }
        has_bad_index
    }

    #[inline(always)]
    fn slice(&mut self, positions: Range<usize>, offset: isize) {
        let slots = &mut self.slots[offset as usize / 2 - self.first..][..positions.len()];
        for (slot, &value) in slots.iter_mut().zip(&self.values[positions]) {
            *slot = self.combiner.apply(*slot, value);
        }
    }
}
