//! Multiply-adds for inner loops. Unlike the scalar's operators, they leave the compiler a free hand.

use cubecl::prelude::*;

use crate::{Complex, Real};

/// `z + a * b`.
#[cube]
pub(super) fn plus_product<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    Complex::<F>::new(
        fma(-a.im, b.im, fma(a.re, b.re, z.re)),
        fma(a.im, b.re, fma(a.re, b.im, z.im)),
    )
}

/// `z - a * b`.
#[cube]
pub(super) fn minus_product<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    plus_product::<F>(z, Complex::<F>::new(-a.re, -a.im), b)
}

/// `z + conj(a) * b`.
#[cube]
pub(super) fn plus_dot<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    plus_product::<F>(z, Complex::<F>::new(a.re, -a.im), b)
}

/// `z + a * x`.
#[cube]
pub(super) fn plus_scaled<F: Real>(z: Complex<F>, a: Complex<F>, x: F) -> Complex<F> {
    Complex::<F>::new(fma(a.re, x, z.re), fma(a.im, x, z.im))
}
