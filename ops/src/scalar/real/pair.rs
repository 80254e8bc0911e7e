//! Numbers that carry their rounding error, so that a long formula rounds about as a short one.

use cubecl::prelude::*;

use super::{Real, bits::*, per_format, primitives::*, rounded::*, series::Coefficients};

/// The number `hi + lo`, in which `lo` is small beside `hi` unless `hi` has cancelled.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Pair<F: Real> {
    pub(crate) hi: F,
    pub(crate) lo: F,
}

#[cube]
impl<F: Real> Pair<F> {
    #[inline]
    pub(crate) fn new(hi: F, lo: F) -> Pair<F> {
        Pair::<F> { hi, lo }
    }

    #[inline]
    pub(crate) fn exact(x: F) -> Pair<F> {
        Pair::<F>::new(x, F::new(0.0))
    }

    #[inline]
    pub(crate) fn constant(#[comptime] table: Coefficients) -> Pair<F> {
        Pair::<F>::new(
            constant::<F>(comptime!(table.of::<F>()[0])),
            constant::<F>(comptime!(table.of::<F>()[1])),
        )
    }

    /// `a + b` exactly, by Knuth's method.
    #[inline]
    pub(crate) fn sum(a: F, b: F) -> Pair<F> {
        let hi = a.plus(b);
        let of_b = hi.minus(a);
        Pair::<F>::new(hi, a.minus(hi.minus(of_b)).plus(b.minus(of_b)))
    }

    /// `a + b` exactly, if `a` is a multiple of the last digit of `b`, as it is when it is larger.
    #[inline]
    pub(crate) fn ordered_sum(a: F, b: F) -> Pair<F> {
        let hi = a.plus(b);
        Pair::<F>::new(hi, a.minus(hi).plus(b))
    }

    /// `a * b` exactly.
    #[inline]
    pub(crate) fn product(a: F, b: F) -> Pair<F> {
        let hi = a.times(b);
        Pair::<F>::new(hi, a.exactly_times_plus(b, -hi))
    }

    #[inline]
    pub(crate) fn choose(condition: bool, then: Pair<F>, otherwise: Pair<F>) -> Pair<F> {
        Pair::<F>::new(
            select(condition, then.hi, otherwise.hi),
            select(condition, then.lo, otherwise.lo),
        )
    }

    #[inline]
    pub(crate) fn value(self) -> F {
        self.hi.plus(self.lo)
    }

    /// The same number, with `hi` as near to it as can be.
    #[inline]
    pub(crate) fn normalized(self) -> Pair<F> {
        Pair::<F>::ordered_sum(self.hi, self.lo)
    }

    /// Adds a term as small as a rounding error.
    #[inline]
    pub(crate) fn corrected(self, by: F) -> Pair<F> {
        Pair::<F>::new(self.hi, self.lo.plus(by))
    }

    #[inline]
    pub(crate) fn plus_float(self, x: F) -> Pair<F> {
        Pair::<F>::sum(self.hi, x).corrected(self.lo)
    }

    /// [`Self::plus_float`] in place.
    #[inline]
    pub(crate) fn accumulate(&mut self, x: F) {
        let sum = Pair::<F>::new(self.hi, self.lo).plus_float(x);
        self.lo = sum.lo;
        self.hi = sum.hi;
    }

    #[inline]
    pub(crate) fn plus(self, other: Pair<F>) -> Pair<F> {
        self.plus_float(other.hi).corrected(other.lo)
    }

    /// Multiplies by a power of two, or by its negative.
    #[inline]
    pub(crate) fn scaled(self, power: F) -> Pair<F> {
        Pair::<F>::new(self.hi.times(power), self.lo.times(power))
    }

    #[inline]
    pub(crate) fn times_float(self, x: F) -> Pair<F> {
        let main = Pair::<F>::product(self.hi, x);
        Pair::<F>::new(main.hi, self.lo.times_plus(x, main.lo))
    }

    #[inline]
    pub(crate) fn times(self, other: Pair<F>) -> Pair<F> {
        let most = self.times_float(other.hi);
        Pair::<F>::new(most.hi, self.hi.times_plus(other.lo, most.lo))
    }

    /// The divisor must be positive, and far from overflow and underflow.
    #[inline(always)]
    pub(crate) fn over(self, divisor: Pair<F>) -> Pair<F> {
        let inverse = reciprocal::<F>(divisor.hi);
        let hi = self.hi.times(inverse);
        let left = (-hi).exactly_times_plus(divisor.hi, self.hi).plus(self.lo);
        Pair::<F>::new(hi, (-hi).times_plus(divisor.lo, left).times(inverse))
    }

    /// `x / self` as a float. See [`Self::over`].
    #[inline(always)]
    pub(crate) fn dividing(self, x: F) -> F {
        let inverse = reciprocal::<F>(self.hi);
        let hi = x.times(inverse);
        (-hi).times_plus(self.lo, (-hi).exactly_times_plus(self.hi, x)).times_plus(inverse, hi)
    }

    /// It has only four bits more than a float.
    #[inline]
    pub(crate) fn root(self) -> Pair<F> {
        let hi = self.hi.root();
        let excess = (-hi).exactly_times_plus(hi, self.hi).plus(self.lo);
        Pair::<F>::new(hi, excess.times(rough_reciprocal::<F>(hi.plus(hi))))
    }
}

/// `1 / x` to about an ULP, by Newton's and Halley's steps. On a GPU, a division would also branch.
#[cube]
#[inline(always)]
fn reciprocal<F: Real>(x: F) -> F {
    let mut inverse = rough_reciprocal::<F>(x);
    #[unroll]
    for _ in 0..comptime!(per_format::<F, usize>(1, 2)) {
        let error = (-x).times_plus(inverse, F::new(1.0));
        inverse = inverse.times_plus(error.times_plus(error, error), inverse);
    }
    inverse.times_plus((-x).times_plus(inverse, F::new(1.0)), inverse)
}

/// `a * b + c * d`, within 2 ULP however the terms cancel, and about half of one if they do not.
#[cube]
#[inline]
pub(crate) fn dot<F: Real>(a: F, b: F, c: F, d: F) -> F {
    let first = Pair::<F>::product(a, b);
    let second = Pair::<F>::product(c, d);
    Pair::<F>::sum(first.hi, second.hi).corrected(first.lo.plus(second.lo)).value()
}
