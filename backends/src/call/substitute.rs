//! Solving with triangular factors, by forward and back substitution.

use argand_ops::plan::linalg::{Sweep, Triangle};
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, broadcasts, countable, miscounted, precision};
use super::lu::pivots_of;
use super::matrices::{matches, side, sides};
use super::primitive::Primitive;
use crate::table::Table;

/// What the factors of a system's matrix are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum System {
    /// The matrix itself, of which only this half is read.
    Triangular(Triangle),
    Lu,
    Cholesky,
}

/// The inputs are the right-hand sides, the matrices, their factors and, for LU, the pivots. The
/// matrices only receive the gradient. Their batch and that of the right-hand sides broadcast
/// together.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct SubstituteSpec {
    pub system: System,
    /// Whether it solves with the adjoint matrices.
    pub is_adjoint: bool,
}

impl SubstituteSpec {
    pub(crate) fn sweeps(self) -> Vec<Sweep> {
        let lower = Sweep::new(Triangle::Lower, self.system == System::Lu);
        let sweeps = match self.system {
            System::Triangular(triangle) => vec![Sweep::new(triangle, false)],
            System::Lu => vec![lower, Sweep::new(Triangle::Upper, false)],
            System::Cholesky => vec![lower, lower.adjoint()],
        };
        if self.is_adjoint {
            sweeps.into_iter().rev().map(Sweep::adjoint).collect()
        } else {
            sweeps
        }
    }
}

impl Primitive for SubstituteSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        let ((mut shape, dtype), (factors, _)) = (inputs[0].clone(), &inputs[1]);
        for axis in 0..shape.len() - 2 {
            shape[axis] = if shape[axis] == 1 { factors[axis] } else { shape[axis] };
        }
        vec![(shape, dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let (rhs, a, factors) = match (inputs, self.system == System::Lu) {
            ([rhs, a, factors], false) | ([rhs, a, factors, _], true) => (rhs, a, factors),
            _ => return Err(miscounted(inputs)),
        };
        precision(table, [rhs.1, a.1])?;
        let fits = sides(rhs, table)?[0] == side(a, table)? && rhs.0.len() == a.0.len();
        require!(fits, "{rhs:?} are not right-hand sides for {a:?}");
        let (solutions, batch) = (self.outputs(inputs).remove(0).0, ..a.0.len() - 2);
        require!(broadcasts(&a.0[batch], &solutions[batch]), "{rhs:?} and {a:?} do not broadcast");
        countable(&solutions)?;
        inputs[3..].iter().try_for_each(|pivots| matches(pivots, pivots_of(a)))?;
        matches(factors, a.clone())
    }
}
