//! Bringing a whole matrix near one, so that thresholds can be constants and squares stay in range.

use cubecl::prelude::*;

use crate::scalar::real::bits::*;
use crate::{Complex, Real};

/// A power of two, by which the largest part of a matrix comes to lie from 1 up to 4.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Scaling<F: Real> {
    down: F,
    /// What restores eigenvalues and singular values. It is NaN if the matrix is not finite.
    pub up: F,
}

#[cube]
impl<F: Real> Scaling<F> {
    /// From the [`largest_part`](super::largest_part()).
    #[inline(always)]
    pub fn new(largest: F) -> Scaling<F> {
        let e = Complex::<F>::from_real(largest).scaling_exponent();
        let up = select(is_zero::<F>(largest), zero::<F>(), power_of_two::<F>(e));
        Scaling::<F> {
            down: power_of_two::<F>(-e),
            up: select(is_finite::<F>(largest), up, nan::<F>()),
        }
    }

    /// A matrix that is not finite becomes zeros, so that no iteration meets a NaN.
    #[inline(always)]
    pub fn shrink(self, z: Complex<F>) -> Complex<F> {
        Complex::<F>::choose(is_nan::<F>(self.up), Complex::<F>::zero(), z.scaled(self.down))
    }
}
