//! Householder reflectors.

use cubecl::prelude::*;

use super::size::squared;
use crate::scalar::real::{bits::*, rounded::*};
use crate::{Complex, Real};

/// The exponent by which a QR factorisation divides a column, from the sum of its `abs1`.
#[cube]
#[inline(always)]
pub fn column_exponent<F: Real>(sum: F) -> i32 {
    Complex::<F>::from_real(sum).scaling_exponent()
}

/// The Hermitian Householder reflector `I - tau v v^H` that takes a column `x` to `phase * norm` times
/// the first unit vector. `v` is `x` with `head` for its first element.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Reflector<F: Real> {
    pub head: Complex<F>,
    /// Zero if there is nothing to reflect.
    pub tau: F,
    pub norm: F,
    pub phase: Complex<F>,
}

#[cube]
impl<F: Real> Reflector<F> {
    /// From the `first` element of a scaled column, and the sum of the squares of the `rest`. Those are
    /// dropped if they are far below an epsilon, since their sum may have lost digits to underflow.
    #[inline(always)]
    pub fn new(first: Complex<F>, rest: F) -> Reflector<F> {
        let e = first.scaling_exponent();
        let near_one = first.shrunk(e);
        let length = squared::<F>(near_one).root();
        let one = Complex::<F>::from_real(F::new(1.0));
        let phase = Complex::<F>::choose(is_zero::<F>(length), one, near_one.divided(length));
        let modulus = length.times(power_of_two::<F>(e));

        let is_reduced = is_below::<F>(rest, comptime!(2f64.powi(F::FRACTION + 14 - F::BIAS)));
        let norm = select(is_reduced, modulus, squared::<F>(first).plus(rest).root());
        let sum = norm.plus(modulus);
        Reflector::<F> {
            head: phase.scaled(sum),
            tau: select(is_reduced, zero::<F>(), F::new(1.0).over(norm.times(sum))),
            norm,
            phase: Complex::<F>::choose(is_reduced, phase, phase.negated()),
        }
    }

    /// What `v` is multiplied by, to make the reflector `I - v v^H`.
    #[inline(always)]
    pub fn normalizer(self) -> F {
        self.tau.root()
    }

    /// `H e_1 phase` is the column over its norm. This gives its first element, and the factor of
    /// the rest.
    #[inline(always)]
    pub fn unit_column(&self, first: Complex<F>) -> (Complex<F>, F) {
        let is_reduced = is_zero::<F>(self.tau);
        let factor = select(is_reduced, zero::<F>(), F::new(1.0).over(self.norm));
        (Complex::<F>::choose(is_reduced, self.phase, first.scaled(factor)), factor)
    }
}
