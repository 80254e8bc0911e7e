//! Shifting elements cyclically along some axes, in one pass.

#[cfg(any(feature = "cube", feature = "flex"))]
use argand_ops::Window;
use argand_ops::expr::Kind;
use argand_ops::layout::Dims;
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly, precision, shown};
use super::primitive::Primitive;
use crate::table::Table;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct RollSpec {
    /// How many of the last elements along each axis move to its start. It is less than the length.
    pub shifts: Dims,
    pub kind: Kind,
}

impl RollSpec {
    /// The blocks that move whole, each as where it lies before and after.
    #[cfg(any(feature = "cube", feature = "flex"))]
    pub(crate) fn blocks(&self, shape: &[usize]) -> Vec<[Window; 2]> {
        let mut blocks = vec![[Window::whole(shape), Window::whole(shape)]];
        for (axis, &shift) in self.shifts.iter().enumerate().filter(|&(_, &shift)| shift > 0) {
            let (len, rest) = (shape[axis], shape[axis] - shift);
            let halves = |[from, to]: [Window; 2]| {
                [
                    [from.clone().sliced(axis, 0..rest, 1), to.clone().sliced(axis, shift..len, 1)],
                    [from.sliced(axis, rest..len, 1), to.sliced(axis, 0..shift, 1)],
                ]
            };
            blocks = blocks.into_iter().flat_map(halves).collect();
        }
        blocks
    }

    /// The roll that undoes it, on elements of this `shape`.
    pub(crate) fn inverse(mut self, shape: &[usize]) -> Self {
        self.shifts
            .iter_mut()
            .zip(shape)
            .for_each(|(shift, len)| *shift = (len - *shift) % len.max(&1));
        self
    }
}

impl Primitive for RollSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![inputs[0].clone()]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [input] = exactly(inputs)?;
        precision(table, [input.1])?;
        let (shape, shifts) = (shown(input, self.kind, None)?, &self.shifts);
        let fits = shifts.iter().zip(&shape).all(|(&shift, &len)| shift < len.max(1));
        require!(fits && shifts.len() == shape.len(), "{shape:?} cannot be rolled by {shifts:?}");
        Ok(())
    }
}
