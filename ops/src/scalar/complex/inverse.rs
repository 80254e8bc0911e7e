//! The inverse circular and hyperbolic functions. Each works in the first quadrant and then takes
//! the signs of its input, which settles the side of a branch cut.

use core::f64::consts::FRAC_PI_2;

use cubecl::prelude::*;

use super::range::tame_binades;
use super::{Attempt, Complex, ComplexExpand};
use crate::scalar::real::{
    Path, Real, atan::Angle, bits::*, log::Logarithm, pair::Pair, primitives::constant, rounded::*,
    wide::*,
};

/// The parts of `asin(|x| + |y| i)`. The real one is the angle of the point `adjacent, opposite`.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Arcsine<F: Real> {
    adjacent: Pair<F>,
    opposite: Pair<F>,
    height: F,
    is_common: bool,
}

#[cube]
impl<F: Real> Complex<F> {
    #[inline(always)]
    pub(crate) fn asin_on(self, #[comptime] path: Path) -> Attempt<F> {
        let parts = arcsine::<F>(self, path);
        let angle = Angle::<F>::of(parts.adjacent, parts.opposite, false).radians();
        let value = Complex::<F>::new(self.defined_on_axis(angle, path), parts.height);
        Attempt::<F>::new(value.signed_as(self), parts.is_common)
    }

    #[inline(always)]
    pub(crate) fn acos_on(self, #[comptime] path: Path) -> Attempt<F> {
        let parts = arcsine::<F>(self, path);
        let angle =
            Angle::<F>::of(parts.opposite, parts.adjacent, has_sign::<F>(self.re)).radians();
        let im = copy_sign::<F>(parts.height, negate::<F>(self.im));
        Attempt::<F>::new(Complex::<F>::new(self.defined_on_axis(angle, path), im), parts.is_common)
    }

    #[inline(always)]
    pub(crate) fn acosh_on(self, #[comptime] path: Path) -> Attempt<F> {
        let acos = self.acos_on(path);
        let angle = match path {
            Path::Common => acos.value.re,
            Path::Rare => select(self.is_nan(), nan::<F>(), acos.value.re),
        };
        acos.with(Complex::<F>::new(magnitude::<F>(acos.value.im), copy_sign::<F>(angle, self.im)))
    }

    #[inline(always)]
    pub(crate) fn atanh_on(self, #[comptime] path: Path) -> Attempt<F> {
        let z = self.unsigned();
        let value = match path {
            Path::Common => area_tangent::<F>(z, 0i32),
            Path::Rare => rare_area_tangent::<F>(z),
        };
        Attempt::<F>::new(value.signed_as(self), z.is_clear_of_one_and_infinity())
    }

    /// For a number in the first quadrant, the common range of all these functions.
    #[inline]
    fn is_clear_of_one_and_infinity(self) -> bool {
        self.is_below(comptime!(tame_binades::<F>())) & !self.is_beside_one()
    }

    #[inline]
    fn is_beside_one(self) -> bool {
        let limit = comptime!(2f64.powi(-tame_binades::<F>()));
        (self.re == F::new(1.0)) & is_below::<F>(self.im, limit) & !is_nan::<F>(self.re)
    }

    /// `|z|^2 - 1`, with an error that is small beside it or beside the imaginary part.
    #[inline]
    fn norm_minus_one(self) -> F {
        self.im.times_plus(self.im, self.re.exactly_times_plus(self.re, F::new(-1.0)))
    }

    /// A huge number scaled down to where these functions already follow their asymptotes, and the
    /// power of two that restores it.
    fn lowered(self) -> (Complex<F>, i32) {
        let (z, e) = self.normalized();
        let kept = comptime!(tame_binades::<F>() - 1);
        let far = Complex::<F>::choose(
            self.is_inf(),
            z.shrunk(comptime!(-kept)),
            self.restored(kept - e),
        );
        (far, e - kept)
    }

    /// `part`, or NaN if `self` is, unless it is on the imaginary axis, along which `part` is constant.
    #[inline(always)]
    fn defined_on_axis(self, part: F, #[comptime] path: Path) -> F {
        match path {
            Path::Common => part,
            Path::Rare => select(self.is_nan() & !is_zero::<F>(self.re), nan::<F>(), part),
        }
    }
}

