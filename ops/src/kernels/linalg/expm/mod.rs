//! The matrix exponential, by scaling and squaring.
//!
//! The Taylor polynomial is evaluated as one in `A^3`, whose coefficients are quadratics in `A`
//! (Paterson and Stockmeyer, 1973). Unlike a Pade approximant it needs only products.

mod blocked;
mod tile;

use self::tile::{MATRICES, expm_tiles};
use super::launcher::Linalg;
use super::matrix::MatrixView;
use crate::Real;
use crate::kernels::launch::launch;

impl<F: Real> Linalg<'_, F> {
    pub fn expm(&self, out: &MatrixView, a: &MatrixView) {
        let [side, _] = a.sides();
        assert!(a.sides() == [side; 2] && out.sides() == a.sides());
        let Some(layout) = self.regimes.squares(side, MATRICES) else {
            return self.blocked_expm(out, a);
        };
        let (dims, args) = self.cubes(a.count(), layout, &[a, out]);
        // SAFETY: the sizes were asserted, and the tile holds the matrices and the vector.
        unsafe {
            launch!(self.grid, dims => expm_tiles::<F>(a.bind(&dims), out.bind(&dims), args, side));
        }
    }
}
