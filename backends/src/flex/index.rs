//! Gather and scatter on the host. Updates are applied in the order of their positions.

use argand_ops::expr::Kind;
use argand_ops::layout::{Walk, dense_strides};
use argand_ops::{Combiner, Complex};
use burn_core::backend::ops::{FloatTensorOps, IntTensorOps};
use burn_core::tensor::{DType, Element, IntDType};
use burn_flex::{Flex, FlexTensor};

use super::memory::zeros;
use super::storage::{Elements, Part, element, numbers, numbers_mut, tensor, with_part};
use crate::call::ScatterSpec;
use crate::extension::{Execute, first};
use crate::{
    CheckIndicesSpec, GatherSpec, ScatterPrefixSpec, SortSpec, element_shape, stored_shape,
};

impl Execute<Flex> for GatherSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| gather::<P>(first(inputs), self))]
    }
}

impl Execute<Flex> for ScatterSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| scatter::<P>(first(inputs), self))]
    }
}

impl Execute<Flex> for ScatterPrefixSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| prefix::<P>(first(inputs), self))]
    }
}

impl Execute<Flex> for CheckIndicesSpec {
    fn execute(self, mut inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let indices = Flex::int_cast(inputs.remove(0), IntDType::I64).to_contiguous();
        let all = &numbers::<i64>(&indices)[..indices.layout().num_elements()];
        let any = all.iter().any(|&index| !(0..self.bound as i64).contains(&index));
        vec![tensor(vec![i32::from(any)], [1].into(), DType::I32)]
    }
}

impl Execute<Flex> for SortSpec {
    fn execute(self, _: Vec<FlexTensor>) -> Vec<FlexTensor> {
        unreachable!("Flex applies updates in order, and its table has no row that sorts")
    }
}

fn gather<P: Part>([source, indices]: [FlexTensor; 2], spec: GatherSpec) -> FlexTensor {
    let axis = (spec.dim, complex_shape(&source)[spec.dim]);
    let shape = spec.output_shape(source.layout().shape(), indices.layout().shape());
    let mut out: Vec<P> = zeros(2 * shape.iter().product::<usize>());
    let source = Elements::new(source, Kind::Complex);
    let numbers = source.numbers::<P>();
    Lookup::new(indices, &shape, axis, &source.strides).pairs().for_each(|(position, offset)| {
        out[2 * position..][..2].copy_from_slice(numbers.run(offset, 2));
    });
    tensor(out, stored_shape(&shape, Kind::Complex), P::dtype())
}

fn scatter<P: Part>([target, values, indices]: [FlexTensor; 3], spec: ScatterSpec) -> FlexTensor {
    let lookup = Lookup::for_scatter(&target, indices, &values, spec.dim);
    let mut target = writable::<P>(target);
    let values = values.to_contiguous();
    let (slots, values) = (numbers_mut::<P::Wide>(&mut target), numbers::<P>(&values));
    let combiner = spec.update.combiner();
    lookup.pairs().for_each(|pair| {
        update(slots, values, pair, combiner);
    });
    Flex::float_cast(target, P::dtype().into())
}

fn prefix<P: Part>(
    [target, values, indices]: [FlexTensor; 3],
    ScatterPrefixSpec { scatter: spec, reverse }: ScatterPrefixSpec,
) -> FlexTensor {
    let mut pairs: Vec<_> =
        Lookup::for_scatter(&target, indices, &values, spec.dim).pairs().collect();
    if reverse {
        pairs.reverse();
    }
    let shape = values.layout().shape().clone();
    let mut target = writable::<P>(target);
    let values = values.to_contiguous();
    let (slots, values) = (numbers_mut::<P::Wide>(&mut target), numbers::<P>(&values));
    let mut found: Vec<P> = zeros(shape.num_elements());
    for pair in pairs {
        let held = update(slots, values, pair, spec.update.combiner());
        found[2 * pair.0..][..2].copy_from_slice(&[P::store(held.re), P::store(held.im)]);
    }
    tensor(found, shape, P::dtype())
}

/// Applies the value at `position` to the slot at `offset`, and returns what that held.
#[inline]
fn update<P: Part>(
    slots: &mut [P::Wide],
    values: &[P],
    (position, offset): (usize, isize),
    combiner: Combiner,
) -> Complex<P::Wide> {
    let slot = &mut slots[offset as usize..][..2];
    let held = element(slot);
    let result = combiner.apply(held, element(&values[2 * position..][..2]));
    slot.copy_from_slice(&[result.re, result.im]);
    held
}

/// The tensor in row-major order and in the compute precision, so that it is rounded only once.
fn writable<P: Part>(tensor: FlexTensor) -> FlexTensor {
    let wide = Flex::float_cast(tensor, P::Wide::dtype().into());
    if wide.is_contiguous() { wide } else { wide.to_contiguous() }
}

fn complex_shape(tensor: &FlexTensor) -> Vec<usize> {
    element_shape(tensor.layout().shape(), Kind::Complex)
}

/// Pairs each element of a shape with the element of an indexed array that its index chooses.
struct Lookup {
    indices: Elements,
    /// Over the indices, and over the indexed array with its axis `dim` held at zero.
    walk: Walk,
    dim_stride: isize,
    bound: i64,
}

impl Lookup {
    fn new(
        indices: FlexTensor,
        shape: &[usize],
        (dim, bound): (usize, usize),
        indexed: &[isize],
    ) -> Self {
        let indices = Elements::new(Flex::int_cast(indices, IntDType::I64), Kind::Real);
        let mut one_layer = indexed.to_vec();
        let dim_stride = core::mem::take(&mut one_layer[dim]);
        let walk = Walk::new(shape, &[&indices.strides, &one_layer]);
        Self { indices, walk, dim_stride, bound: bound as i64 }
    }

    /// From `values` to a row-major copy of `target`.
    fn for_scatter(
        target: &FlexTensor,
        indices: FlexTensor,
        values: &FlexTensor,
        dim: usize,
    ) -> Self {
        let slots = complex_shape(target);
        Self::new(indices, &complex_shape(values), (dim, slots[dim]), &dense_strides(&slots, 2))
    }

    /// The position of each element whose index is in range, and the offset of its partner.
    fn pairs(&self) -> impl Iterator<Item = (usize, isize)> {
        let indices = self.indices.numbers::<i64>();
        let offsets = self.walk.offsets(0).zip(self.walk.offsets(1));
        offsets.enumerate().filter_map(move |(position, (at, base))| {
            let index = indices.run(at, 1)[0];
            (0..self.bound)
                .contains(&index)
                .then(|| (position, base + index as isize * self.dim_stride))
        })
    }
}