/// If `asin(x + y i) = a + b i`, then `sinh b + cos a i` is the square root of `x^2 + y^2 - 1 + 2 y i`,
/// and `tan a = x / (cos a cosh b)`. Unlike that of Hull, Fairgrieve and Tang, this form needs no
/// cases.
#[cube]
#[inline(always)]
fn arcsine<F: Real>(input: Complex<F>, #[comptime] path: Path) -> Arcsine<F> {
    let given = input.unsigned();
    let (z, e) = match path {
        Path::Common => (given, 0i32.runtime()),
        Path::Rare => {
            let (far, e) = given.lowered();
            let is_far = given.is_inf() | !(given.is_nan() | given.is_beside_one());
            (Complex::<F>::choose(is_far, far, Complex::<F>::zero()), e)
        }
    };
    let excess = z.norm_minus_one();
    let major = Complex::<F>::new(excess, z.im.plus(z.im)).modulus_and_major().1;
    let minor = Pair::<F>::exact(z.im).over(major);
    let is_inside = has_sign::<F>(excess);
    let sinh = Pair::<F>::choose(is_inside, minor, major);
    let cos = Pair::<F>::choose(is_inside, major, minor);

    let square = sinh.times(sinh);
    let cosh = square.plus_float(F::new(1.0)).root();
    // `e^(2 b) - 1 = 2 sinh b (sinh b + cosh b)`.
    let exp = Pair::<F>::ordered_sum(cosh.hi, sinh.hi).corrected(cosh.lo.plus(sinh.lo));
    let twice = Logarithm::<F>::of_one_plus(sinh.times(exp).scaled(F::new(2.0))).shifted(2 * e);
    let height = twice.natural().times(F::new(0.5));
    let adjacent = cos.times(cosh);

    let is_common = given.is_clear_of_one_and_infinity();
    match path {
        Path::Common => {
            Arcsine::<F> { adjacent, opposite: Pair::<F>::exact(z.re), height, is_common }
        }
        Path::Rare => {
            // Beside the branch point, `sinh b` and `cos a` are both the square root of `y`.
            let is_beside = given.is_beside_one();
            let root = given.im.root();
            let bounded = select(given.is_nan(), nan::<F>(), select(is_beside, root, height));
            Arcsine::<F> {
                adjacent: Pair::<F>::choose(is_beside, Pair::<F>::exact(root), adjacent),
                opposite: Pair::<F>::exact(select(is_beside, given.re, z.re)),
                height: select(given.is_inf(), infinity::<F>(), bounded),
                is_common,
            }
        }
    }
}

/// `atanh z`: `ln(1 + 4 x / |1 - z|^2) / 4`, and half the angle of the point `1 - |z|^2, 2 y`. The
/// logarithm is of that number times `2^twos`.
#[cube]
#[inline(always)]
fn area_tangent<F: Real>(z: Complex<F>, twos: i32) -> Complex<F> {
    let gap = Pair::<F>::sum(F::new(1.0), -z.re);
    let rest = z.im.times_plus(z.im, gap.hi.times(gap.lo.plus(gap.lo)));
    let distance = Pair::<F>::exact(gap.hi.times_plus(gap.hi, rest));
    let ratio = Pair::<F>::exact(z.re.times(F::new(4.0))).over(distance);
    let re = Logarithm::<F>::of_one_plus(ratio).shifted(twos).natural();

    let excess = z.norm_minus_one();
    let run = Pair::<F>::exact(magnitude::<F>(excess));
    let angle = Angle::<F>::of(run, Pair::<F>::exact(z.im.plus(z.im)), !has_sign::<F>(excess));
    Complex::<F>::new(re.times(F::new(0.25)), angle.radians().times(F::new(0.5)))
}

/// `atanh z` beside 1, far from zero, and at the special values of C99 Annex G.
#[cube]
fn rare_area_tangent<F: Real>(z: Complex<F>) -> Complex<F> {
    // Beside 1 the real part grows as `-ln(y) / 2`. Far away it falls as `1 / |z|`.
    let is_beside = z.is_beside_one();
    let floor = comptime!(-tame_binades::<F>());
    let y = split::<F>(z.im);
    let raised = Complex::<F>::new(z.re, y.mantissa.times(power_of_two::<F>(floor)));
    let (far, e) = z.lowered();
    let twos = select(is_beside, 2 * (floor - y.exponent), 0i32);
    let finite = area_tangent::<F>(Complex::<F>::choose(is_beside, raised, far), twos);

    let mut value = Complex::<F>::new(scale::<F>(finite.re, -e), constant::<F>(FRAC_PI_2));
    if is_beside {
        let pole = Complex::<F>::from_real(infinity::<F>());
        value = Complex::<F>::choose(is_zero::<F>(y.mantissa), pole, finite);
    } else if z.is_nan() {
        value = Complex::<F>::new(
            select(z.is_inf() | is_zero::<F>(z.re), zero::<F>(), nan::<F>()),
            select(is_inf::<F>(z.im), value.im, nan::<F>()),
        );
    }
    value
}
