//! Reading by index and checking indices on the host.

mod lookup;
mod scatter;

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use argand_ops::expr::Kind;
use argand_ops::vectorised;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::lookup::{Index, Lookup, Visitor, flag, readable};
use super::memory::Buffer;
use super::parallel::{TASK, for_each};
use super::storage::{Elements, Numbers, Part, numbers, tensor, with_part};
use crate::extension::{Execute, first};
use crate::{CheckIndicesSpec, GatherSpec, SortIndicesSpec, element_shape, stored_shape};

impl Execute<Flex> for GatherSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        with_part!(inputs[0].dtype(), |P| gather::<P>(first(inputs), self))
    }
}

impl Execute<Flex> for CheckIndicesSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [indices] = first(inputs).map(readable);
        let indices = if indices.is_contiguous() { indices } else { indices.to_contiguous() };
        vec![flag(match indices.dtype() {
            DType::I32 => has_bad_index::<i32>(&indices, self.bound),
            _ => has_bad_index::<i64>(&indices, self.bound),
        })]
    }
}

impl Execute<Flex> for SortIndicesSpec {
    fn execute(self, _: Vec<FlexTensor>) -> Vec<FlexTensor> {
        unreachable!("Flex applies updates in order, and its table has no row that sorts")
    }
}

fn has_bad_index<I: Index + Ord>(dense: &FlexTensor, bound: usize) -> bool {
    let (indices, found) =
        (&numbers::<I>(dense)[..dense.layout().num_elements()], AtomicBool::new(false));
    for_each(
        indices.chunks(8 * TASK),
        || (),
        |(), indices| {
            let ends = vectorised(
                #[inline(always)]
                || {
                    let mut ends = [indices[0]; 2];
                    for &index in indices {
                        ends = [Ord::min(ends[0], index), Ord::max(ends[1], index)];
                    }
                    ends
                },
            );
            found.fetch_or(ends.iter().any(|end| end.position() >= bound), Ordering::Relaxed);
        },
    );
    found.into_inner()
}

fn gather<P: Part>([source, indices]: [FlexTensor; 2], spec: GatherSpec) -> Vec<FlexTensor> {
    let axis = (spec.dim, element_shape(source.layout().shape(), Kind::Complex)[spec.dim]);
    let shape = spec.output_shape(source.layout().shape(), indices.layout().shape());
    let source = Elements::new(source, Kind::Complex);
    let lookup = Lookup::new(indices, &shape, axis, source.strides.clone());
    let mut out = Buffer::<[P; 2]>::new(lookup.count());
    for_each(
        out.chunks_mut(TASK).enumerate(),
        || (),
        |(), (task, out)| {
            let first = task * TASK;
            lookup.visit(first..first + out.len(), Gather { source: source.numbers(), out, first });
        },
    );
    let out = tensor(out, stored_shape(&shape, Kind::Complex), P::dtype());
    [out].into_iter().chain(spec.check.gives_flag().then(|| lookup.flag())).collect()
}

struct Gather<'a, P> {
    source: Numbers<'a, P>,
    /// The results from the position `first` on.
    out: &'a mut [[P; 2]],
    first: usize,
}

impl<P: Part> Visitor for Gather<'_, P> {
    #[inline(always)]
    fn pair(&mut self, position: usize, offset: isize) {
        self.out[position - self.first].copy_from_slice(self.source.run(offset, 2));
    }

    #[inline(always)]
    fn skip(&mut self, positions: Range<usize>) {
        self.out[positions.start - self.first..][..positions.len()].fill([P::zeroed(); 2]);
    }

    #[inline(always)]
    fn line(&mut self, first: usize, indices: &[impl Index], offset: isize, bound: usize) -> bool {
        let (line, mut has_bad_index) = (self.source.run(offset, 2 * bound).as_chunks().0, false);
        for (out, index) in self.out[first - self.first..].iter_mut().zip(indices) {
            *out = line.get(index.position()).copied().unwrap_or_else(|| {
                core::hint::cold_path();
                has_bad_index = true;
                [P::zeroed(); 2]
            });
        }
        has_bad_index
    }

    #[inline(always)]
    fn slice(&mut self, positions: Range<usize>, offset: isize) {
        let out = self.out[positions.start - self.first..][..positions.len()].as_flattened_mut();
        out.copy_from_slice(self.source.run(offset, out.len()));
    }
}
