//! The hyperbolic functions. The circular ones are these with the parts swapped.

use cubecl::prelude::*;

use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{Base, Path, Real, bits::*, exp::*, rounded::*, trig::*, wide::Wide};

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn sinh_on(self, #[comptime] path: Path) -> Attempt<F> {
        let (sinh, cosh) = sinh_cosh::<F>(self.re, path);
        let value = self.spiral(Turn::<F>::by(self.im, Base::E, path), sinh, cosh, path);
        Attempt::<F>::new(value, self.is_common_exponent(Base::E))
    }

    #[inline(always)]
    pub(crate) fn cosh_on(self, #[comptime] path: Path) -> Attempt<F> {
        let (sinh, cosh) = sinh_cosh::<F>(self.re, path);
        let value = self.spiral(Turn::<F>::by(self.im, Base::E, path), cosh, sinh, path);
        Attempt::<F>::new(value, self.is_common_exponent(Base::E))
    }

    /// With `m = e^(-2|x|)`, it is `(1 - m^2 + 4 m sin y cos y i) / ((1 - m)^2 + 4 m cos^2 y)`, in
    /// which nothing overflows and no sum cancels.
    #[inline(always)]
    pub(crate) fn tanh_on(self, #[comptime] path: Path) -> Attempt<F> {
        let doubled = negate::<F>(magnitude::<F>(self.re.plus(self.re)));
        let decay = Growth::<F>::of(doubled, Base::E, path);
        let gap = decay.minus_one(path);
        let turn = Turn::<F>::by(self.im, Base::E, path);
        let (sin, cos) = (turn.unsigned_sin, turn.unsigned_cos);
        let weight = cos.times_float(decay.value(path).times(F::new(4.0)));

        let re = gap.hi.times_plus(gap.hi, gap.hi.plus(gap.hi));
        let top = Complex::<F>::new(re, weight.hi.times_plus(sin, weight.lo.times(sin)));
        let divisor = gap.times(gap).plus(weight.times(cos));
        let value = top.over_pair(divisor).signed_as(Complex::<F>::new(self.re, turn.product_sign));
        let is_common = Complex::<F>::new(doubled, self.im).is_common_exponent(Base::E);
        Attempt::<F>::new(self.bounded(value, path), is_common)
    }
}

#[cube]
#[inline(always)]
fn sinh_cosh<F: Real>(x: F, #[comptime] path: Path) -> (Wide<F>, Wide<F>) {
    let (sinh, cosh) = Growth::<F>::of(magnitude::<F>(x), Base::E, path).sinh_cosh(path);
    (Wide::<F> { mantissa: copy_sign::<F>(sinh.mantissa, x), exponent: sinh.exponent }, cosh)
}
