//! Sine and cosine.

use cubecl::prelude::*;

pub(crate) use super::reduction::is_near;
use super::reduction::{Reduced, reduce, reduce_near};
use super::series::polynomial;
use super::{Base, Path, Real, bits::*, pair::*, per_format, primitives::*, rounded::*, tables};

/// The functions of one angle. Those that a formula does not use cost it nothing.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Turn<F: Real> {
    pub(crate) sin: F,
    pub(crate) cos: F,
    /// What rounding took from `cos`.
    cos_error: F,
    pub(crate) cos_minus_one: F,
    /// The sine and the cosine but for their signs, and a number with the sign of their product.
    pub(crate) unsigned_sin: F,
    pub(crate) unsigned_cos: Pair<F>,
    pub(crate) product_sign: F,
}

/// Whether [`Turn::by_quadrants`] takes this many: the common range.
#[cube]
#[inline]
pub(crate) fn are_few_quadrants<F: Real>(quadrants: F) -> bool {
    is_below::<F>(quadrants, comptime!(2f64.powi(per_format::<F, i32>(16, 30))))
}

#[cube]
impl<F: Real> Turn<F> {
    /// The angle `x ln(base)`. On the rare path, an `x` that is not finite counts as zero.
    #[inline(always)]
    pub(crate) fn by(x: F, #[comptime] base: Base, #[comptime] path: Path) -> Turn<F> {
        let size = magnitude::<F>(x);
        let reduced = match path {
            Path::Common => reduce_near::<F>(size, base),
            Path::Rare => reduce::<F>(select(is_finite::<F>(x), size, zero::<F>()), base),
        };
        Turn::<F>::of_reduced(reduced, x)
    }

    /// The angle `quadrants * pi / 2`. A whole number of them gives exact zeros and ones.
    #[inline(always)]
    pub(crate) fn by_quadrants(quadrants: Pair<F>) -> Turn<F> {
        let (k, quadrant) = nearest_multiple::<F>(quadrants.hi, 1.0f64);
        let fraction = Pair::<F>::ordered_sum(quadrants.hi.minus(k), quadrants.lo);
        let rest = fraction.times(Pair::<F>::constant(tables::HALF_PI));
        Turn::<F>::of_reduced(Reduced::<F> { rest, quadrant }, F::new(1.0))
    }

    #[inline]
    pub(crate) fn precise_cos(self) -> Pair<F> {
        Pair::<F>::new(self.cos, self.cos_error)
    }

    /// The angle, negated if `sign` is negative.
    #[inline(always)]
    fn of_reduced(angle: Reduced<F>, sign: F) -> Turn<F> {
        let r = angle.rest;
        let square = r.hi.times_plus(r.hi, r.hi.times(r.lo.plus(r.lo)));
        let odd_tail = r.hi.times(square).times_plus(polynomial::<F>(square, tables::SIN), r.lo);
        let odd = Pair::<F>::ordered_sum(r.hi, odd_tail);
        let curvature = polynomial::<F>(square, tables::COS);
        let even = square.times_plus(curvature, F::new(1.0));
        let even_error = square.times_plus(curvature, F::new(1.0).minus(even));

        let swapped = (angle.quadrant & 1) != 0;
        let sin_sign = flip_sign::<F>(half_turn_sign::<F>(angle.quadrant), sign);
        let cos_sign = half_turn_sign::<F>(wrapping_add(angle.quadrant, 1u32));
        let unsigned_sin = select(swapped, even, odd.hi);
        let unsigned_cos = Pair::<F>::choose(swapped, odd, Pair::<F>::new(even, even_error));
        let cos = flip_sign::<F>(unsigned_cos.hi, cos_sign);
        let is_first = (angle.quadrant & 3) == 0;
        Turn::<F> {
            sin: flip_sign::<F>(unsigned_sin, sin_sign),
            cos,
            cos_error: flip_sign::<F>(unsigned_cos.lo, cos_sign),
            cos_minus_one: select(is_first, square.times(curvature), cos.minus(F::new(1.0))),
            unsigned_sin,
            unsigned_cos,
            product_sign: flip_sign::<F>(
                flip_sign::<F>(odd.hi, sign),
                half_turn_sign::<F>(angle.quadrant << 1),
            ),
        }
    }
}

/// A float whose sign bit is set in quadrants 2 and 3.
#[cube]
#[inline]
fn half_turn_sign<F: Real>(quadrant: u32) -> F {
    let shift = comptime!(per_format::<F, u32>(30, 62));
    from_bits::<F>(widen::<F>(quadrant) << widen::<F>(shift))
}
