//! The phase of an eigenvector or a left singular vector. Its leading component, the first whose modulus
//! is within 1% of the largest, is real and positive. The margin keeps rounding from deciding a tie.

use cubecl::prelude::*;

use super::size::squared;
use crate::scalar::real::{primitives::constant, rounded::*};
use crate::{Complex, Real};

/// The least modulus of a leading component, relative to the largest.
pub const LEADING: f64 = 0.99;

/// Whether `z` may lead a vector whose `largest` squared modulus is given.
#[cube]
#[inline(always)]
pub fn may_lead<F: Real>(z: Complex<F>, largest: F) -> bool {
    squared::<F>(z) >= largest * constant::<F>(comptime!(LEADING * LEADING))
}

/// The factor that makes the `leading` component real and positive.
#[cube]
#[inline(always)]
pub fn phase_factor<F: Real>(leading: Complex<F>) -> Complex<F> {
    leading.conj().divided(squared::<F>(leading).root())
}
