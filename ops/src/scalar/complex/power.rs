//! Powers.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{
    Base, Path, Real, bits::*, exp::*, pair::Pair, rounded::*, tables, trig::*,
};

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn square_on(self, #[comptime] path: Path) -> Attempt<F> {
        let plain = self.plain_square();
        let value = match path {
            Path::Common => plain,
            Path::Rare => {
                // A sum may have overflowed although the other factor is small.
                let parts = self.unsigned();
                let re = select(parts.re == parts.im, zero::<F>(), plain.re);
                let half = self.re.times(self.im);
                let infinite = self.times_on(self, path).value;
                Complex::<F>::choose(
                    self.is_finite(),
                    Complex::<F>::new(re, half.plus(half)),
                    infinite,
                )
            }
        };
        Attempt::<F>::new(value, value.is_finite())
    }

    /// By repeated squaring, which is exact where it can be. The power of a number whose parts are
    /// below 2 must have a finite squared modulus.
    #[inline(always)]
    pub(crate) fn powi_on(self, #[comptime] n: i32, #[comptime] path: Path) -> Attempt<F> {
        let (base, e) = match path {
            Path::Common => (self, 0i32.runtime()),
            Path::Rare => self.normalized(),
        };
        let count = comptime!(n.unsigned_abs());
        let steps = comptime!(count.max(1).ilog2());
        let mut power = base;
        #[unroll]
        for step in 0..steps {
            power = power.plain_square();
            if comptime!((count >> (steps - 1 - step)) & 1 == 1) {
                power = power.plain_times(base);
            }
        }

        let plain = if comptime!(n < 0) {
            // The smaller part's square must not count where it is subnormal.
            let is_common = power.is_within(comptime!((F::BIAS - F::FRACTION) / 2 - 2));
            Attempt::<F>::new(power.conj().divided(power.norm()), is_common)
        } else {
            Attempt::<F>::new(power, power.is_finite() & (!power.is_faint() | self.is_zero()))
        };
        if comptime!(n == 0) {
            Attempt::<F>::new(Complex::<F>::from_real(F::new(1.0)), true)
        } else if comptime!(path == Path::Rare) {
            let is_nan = self.is_nan() & !self.is_inf();
            plain.with(Complex::<F>::choose(
                is_nan,
                Complex::<F>::nan(),
                plain.value.restored(e * n),
            ))
        } else {
            plain
        }
    }

    /// `exp(w log z)`, with the modulus counted in factors of two and the argument in quadrants, so
    /// that powers of two and the axes stay exact. If `is_real`, the imaginary part of `w` is ignored.
    #[inline(always)]
    pub(crate) fn pow_on(
        self,
        w: Complex<F>,
        #[comptime] is_real: bool,
        #[comptime] path: Path,
    ) -> Attempt<F> {
        // Work in the upper half plane, so that conjugates give conjugates to the bit.
        let w = Complex::<F>::new(
            w.re,
            if is_real { zero::<F>() } else { flip_sign::<F>(w.im, self.im) },
        );
        let (norm, angle) = self.log_parts(path);
        let log =
            Exponent::<F> { twos: norm.binary().scaled(F::new(0.5)), quadrants: angle.quadrants() };

        let (exponent, classes) = match path {
            Path::Common => (log.times(w, is_real), self),
            Path::Rare => log.rare_times(self, w, is_real),
        };
        let modulus = classes.modulus_of_exp(Growth::<F>::of_twos(exponent.twos, path), path);
        let upper =
            classes.spiral(Turn::<F>::by_quadrants(exponent.quadrants), modulus, modulus, path);

        // An exact zero has no side that it was reached from.
        let re = select(is_zero::<F>(upper.re), zero::<F>(), upper.re);
        let im = select(is_zero::<F>(upper.im), zero::<F>(), upper.im);
        let is_common = self.is_tame()
            & has_normal_growth::<F>(exponent.twos.hi, Base::Two)
            & are_few_quadrants::<F>(exponent.quadrants.hi);
        Attempt::<F>::new(Complex::<F>::new(re, flip_sign::<F>(im, self.im)), is_common)
    }

    /// Accurate in each part.
    #[inline]
    fn plain_square(self) -> Complex<F> {
        let parts = self.unsigned();
        let re = parts.re.minus(parts.im).times(parts.re.plus(parts.im));
        Complex::<F>::new(re, self.re.plus(self.re).times(self.im))
    }
}

/// The logarithm of the number whose modulus is `2^twos` and whose argument is this many `quadrants`.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Exponent<F: Real> {
    twos: Pair<F>,
    quadrants: Pair<F>,
}

#[cube]
impl<F: Real> Exponent<F> {
    #[inline(always)]
    fn times(self, w: Complex<F>, #[comptime] is_real: bool) -> Exponent<F> {
        let twos = self.twos.times_float(w.re);
        let quadrants = self.quadrants.times_float(w.re);
        if is_real {
            Exponent::<F> { twos, quadrants }
        } else {
            let turned = self.quadrants.times(Pair::<F>::constant(tables::HALF_PI_OVER_LN_2));
            let grown = self.twos.times(Pair::<F>::constant(tables::LN_2_OVER_HALF_PI));
            Exponent::<F> {
                twos: twos.plus(turned.times_float(-w.im)).normalized(),
                quadrants: quadrants.plus(grown.times_float(w.im)).normalized(),
            }
        }
    }

    /// The product with any `w`, less its whole turns, where `self` is the logarithm of `z`. Also a
    /// number whose parts are zero, finite, infinite or NaN as those of the true product are.
    fn rare_times(
        self,
        z: Complex<F>,
        w: Complex<F>,
        #[comptime] is_real: bool,
    ) -> (Exponent<F>, Complex<F>) {
        // The terms of a huge exponent could overflow where their sum does not.
        let spare = select(w.is_below(comptime!(F::BIAS - 16)), 0i32, 16i32);
        let product = self.times(w.shrunk(spare), is_real);
        let twos = product.twos.scaled(power_of_two::<F>(spare));
        let turns = product.quadrants.scaled(power_of_two::<F>(spare));
        let quadrants = Pair::<F>::sum(within_a_turn::<F>(turns.hi), within_a_turn::<F>(turns.lo));

        let log = z.with_special_logs(Complex::<F>::new(self.twos.hi, self.quadrants.hi));
        let limit = Complex::<F>::new(
            absorbing_product::<F>(w.re, log.re).minus(absorbing_product::<F>(w.im, log.im)),
            absorbing_product::<F>(w.re, log.im).plus(absorbing_product::<F>(w.im, log.re)),
        );
        let is_finite = log.is_finite() & w.is_finite();
        let turned = Pair::<F>::exact(within_a_turn::<F>(limit.im));
        let exponent = Exponent::<F> {
            twos: Pair::<F>::choose(is_finite, twos, Pair::<F>::exact(limit.re)),
            quadrants: Pair::<F>::choose(is_finite, quadrants, turned),
        };
        (exponent, Complex::<F>::choose(is_finite, w, limit))
    }
}

/// Takes the whole turns out of this many quadrants, exactly. What is not finite gives zero.
#[cube]
fn within_a_turn<F: Real>(quadrants: F) -> F {
    let turns = round_even::<F>(quadrants.times(F::new(0.25)));
    select(is_finite::<F>(quadrants), turns.times_plus(F::new(-4.0), quadrants), zero::<F>())
}

/// `a * b`, but zero if either is, so that `z^0` and `1^w` are always 1.
#[cube]
fn absorbing_product<F: Real>(a: F, b: F) -> F {
    select(is_zero::<F>(a) | is_zero::<F>(b), zero::<F>(), a.times(b))
}
