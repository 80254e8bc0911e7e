//! Triangular solves.

use serde::{Deserialize, Serialize};

/// The half of a square matrix that holds a triangular one, with the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

/// One triangular solve with a matrix of factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sweep {
    /// Of the factors, or of their adjoint if it solves with that.
    pub triangle: Triangle,
    /// Whether the diagonal is taken to be ones.
    pub is_unit: bool,
    pub is_adjoint: bool,
}

impl Sweep {
    pub fn new(triangle: Triangle, is_unit: bool) -> Self {
        Self { triangle, is_unit, is_adjoint: false }
    }

    /// The sweep with the adjoint of the same triangular matrix.
    #[must_use]
    pub fn adjoint(self) -> Self {
        let is_lower = self.triangle == Triangle::Lower;
        let triangle = if is_lower { Triangle::Upper } else { Triangle::Lower };
        Self { triangle, is_adjoint: !self.is_adjoint, ..self }
    }
}
