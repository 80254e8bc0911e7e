//! The exponential, and the functions that are made directly from it.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{
    Base, Path, Real, bits::*, exp::*, pair::Pair, rounded::*, trig::*, wide::*,
};

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn exp_on(self, #[comptime] path: Path) -> Attempt<F> {
        let modulus = self.modulus_of_exp(Growth::<F>::of(self.re, Base::E, path), path);
        let value = self.spiral(Turn::<F>::by(self.im, Base::E, path), modulus, modulus, path);
        Attempt::<F>::new(value, self.is_common_exponent(Base::E))
    }

    #[inline(always)]
    pub(crate) fn exp2_on(self, #[comptime] path: Path) -> Attempt<F> {
        // Near underflow `im * ln 2` would lose digits that a large modulus brings back into view.
        let is_faint = is_below::<F>(self.im, comptime!(2f64.powi(F::FRACTION - F::BIAS)));
        let lift = match path {
            Path::Common => 0i32.runtime(),
            Path::Rare => select(is_faint, comptime!(2 * F::FRACTION), 0i32),
        };
        let turn = Turn::<F>::by(self.im * power_of_two::<F>(lift), Base::Two, path);
        let modulus = self.modulus_of_exp(Growth::<F>::of(self.re, Base::Two, path), path);
        let lowered = Wide::<F> { mantissa: modulus.mantissa, exponent: modulus.exponent - lift };
        let is_common = self.is_common_exponent(Base::Two) & (!is_faint | is_zero::<F>(self.im));
        Attempt::<F>::new(self.spiral(turn, modulus, lowered, path), is_common)
    }

    #[inline(always)]
    pub(crate) fn expm1_on(self, #[comptime] path: Path) -> Attempt<F> {
        let growth = Growth::<F>::of(self.re, Base::E, path);
        let turn = Turn::<F>::by(self.im, Base::E, path);
        let modulus = self.modulus_of_exp(growth, path);
        let whole = self.spiral(turn, modulus, modulus, path);

        let may_cancel = is_below::<F>(self.re, 1.0f64) & is_finite::<F>(self.im);
        let near = growth.minus_one(path).hi.times_plus(turn.cos, turn.cos_minus_one);
        let re = select(may_cancel, near, whole.re.minus(F::new(1.0)));
        let value = Complex::<F>::new(select(is_zero::<F>(re), zero::<F>(), re), whole.im);
        Attempt::<F>::new(value, self.is_common_exponent(Base::E))
    }

    /// The number whose modulus is the real part and whose argument is the imaginary part.
    #[inline(always)]
    pub(crate) fn polar_on(self, #[comptime] path: Path) -> Attempt<F> {
        let turn = Turn::<F>::by(self.im, Base::E, path);
        let value = match path {
            Path::Common => Complex::<F>::new(turn.cos, turn.sin).scaled(self.re),
            Path::Rare => {
                let wide = split::<F>(self.re);
                let exponent = select(is_inf::<F>(self.re), INFINITE_EXPONENT, wide.exponent);
                let modulus = Wide::<F> { mantissa: wide.mantissa, exponent };
                self.spiral(turn, modulus, modulus, path)
            }
        };
        Attempt::<F>::new(value, is_finite::<F>(self.re) & is_near::<F>(self.im))
    }

    /// `1 / (1 + w)` right of the imaginary axis and `w / (1 + w)` left of it, where `w` is
    /// whichever of `e^-z` and `e^z` is inside the unit circle.
    #[inline(always)]
    pub(crate) fn sigmoid_on(self, #[comptime] path: Path) -> Attempt<F> {
        let decay =
            Growth::<F>::of(negate::<F>(magnitude::<F>(self.re)), Base::E, path).value(path);
        let turn = Turn::<F>::by(self.im, Base::E, path);
        let w_re = turn.precise_cos().times_float(decay);
        let w_im = turn.sin.times(decay);
        let sum = Pair::<F>::ordered_sum(F::new(1.0), w_re.hi).corrected(w_re.lo).normalized();
        let rest = w_im.times_plus(w_im, sum.hi.times(sum.lo.plus(sum.lo)));
        let left = decay.times_plus(decay, w_re.hi).plus(w_re.lo);
        let numerator = Complex::<F>::new(select(has_sign::<F>(self.re), left, sum.hi), w_im);
        let norm = Pair::<F>::product(sum.hi, sum.hi).plus_float(rest);
        let quotient = numerator.over_pair(norm);
        let value = Complex::<F>::new(quotient.re, copy_sign::<F>(quotient.im, w_im));
        Attempt::<F>::new(self.bounded(value, path), self.is_common_exponent(Base::E))
    }

    /// `cos * of_cos + sin * of_sin i`, as a function of `self` with the special values that C99
    /// Annex G gives `exp`, `sinh` and `cosh`: a factor of zero settles a part that is else NaN.
    #[inline(always)]
    pub(super) fn spiral(
        self,
        turn: Turn<F>,
        of_cos: Wide<F>,
        of_sin: Wide<F>,
        #[comptime] path: Path,
    ) -> Complex<F> {
        match path {
            Path::Common => Complex::<F>::new(
                turn.cos.times(of_cos.mantissa * power_of_two::<F>(of_cos.exponent)),
                turn.sin.times(of_sin.mantissa * power_of_two::<F>(of_sin.exponent)),
            ),
            Path::Rare => {
                let defined = self.has_direction();
                let has_re = defined | is_inf::<F>(self.re) | is_zero::<F>(of_cos.mantissa);
                let has_im = defined | is_zero::<F>(self.im) | is_zero::<F>(of_sin.mantissa);
                Complex::<F>::new(
                    select(has_re, grow::<F>(turn.cos, of_cos), nan::<F>()),
                    select(has_im, grow::<F>(turn.sin, of_sin), nan::<F>()),
                )
            }
        }
    }

    /// Gives `value` the special values that Annex G gives `tanh`, which has a limit at each end of
    /// the real axis.
    #[inline(always)]
    pub(super) fn bounded(self, value: Complex<F>, #[comptime] path: Path) -> Complex<F> {
        match path {
            Path::Common => value,
            Path::Rare => {
                let defined = self.has_direction() | is_inf::<F>(self.re);
                Complex::<F>::new(
                    select(defined, value.re, nan::<F>()),
                    select(defined | is_zero::<F>(self.im), value.im, nan::<F>()),
                )
            }
        }
    }

    /// The growth, which is exactly zero if the real part is minus infinity.
    #[inline(always)]
    pub(super) fn modulus_of_exp(self, growth: Growth<F>, #[comptime] path: Path) -> Wide<F> {
        let wide = growth.wide();
        match path {
            Path::Common => wide,
            Path::Rare => {
                let vanishes = is_inf::<F>(self.re) & has_sign::<F>(self.re);
                let mantissa = select(vanishes, zero::<F>(), wide.mantissa);
                Wide::<F> { mantissa, exponent: wide.exponent }
            }
        }
    }

    #[inline]
    pub(super) fn is_common_exponent(self, #[comptime] base: Base) -> bool {
        has_normal_growth::<F>(self.re, base) & is_near::<F>(self.im)
    }

    /// Whether the exponential has a modulus and an argument.
    fn has_direction(self) -> bool {
        is_finite::<F>(self.im) & !is_nan::<F>(self.re)
    }
}
