//! The real logarithm.

use core::f64::consts::SQRT_2;

use cubecl::prelude::*;

use super::series::polynomial;
use super::{Real, bits::*, pair::*, primitives::*, rounded::*, tables};

/// The logarithm of `2^twos * e^rest`, with `rest` within `ln(2) / 2` of zero.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Logarithm<F: Real> {
    twos: i32,
    rest: Pair<F>,
}

#[cube]
impl<F: Real> Logarithm<F> {
    /// Of `1 + v`, for a `v` that is not negative and is far from overflow.
    #[inline(always)]
    pub(crate) fn of_one_plus(v: Pair<F>) -> Logarithm<F> {
        let twos = nearest_exponent::<F>(v.hi.plus(F::new(1.0)));
        let shrink = power_of_two::<F>(-twos);
        let scaled = v.scaled(shrink);
        let excess = Pair::<F>::ordered_sum(shrink.minus(F::new(1.0)), scaled.hi);
        Logarithm::<F>::of_reduced(twos, excess.corrected(scaled.lo))
    }

    /// Of `a^2 + b^2`, with all its digits where that is near 1. `a` must be the larger magnitude,
    /// and its square normal.
    #[inline(always)]
    pub(crate) fn of_norm(a: F, b: F) -> Logarithm<F> {
        let twos = nearest_exponent::<F>(a.times_plus(a, b.times(b)));
        let shrink = power_of_two::<F>(-twos);
        let large = Pair::<F>::product(a.times(shrink), a);
        let small = Pair::<F>::product(b.times(shrink), b);
        // Each sum is exact, or too large to cancel against the terms that follow.
        let norm = Pair::<F>::ordered_sum(large.hi, small.hi);
        let first = Pair::<F>::ordered_sum(norm.hi.minus(F::new(1.0)), norm.lo);
        let second = Pair::<F>::ordered_sum(first.hi, large.lo).corrected(first.lo);
        let excess = Pair::<F>::ordered_sum(second.hi, small.lo).corrected(second.lo);
        Logarithm::<F>::of_reduced(twos, excess)
    }

    /// Of `(1 + x)^2 + y^2`, which must be normal, with all its digits where that is near 1.
    #[inline(always)]
    pub(crate) fn of_shifted_norm(x: F, y: F) -> Logarithm<F> {
        let shifted = Pair::<F>::sum(F::new(1.0), x);
        let twos = nearest_exponent::<F>(shifted.hi.times_plus(shifted.hi, y.times(y)));
        let shrink = power_of_two::<F>(-twos);

        // Near 1 the excess is `2 x + x^2 + y^2`. Elsewhere nothing cancels.
        let is_near = twos == 0;
        let u = select(is_near, x, shifted.hi);
        let scaled = u.times(shrink);
        let start = select(is_near, x.plus(x), F::new(-1.0));
        let cross = select(is_near, F::new(0.0), scaled.times(shifted.lo.plus(shifted.lo)));
        let real = Pair::<F>::product(scaled, u);
        let imaginary = Pair::<F>::product(y.times(shrink), y);
        let norm = Pair::<F>::sum(real.hi, imaginary.hi);
        let coarse = Pair::<F>::sum(start, norm.hi).plus_float(norm.lo);
        let excess = coarse.plus_float(real.lo).plus_float(imaginary.lo);
        Logarithm::<F>::of_reduced(twos, excess.corrected(cross))
    }

    /// Of the number times `2^twos`.
    #[inline]
    pub(crate) fn shifted(self, twos: i32) -> Logarithm<F> {
        Logarithm::<F> { twos: self.twos + twos, rest: self.rest }
    }

    #[inline(always)]
    pub(crate) fn natural(self) -> F {
        let twos = from_int::<F>(self.twos);
        let ln_2 = Pair::<F>::constant(tables::SHORT_LN_2);
        let fine = self.rest.hi.plus(twos.times_plus(ln_2.lo, self.rest.lo));
        twos.times_plus(ln_2.hi, fine)
    }

    /// In the base in which `two` and `e` are the logarithms of those numbers.
    #[inline(always)]
    pub(crate) fn in_base(self, two: Pair<F>, e: Pair<F>) -> F {
        let twos = from_int::<F>(self.twos);
        let errors = self.rest.hi.times_plus(e.lo, twos.times(two.lo));
        let fine = self.rest.hi.times_plus(e.hi, self.rest.lo.times_plus(e.hi, errors));
        twos.times_plus(two.hi, fine)
    }

    /// Exact for a power of two.
    #[inline(always)]
    pub(crate) fn binary(self) -> Pair<F> {
        let rest = self.rest.normalized().times(Pair::<F>::constant(tables::LOG2_E));
        Pair::<F>::ordered_sum(from_int::<F>(self.twos), rest.hi).corrected(rest.lo)
    }

    /// Of `2^twos * (1 + excess)`.
    #[inline(always)]
    fn of_reduced(twos: i32, excess: Pair<F>) -> Logarithm<F> {
        let f = excess.hi;
        let slope = f.times_plus(polynomial::<F>(f, tables::LOG), -excess.lo);
        Logarithm::<F> { twos, rest: Pair::<F>::new(f, f.times_plus(slope, excess.lo)) }
    }
}

/// The exponent of the power of two that is nearest in ratio to a positive `x`.
#[cube]
#[inline]
fn nearest_exponent<F: Real>(x: F) -> i32 {
    exponent::<F>(x.times(constant::<F>(SQRT_2)))
}
