//! Measuring and scaling elements.

use cubecl::prelude::*;

use crate::scalar::real::{bits::*, primitives::constant, rounded::*};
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

/// The greater of a magnitude and of the parts of `z`, or NaN if either is.
#[cube]
#[inline(always)]
pub fn largest_part<F: Real>(largest: F, z: Complex<F>) -> F {
    let own = z.sorted().re;
    select(exceeds::<F>(own, largest), own, largest)
}

/// This many times the distance from one to the next number.
#[cube]
#[inline(always)]
pub(crate) fn epsilons<F: Real>(#[comptime] count: f64) -> F {
    constant::<F>(comptime!(count * 2f64.powi(-F::FRACTION)))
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
pub fn squared<F: Real>(z: Complex<F>) -> F {
    z.re.times_plus(z.re, z.im.times(z.im))
}
