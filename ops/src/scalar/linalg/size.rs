//! Measuring and scaling elements.

use cubecl::prelude::*;

use crate::scalar::real::{bits::*, rounded::*};
use crate::{Complex, Real};

/// `|re| + |im|`, by which LAPACK chooses pivots.
#[cube]
#[inline(always)]
pub fn abs1<F: Real>(z: Complex<F>) -> F {
    magnitude::<F>(z.re) + magnitude::<F>(z.im)
}

/// Whether one magnitude exceeds another. NaN exceeds all, so that it becomes a pivot and spreads.
#[cube]
#[inline(always)]
pub fn exceeds<F: Real>(a: F, b: F) -> bool {
    magnitude_bits::<F>(a) > magnitude_bits::<F>(b)
}

/// `2^e`, for an `e` that is a normal number's.
#[cube]
#[inline(always)]
pub fn exp2i<F: Real>(e: i32) -> F {
    power_of_two::<F>(e)
}

/// `|z|^2`, for a `z` that has been scaled.
#[cube]
#[inline(always)]
pub(super) fn squared<F: Real>(z: Complex<F>) -> F {
    z.re.times_plus(z.re, z.im.times(z.im))
}
