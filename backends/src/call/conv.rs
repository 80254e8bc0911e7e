//! Convolutions along any number of axes, in which the kernel is not flipped.
//!
//! The input, the weight and the output enter one sum alike. A call takes two of them, in that order, and
//! gives the third. So the transposed convolution and all gradients are the same primitive.

use argand_ops::expr::Kind;
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, elements, exactly, precision};
use super::primitive::{Empty, Primitive};
use crate::stored_shape;
use crate::table::{MAX_RANK, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ConvOperand {
    /// `[batch, groups * inputs, len, ..]`.
    Input,
    /// `[groups * outputs, inputs, taps, ..]`.
    Weight,
    /// `[batch, groups * outputs, places, ..]`.
    Output,
}

/// At a place, a tap meets element `place * stride + tap * dilation - padding` of the input, or else zero.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct ConvAxis {
    pub len: usize,
    pub taps: usize,
    pub places: usize,
    pub stride: usize,
    pub dilation: usize,
    pub padding: usize,
}

impl ConvAxis {
    /// The elements from the first tap to the last.
    pub fn extent(self) -> usize {
        self.taps.saturating_sub(1).saturating_mul(self.dilation).saturating_add(1)
    }

    /// The elements from the first tap at the first place to the last tap at the last.
    pub fn span(self) -> usize {
        self.places.saturating_sub(1).saturating_mul(self.stride).saturating_add(self.extent())
    }
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ConvSpec {
    pub result: ConvOperand,
    /// Which of the other two is read as its conjugate. Only a gradient has one.
    pub conjugated: Option<ConvOperand>,
    pub batch: usize,
    pub groups: usize,
    /// The inputs and the outputs of one group.
    pub channels: [usize; 2],
    pub axes: Vec<ConvAxis>,
}

impl ConvSpec {
    pub fn shape(&self, operand: ConvOperand) -> Vec<usize> {
        let [inputs, outputs] = self.channels.map(|count| count.saturating_mul(self.groups));
        let (leading, len): (_, fn(&ConvAxis) -> usize) = match operand {
            ConvOperand::Input => ([self.batch, inputs], |axis| axis.len),
            ConvOperand::Weight => ([outputs, self.channels[0]], |axis| axis.taps),
            ConvOperand::Output => ([self.batch, outputs], |axis| axis.places),
        };
        leading.into_iter().chain(self.axes.iter().map(len)).collect()
    }

    /// The shape of the input with all its padding.
    pub fn padded_shape(&self) -> Vec<usize> {
        let mut shape = self.shape(ConvOperand::Input);
        for (len, axis) in shape[2..].iter_mut().zip(&self.axes) {
            *len = axis.span().max(axis.padding.saturating_add(axis.len));
        }
        shape
    }

    /// The two operands that it takes.
    pub(crate) fn given(&self) -> [ConvOperand; 2] {
        match self.result {
            ConvOperand::Input => [ConvOperand::Weight, ConvOperand::Output],
            ConvOperand::Weight => [ConvOperand::Input, ConvOperand::Output],
            ConvOperand::Output => [ConvOperand::Input, ConvOperand::Weight],
        }
    }
}

impl Primitive for ConvSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.shape(self.result), Kind::Complex), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let inputs: &[_; 2] = exactly(inputs)?;
        precision(table, inputs.each_ref().map(|input| input.1))?;
        let steps = |axis: &ConvAxis| {
            [axis.stride, axis.dilation].iter().all(|step| (1..=axis.span()).contains(step))
        };
        require!(
            self.axes.len() <= MAX_RANK - 2 && self.axes.iter().all(steps),
            "{:?} are malformed",
            self.axes
        );
        for (operand, input) in self.given().into_iter().zip(inputs) {
            let (own, shape) = (elements(input)?, self.shape(operand));
            require!(own == shape, "the {operand:?} of the convolution is {own:?}, not {shape:?}");
        }
        countable(&self.shape(self.result)).and(countable(&self.padded_shape()))
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        (has_empty_input || self.shape(self.result).contains(&0)).then_some(Empty::ZEROS)
    }
}
