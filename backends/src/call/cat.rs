//! Joining tensors whose shapes differ only along one axis.

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use burn_core::backend::TensorMetadata;
use burn_core::tensor::Shape;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, axis, countable, miscounted, precision, shown};
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{element_shape, stored_shape};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct CatSpec {
    pub axis: usize,
    pub kind: Kind,
    /// What each piece shows of its input, unless that is all of it, as it must be for a gradient.
    pub windows: Vec<Option<Window>>,
}

impl CatSpec {
    /// Joins so many whole tensors.
    pub fn new(axis: usize, kind: Kind, count: usize) -> Self {
        Self { axis, kind, windows: vec![None; count] }
    }

    /// The shape of the result, and the length of each piece, for inputs of these stored shapes.
    fn extents(&self, inputs: impl Iterator<Item = Shape>) -> (Vec<usize>, Vec<usize>) {
        let shape = |(stored, window): (Shape, &Option<Window>)| match window {
            Some(window) => window.shape().to_vec(),
            None => element_shape(&stored, self.kind),
        };
        let mut shapes: Vec<_> = inputs.zip(&self.windows).map(shape).collect();
        let sizes: Vec<_> = shapes.iter().map(|shape| shape[self.axis]).collect();
        let mut whole = shapes.swap_remove(0);
        whole[self.axis] = sizes.iter().sum();
        (whole, sizes)
    }

    /// The shape of the result, and where in it each piece goes.
    pub(crate) fn places(&self, inputs: &[impl TensorMetadata]) -> (Vec<usize>, Vec<Window>) {
        let (whole, sizes) = self.extents(inputs.iter().map(TensorMetadata::shape));
        let places = consecutive(&whole, self.axis, &sizes);
        (whole, places)
    }
}

/// Pieces of these `sizes`, one after another along an `axis` of this `shape`.
pub(super) fn consecutive(shape: &[usize], axis: usize, sizes: &[usize]) -> Vec<Window> {
    let piece = |end: &mut usize, size: &usize| {
        *end += size;
        Some(Window::whole(shape).sliced(axis, *end - size..*end, 1))
    };
    sizes.iter().scan(0, piece).collect()
}

impl Primitive for CatSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let (whole, _) = self.extents(inputs.iter().map(|input| input.0.clone()));
        vec![(stored_shape(&whole, self.kind), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        require!(inputs.len() == self.windows.len(), "{}", miscounted(inputs));
        let own = shown(&inputs[0], self.kind, self.windows[0].as_ref())?;
        axis(self.axis, &own)?;
        let mut whole = own.clone();
        whole[self.axis] = 0;
        for (input, window) in inputs.iter().zip(&self.windows) {
            precision(table, [inputs[0].1, input.1])?;
            let theirs = shown(input, self.kind, window.as_ref())?;
            let fits = own.len() == theirs.len()
                && (0..own.len()).all(|at| at == self.axis || own[at] == theirs[at]);
            require!(fits, "{own:?} and {theirs:?} cannot be joined along axis {}", self.axis);
            whole[self.axis] = whole[self.axis].saturating_add(theirs[self.axis]);
        }
        countable(&whole)
    }

    /// Some pieces may be empty while others are not.
    fn if_empty(&self, _: bool) -> Option<Empty> {
        None
    }
}
