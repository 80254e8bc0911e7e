//! The real exponential, and the hyperbolic sine and cosine.

use core::f64::consts::LOG2_E;

use cubecl::prelude::*;

use super::series::polynomial;
use super::{Base, Path, Real, bits::*, pair::*, per_format, primitives::*, rounded::*};
use super::{tables, wide::*};

/// Whether the exponential of `x` and its power of two are both normal: the common range.
#[cube]
#[inline]
pub(crate) fn has_normal_growth<F: Real>(x: F, #[comptime] base: Base) -> bool {
    is_below::<F>(x, comptime!(f64::from(F::BIAS - 3) / base.pick(LOG2_E, 1.0)))
}

/// The number `2^exponent * e^rest`, with `rest` within `ln(2) / 2` of zero.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Growth<F: Real> {
    exponent: i32,
    rest: Pair<F>,
}

#[cube]
impl<F: Real> Growth<F> {
    /// `base^x`, by Cody and Waite's reduction.
    #[inline(always)]
    pub(crate) fn of(x: F, #[comptime] base: Base, #[comptime] path: Path) -> Growth<F> {
        match base {
            Base::E => {
                let x = saturated::<F>(Pair::<F>::exact(x), base, path).hi;
                let (k, exponent) = nearest_multiple::<F>(x, LOG2_E);
                let ln_2 = Pair::<F>::constant(tables::SHORT_LN_2);
                let rest = Pair::<F>::new((-k).times_plus(ln_2.hi, x), (-k).times(ln_2.lo));
                Growth::<F> { exponent: exponent as i32, rest }
            }
            Base::Two => Growth::<F>::of_twos(Pair::<F>::exact(x), path),
        }
    }

    /// `2^twos`.
    #[inline(always)]
    pub(crate) fn of_twos(twos: Pair<F>, #[comptime] path: Path) -> Growth<F> {
        let twos = saturated::<F>(twos, Base::Two, path);
        let (k, exponent) = nearest_multiple::<F>(twos.hi, 1.0f64);
        let fraction = Pair::<F>::new(twos.hi.minus(k), twos.lo);
        let rest = fraction.times(Pair::<F>::constant(tables::LN_2));
        Growth::<F> { exponent: exponent as i32, rest }
    }

    #[inline(always)]
    pub(crate) fn wide(self) -> Wide<F> {
        Wide::<F> { mantissa: F::new(1.0).plus(self.excess().value()), exponent: self.exponent }
    }

    #[inline(always)]
    pub(crate) fn value(self, #[comptime] path: Path) -> F {
        self.wide().mantissa.times(self.power(path))
    }

    /// The value less one, for a value that does not overflow.
    #[inline(always)]
    pub(crate) fn minus_one(self, #[comptime] path: Path) -> Pair<F> {
        let power = self.power(path);
        let excess = self.excess();
        let head = power.times_plus(excess.hi, power.minus(F::new(1.0)));
        let hi = power.times_plus(excess.lo, head);
        Pair::<F>::new(hi, power.times_plus(excess.lo, head.minus(hi)))
    }

    /// Given `e^x` for an `x` that is not negative, `sinh x` and `cosh x`.
    #[inline(always)]
    pub(crate) fn sinh_cosh(self, #[comptime] path: Path) -> (Wide<F>, Wide<F>) {
        // Beyond this exponent `e^-x` does not count, so the excess is a plain factor.
        let k = if comptime!(path == Path::Rare) { min(self.exponent, 64) } else { self.exponent };
        let up = power_of_two::<F>(k - 1);
        let down = power_of_two::<F>(-k - 1);
        let sinh_k = up.minus(down);
        let cosh_k = up.plus(down);

        // The series less their leading terms, and then the formulas for a sum of arguments.
        let r = self.rest.value();
        let square = r.times(r);
        let odd = r.times(square).times_plus(polynomial::<F>(square, tables::SINH), self.rest.lo);
        let even = square.times(polynomial::<F>(square, tables::COSH));
        let head = cosh_k.times_plus(self.rest.hi, sinh_k);
        let lost = cosh_k.times_plus(self.rest.hi, sinh_k.minus(head));
        let sinh = head.plus(cosh_k.times_plus(odd, sinh_k.times_plus(even, lost)));
        let tail = cosh_k.times_plus(even, sinh_k.times_plus(odd, down));
        let cosh = up.plus(sinh_k.times_plus(self.rest.hi, tail));

        let exponent = self.exponent - k;
        (Wide::<F> { mantissa: sinh, exponent }, Wide::<F> { mantissa: cosh, exponent })
    }

    /// `e^rest - 1`.
    #[inline(always)]
    fn excess(self) -> Pair<F> {
        let r = self.rest.value();
        let tail = r.times(r).times_plus(polynomial::<F>(r, tables::EXP), self.rest.lo);
        Pair::<F>::new(self.rest.hi, tail)
    }

    #[inline(always)]
    fn power(self, #[comptime] path: Path) -> F {
        match path {
            Path::Common => power_of_two::<F>(self.exponent),
            Path::Rare => scale::<F>(F::new(1.0), self.exponent),
        }
    }
}

/// Holds `x` where its exponential, times any non-zero float, still overflows or vanishes.
#[cube]
#[inline(always)]
fn saturated<F: Real>(x: Pair<F>, #[comptime] base: Base, #[comptime] path: Path) -> Pair<F> {
    match path {
        Path::Common => x,
        Path::Rare => {
            let limit = comptime!(per_format::<F, f64>(288.0, 2160.0) / base.pick(LOG2_E, 1.0));
            let held = Pair::<F>::exact(copy_sign::<F>(constant::<F>(limit), x.hi));
            Pair::<F>::choose(is_below::<F>(x.hi, limit), x, held)
        }
    }
}
