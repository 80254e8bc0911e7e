//! Reshapes, joins and assignments on the host.

use argand_ops::layout::{Walk, dense_strides};
use burn_core::backend::TensorMetadata;
use burn_flex::{Flex, FlexTensor};

use super::memory::zeros;
use super::storage::{Elements, Part, numbers_mut, tensor, with_part};
use crate::extension::{Execute, first, joined};
use crate::{AssignSpec, CatSpec, ReshapeSpec, element_shape};

impl Execute<Flex> for ReshapeSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![inputs[0].reshape(self.0.into())]
    }
}

impl Execute<Flex> for CatSpec {
    fn execute(self, pieces: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let (shape, dtype) = (self.joined(pieces.iter().map(FlexTensor::shape)), pieces[0].dtype());
        let whole = with_part!(dtype, |P| tensor(zeros::<P>(shape.num_elements()), shape, dtype));
        vec![joined::<Flex>(whole, pieces, self)]
    }
}

impl Execute<Flex> for AssignSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| assign::<P>(first(inputs), &self))]
    }
}

fn assign<P: Part>([target, values]: [FlexTensor; 2], spec: &AssignSpec) -> FlexTensor {
    let &AssignSpec { ref window, kind } = spec;
    let (shape, parts) = (element_shape(target.layout().shape(), kind), kind.parts());
    let (start, strides) = window.locate(&shape, &dense_strides(&shape, parts));
    let mut target = if target.is_contiguous() { target } else { target.to_contiguous() };

    let values = Elements::new(values, kind);
    let (slots, numbers) = (numbers_mut::<P>(&mut target), values.numbers::<P>());
    let walk = Walk::new(window.shape(), &[&strides, &values.strides]);
    let [to, from] = [0, 1].map(|array| walk.runs(array, 0..walk.count()));
    for (to, from) in to.zip(from) {
        let is_dense = [to.step, from.step] == [parts as isize; 2];
        let (count, len) = if is_dense { (1, parts * to.len) } else { (to.len as isize, parts) };
        for at in 0..count {
            let slots = &mut slots[(start + to.offset + at * to.step) as usize..][..len];
            slots.copy_from_slice(numbers.run(from.offset + at * from.step, len));
        }
    }
    target
}
