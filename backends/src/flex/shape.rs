//! Reshapes, joins, rolls and assignments on the host.

use argand_ops::Window;
use argand_ops::expr::Kind;
use argand_ops::layout::{Walk, dense_strides};
use burn_core::backend::TensorMetadata;
use burn_core::tensor::{DType, Shape};
use burn_flex::{Flex, FlexTensor};

use super::map::{dense, owned};
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::storage::{Elements, Part, tensor, with_part};
use crate::extension::{Execute, first};
use crate::{AssignSpec, CatSpec, ReshapeSpec, RollSpec, element_shape, stored_shape};

impl Execute<Flex> for ReshapeSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let ([mut tensor], shape) = (first(inputs), Shape::from(self.0));
        if tensor.dtype().is_float() && tensor.layout().reshape(shape.clone()).is_none() {
            // Burn would copy it on one thread.
            tensor = dense(tensor, Kind::Real);
        }
        vec![tensor.reshape(shape)]
    }
}

impl Execute<Flex> for CatSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let ((shape, places), kind) = (self.places(&inputs), self.kind);
        let mut whole = empty(stored_shape(&shape, kind), inputs[0].dtype());
        for ((input, window), place) in inputs.into_iter().zip(&self.windows).zip(&places) {
            if !place.shape().contains(&0) {
                let piece = Elements::new(input, kind).through(window.as_ref(), kind);
                with_part!(piece.dtype(), |P| copy::<P>(&piece, &mut whole, place, kind));
            }
        }
        vec![whole]
    }
}

impl Execute<Flex> for RollSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let ([tensor], kind) = (first(inputs), self.kind);
        let mut rolled = empty(tensor.shape(), tensor.dtype());
        for [from, to] in self.blocks(&element_shape(&tensor.shape(), kind)) {
            let block = Elements::new(tensor.clone(), kind).through(Some(&from), kind);
            with_part!(tensor.dtype(), |P| copy::<P>(&block, &mut rolled, &to, kind));
        }
        vec![rolled]
    }
}

impl Execute<Flex> for AssignSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let ([target, values], Self { window, kind }) = (first(inputs), self);
        let dtype = target.dtype();
        let mut target = owned(target, kind, dtype);
        with_part!(dtype, |P| copy::<P>(&Elements::new(values, kind), &mut target, &window, kind));
        vec![target]
    }
}

fn empty(shape: Shape, dtype: DType) -> FlexTensor {
    tensor(Buffer::<u8>::new(shape.num_elements() * dtype.size()), shape, dtype)
}

/// Writes `values` over what `window` shows of a reusable `target`.
fn copy<P: Part>(values: &Elements, target: &mut FlexTensor, window: &Window, kind: Kind) {
    let (shape, parts) = (element_shape(target.layout().shape(), kind), kind.parts());
    let (start, strides) = window.locate(&shape, &dense_strides(&shape, parts));
    let (slots, numbers) = (SharedSlice::new(target.storage_mut::<P>()), values.numbers::<P>());
    let walk = Walk::new(window.shape(), &[&strides, &values.strides]);
    // Threads must not meet at an element that the window shows twice.
    let task = if window.is_injective() { TASK } else { walk.count() };
    for_each(
        ranges(walk.count(), task),
        || (),
        |(), elements| {
            for (to, from) in walk.runs(0, elements.clone()).zip(walk.runs(1, elements)) {
                let copy_run = |at: isize, len: usize| {
                    // SAFETY: the task is alone, or no other has this element.
                    let slots =
                        unsafe { slots.piece((start + to.offset + at * to.step) as usize, len) };
                    slots.copy_from_slice(numbers.run(from.offset + at * from.step, len));
                };
                match kind {
                    _ if [to.step, from.step] == [parts as isize; 2] => copy_run(0, parts * to.len),
                    Kind::Real => (0..to.len as isize).for_each(|at| copy_run(at, 1)),
                    Kind::Complex => (0..to.len as isize).for_each(|at| copy_run(at, 2)),
                }
            }
        },
    );
}
