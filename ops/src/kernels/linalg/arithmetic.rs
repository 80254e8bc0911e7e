//! Multiply-adds for inner loops. Unlike the scalar's operators, they leave the compiler a free hand.

use cubecl::prelude::*;

use crate::scalar::real::primitives::multiply_add;
use crate::{Complex, Real};

/// `z + a * b`.
#[cube]
#[inline(always)]
pub(super) fn plus_product<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    Complex::<F>::new(
        multiply_add::<F>(-a.im, b.im, multiply_add::<F>(a.re, b.re, z.re)),
        multiply_add::<F>(a.im, b.re, multiply_add::<F>(a.re, b.im, z.im)),
    )
}

/// `z - a * b`.
#[cube]
#[inline(always)]
pub(super) fn minus_product<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    plus_product::<F>(z, Complex::<F>::new(-a.re, -a.im), b)
}

/// `z + conj(a) * b`.
#[cube]
#[inline(always)]
pub(super) fn plus_dot<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    plus_product::<F>(z, Complex::<F>::new(a.re, -a.im), b)
}

/// `z + a * x`.
#[cube]
#[inline(always)]
pub(super) fn plus_scaled<F: Real>(z: Complex<F>, a: Complex<F>, x: F) -> Complex<F> {
    Complex::<F>::new(multiply_add::<F>(a.re, x, z.re), multiply_add::<F>(a.im, x, z.im))
}

/// `sum + |z|^2`.
#[cube]
#[inline(always)]
pub(super) fn plus_squared<F: Real>(sum: F, z: Complex<F>) -> F {
    multiply_add::<F>(z.re, z.re, multiply_add::<F>(z.im, z.im, sum))
}
