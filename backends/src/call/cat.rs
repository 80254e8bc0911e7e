//! Joining tensors whose shapes differ only along one axis.

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use burn_core::backend::TensorMetadata;
use burn_core::tensor::Shape;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, axis, precision, shown};
use super::primitive::{Empty, Primitive};
use crate::element_shape;
use crate::table::Table;

/// The axis along which tensors are joined or split.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct CatSpec {
    pub axis: usize,
    pub kind: Kind,
}

impl CatSpec {
    /// The length of each piece.
    pub(crate) fn sizes(self, pieces: &[impl TensorMetadata]) -> Vec<usize> {
        pieces.iter().map(|piece| element_shape(&piece.shape(), self.kind)[self.axis]).collect()
    }

    /// The stored shape that pieces of these stored shapes make together.
    pub(crate) fn joined(self, pieces: impl IntoIterator<Item = Shape>) -> Shape {
        let join = |mut whole: Shape, piece: Shape| {
            whole[self.axis] += piece[self.axis];
            whole
        };
        pieces.into_iter().reduce(join).expect("there is a piece")
    }

    /// The consecutive pieces of these `sizes`, among elements of this `shape`.
    pub(crate) fn windows(
        self,
        shape: Vec<usize>,
        sizes: &[usize],
    ) -> impl Iterator<Item = Window> {
        sizes.iter().scan(0, move |end, size| {
            *end += size;
            Some(Window::whole(&shape).sliced(self.axis, *end - size..*end, 1))
        })
    }
}

impl Primitive for CatSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(self.joined(inputs.iter().map(|input| input.0.clone())), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let (along, first) = (*self, &inputs[0]);
        axis(along.axis, &first.0)?;
        inputs.iter().try_for_each(|piece| {
            precision(table, [first.1, piece.1])?;
            shown(piece, along.kind, None)?;
            let (own, theirs) = (&first.0, &piece.0);
            let fits = own.len() == theirs.len()
                && (0..own.len()).all(|at| at == along.axis || own[at] == theirs[at]);
            require!(fits, "{own} and {theirs} cannot be joined along axis {}", along.axis);
            Ok(())
        })
    }

    /// Each piece is an assignment of its own, which may be empty.
    fn if_empty(&self, _: bool) -> Option<Empty> {
        None
    }
}
