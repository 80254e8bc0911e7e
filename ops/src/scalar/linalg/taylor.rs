//! The coefficients of the exponential's polynomial, and the halvings that it needs.

use cubecl::prelude::*;

use crate::scalar::real::{bits::*, per_format, primitives::*, rounded::*};
use crate::{Complex, Real};

/// A third of the degree of the exponential's Taylor polynomial. Its remainder is below a twentieth
/// of an epsilon for a matrix of norm one.
#[inline(always)]
pub fn taylor_blocks<F: Real>() -> usize {
    per_format::<F, usize>(4, 6)
}

#[inline(always)]
fn factorial(k: usize) -> f64 {
    (1..=k).map(|factor| factor as f64).product()
}

/// `1 / k!`, for a term of that polynomial.
#[cube]
#[inline(always)]
pub fn taylor_coefficient<F: Real>(k: usize) -> F {
    let mut found = F::new(1.0);
    #[unroll]
    for term in 2..comptime!(3 * taylor_blocks::<F>() + 1) {
        found = select(k == term, constant::<F>(comptime!(factorial(term).recip())), found);
    }
    found
}

/// How often a matrix of this 1-norm is halved so that its cube cannot overflow.
#[cube]
#[inline(always)]
pub fn first_halvings<F: Real>(norm: F) -> i32 {
    max(exponent::<F>(norm) - comptime!(F::BIAS / 3 - 2), 0)
}

/// How often it is then halved so that the polynomial converges, from the 1-norms of its square and
/// cube. Their roots bound the remainder more tightly than its own norm does (Al-Mohy and Higham,
/// 2009).
#[cube]
#[inline(always)]
pub fn further_halvings<F: Real>(square: F, cube: F) -> i32 {
    let needed = max((exponent::<F>(square) + 2) / 2, (exponent::<F>(cube) + 3) / 3);
    clamp(needed, 0, comptime!(F::BIAS / 3))
}

/// Three adjacent terms of that polynomial without their common power, for a matrix that is halved.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Quadratic<F: Real> {
    constant: F,
    linear: F,
    square: F,
}

#[cube]
impl<F: Real> Quadratic<F> {
    #[inline(always)]
    pub fn new(block: usize, halvings: i32) -> Quadratic<F> {
        Quadratic::<F> {
            constant: taylor_coefficient::<F>(3 * block),
            linear: taylor_coefficient::<F>(3 * block + 1).times(power_of_two::<F>(-halvings)),
            square: taylor_coefficient::<F>(3 * block + 2)
                .times(power_of_two::<F>(-(2 * halvings))),
        }
    }

    /// An element of their sum, from those of the matrix and of its square before halving.
    #[inline(always)]
    pub fn of(self, is_diagonal: bool, a: Complex<F>, square: Complex<F>) -> Complex<F> {
        let re = a.re.times_plus(self.linear, square.re.times(self.square));
        let im = a.im.times_plus(self.linear, square.im.times(self.square));
        Complex::<F>::new(re.plus(select::<F>(is_diagonal, self.constant, zero::<F>())), im)
    }
}
