//! Solving batches of small linear systems.

use argand_ops::expr::Kind;
use argand_ops::require;
use argand_ops::scalar::elimination::MAX_UNKNOWNS;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly, precision};
use super::matmul::{Factor, shape_of};
use super::primitive::{Empty, Primitive};
use crate::stored_shape;
use crate::table::Table;

/// Finds `x` in `matrices * x = rhs`, which are complex.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct SolveSpec {
    /// The lengths of the batch's labels, and then of the equations, the unknowns and the
    /// right-hand sides.
    pub lens: Vec<usize>,
    /// Over the batch, the equations and the unknowns.
    pub matrices: Factor,
    /// A [plain](Factor::plain) one, over the batch, the equations and, unless it holds vectors, the
    /// right-hand sides.
    pub rhs: Factor,
}

impl SolveSpec {
    /// It has the whole batch, and then the axes of `rhs` with unknowns for equations.
    pub fn result(&self) -> Factor {
        let equations = self.lens.len() - 3;
        let axes = (0..self.rhs.axes.len()).map(|axis| vec![axis + usize::from(axis >= equations)]);
        Factor::plain(Kind::Complex, axes.collect())
    }

    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        shape_of(&self.result().axes, &self.lens)
    }
}

impl Primitive for SolveSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.output_shape(), Kind::Complex), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let inputs: &[_; 2] = exactly(inputs)?;
        let Self { lens, matrices, rhs } = self;
        precision(table, inputs.each_ref().map(|input| input.1))?;
        let [ref batch @ .., equations, unknowns, sides] = lens[..] else {
            return Err(format!("the lengths {lens:?} are not those of systems"));
        };
        require!(
            equations == unknowns && unknowns <= MAX_UNKNOWNS,
            "{equations} equations in {unknowns} unknowns cannot be solved"
        );
        let (rank, is_complex) = (batch.len() + 2, [matrices.kind, rhs.kind] == [Kind::Complex; 2]);
        let has_sides = rhs.axes.len() == rank || (rhs.axes.len() == rank - 1 && sides == 1);
        require!(
            is_complex && has_sides && rhs.is_plain(),
            "{matrices:?} and {rhs:?} are not systems of {lens:?}"
        );
        self.result().check_labels(lens)?;
        matrices.check(&inputs[0], lens).and(rhs.check(&inputs[1], lens))
    }

    fn if_empty(&self, _: bool) -> Option<Empty> {
        self.lens.contains(&0).then_some(Empty::ZEROS)
    }
}
