//! The functions to 128 bits in each part, from the correctly rounded real functions of `dashu`.

use core::ops::{Mul, Neg};
use std::sync::LazyLock;

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use num_complex::Complex64;

pub type Real = FBig<HalfEven>;

const BITS: usize = 128;

/// Enough bits to reduce any multiple of it by quadrants.
static LN_2: LazyLock<Real> = LazyLock::new(|| with_bits(real(2.0), 1280).ln());
static LN_10: LazyLock<Real> = LazyLock::new(|| real(10.0).ln());

#[derive(Clone)]
pub struct Big {
    pub re: Real,
    pub im: Real,
}

fn with_bits(x: Real, bits: usize) -> Real {
    x.with_precision(bits).value()
}

fn rounded(x: Real) -> Real {
    with_bits(x, BITS)
}

/// Sums and products of these are exact.
fn unlimited(x: &Real) -> Real {
    with_bits(x.clone(), 0)
}

pub fn real(x: f64) -> Real {
    rounded(Real::try_from(x).expect("a finite number"))
}

fn is_negative(x: &Real) -> bool {
    *x < Real::ZERO
}

fn magnitude(x: &Real) -> Real {
    if is_negative(x) { -x } else { x.clone() }
}

/// Beyond this, an exponential overflows or vanishes beside any float.
fn saturated(x: &Real) -> Real {
    x.clone().clamp(real(-2000.0), real(2000.0))
}

impl From<Complex64> for Big {
    /// A zero becomes a number far below any float, which keeps its side of a branch cut.
    fn from(z: Complex64) -> Self {
        let part = |x: f64| if x == 0.0 { real(1f64.copysign(x)) >> 6000 } else { real(x) };
        Self { re: part(z.re), im: part(z.im) }
    }
}

impl From<Real> for Big {
    fn from(re: Real) -> Self {
        Self { re, im: real(0.0) }
    }
}

impl Neg for Big {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im }
    }
}

impl Mul for Big {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let [a, b, c, d] = [&self.re, &self.im, &other.re, &other.im].map(unlimited);
        Self { re: rounded(&a * &c - &b * &d), im: rounded(a * d + b * c) }
    }
}

impl Big {
    pub fn over(self, other: Self) -> Self {
        let norm = other.norm();
        (self * other.conj()).over_real(&norm)
    }

    pub fn recip(self) -> Self {
        let norm = self.norm();
        self.conj().over_real(&norm)
    }

    pub fn norm(&self) -> Real {
        self.re.sqr() + self.im.sqr()
    }

    pub fn abs(&self) -> Real {
        self.norm().sqrt()
    }

    pub fn angle(&self) -> Real {
        self.im.atan2(&self.re)
    }

    pub fn sign(self) -> Self {
        let modulus = self.abs();
        self.over_real(&modulus)
    }

    pub fn sqrt(self) -> Self {
        let major = ((self.abs() + magnitude(&self.re)) >> 1).sqrt();
        let minor = (magnitude(&self.im) / &major) >> 1;
        let (re, im) = if is_negative(&self.re) { (minor, major) } else { (major, minor) };
        Self { re, im: if is_negative(&self.im) { -im } else { im } }
    }

    pub fn exp(self) -> Self {
        let modulus = rounded(saturated(&self.re)).exp();
        Self::polar(&modulus, &self.im)
    }

    pub fn polar(modulus: &Real, angle: &Real) -> Self {
        let (sin, cos) = real(1.0).context().sin_cos(angle.repr(), None);
        let part = |x: Result<_, _>| real(1.0).context().unwrap_fp(x) * modulus;
        Self { re: part(cos), im: part(sin) }
    }

    pub fn exp2(self) -> Self {
        Self { re: self.re * &*LN_2, im: self.im * &*LN_2 }.exp()
    }

    pub fn expm1(self) -> Self {
        let half_sin = (self.im.clone() >> 1).sin();
        let re = saturated(&self.re).exp_m1() * self.im.cos() - (half_sin.sqr() << 1);
        Self { re, im: self.exp().im }
    }

    pub fn sigmoid(self) -> Self {
        (-self).exp().plus(1.0).recip()
    }

    pub fn log(self) -> Self {
        let norm = unlimited(&self.re).sqr() + unlimited(&self.im).sqr();
        let log =
            if norm < real(0.5) { rounded(norm).ln() } else { rounded(norm - Real::ONE).ln_1p() };
        let angle = Self { re: rounded(self.re), im: self.im }.angle();
        Self { re: log >> 1, im: angle }
    }

    pub fn log2(self) -> Self {
        self.log().over_real(&rounded(LN_2.clone()))
    }

    pub fn log10(self) -> Self {
        self.log().over_real(&LN_10)
    }

    pub fn log1p(self) -> Self {
        Self { re: unlimited(&self.re) + Real::ONE, im: self.im }.log()
    }

    pub fn pow(self, exponent: Self) -> Self {
        (exponent * self.log()).exp()
    }

    pub fn sinh(self) -> Self {
        let ((sinh, cosh), (sin, cos)) = (saturated(&self.re).sinh_cosh(), self.im.sin_cos());
        Self { re: sinh * cos, im: cosh * sin }
    }

    pub fn cosh(self) -> Self {
        let ((sinh, cosh), (sin, cos)) = (saturated(&self.re).sinh_cosh(), self.im.sin_cos());
        Self { re: cosh * cos, im: sinh * sin }
    }

    pub fn tanh(self) -> Self {
        let ((sinh, cosh), (sin, cos)) = (saturated(&self.re).sinh_cosh(), self.im.sin_cos());
        let divisor = sinh.sqr() + cos.sqr();
        Self { re: sinh * cosh, im: sin * cos }.over_real(&divisor)
    }

    /// This and the next two are from Kahan's "Branch Cuts for Complex Elementary Functions".
    pub fn asin(self) -> Self {
        let (a, b) = ((-self.clone()).plus(1.0).sqrt(), self.clone().plus(1.0).sqrt());
        Self { re: self.re.atan2(&(a.clone() * b.clone()).re), im: (a.conj() * b).im.asinh() }
    }

    pub fn acos(self) -> Self {
        let (a, b) = ((-self.clone()).plus(1.0).sqrt(), self.plus(1.0).sqrt());
        Self { re: a.re.atan2(&b.re) << 1, im: (b.conj() * a).im.asinh() }
    }

    pub fn acosh(self) -> Self {
        let (a, b) = (self.clone().plus(-1.0).sqrt(), self.plus(1.0).sqrt());
        Self { im: a.im.atan2(&b.re) << 1, re: (a.conj() * b).re.asinh() }
    }

    pub fn atanh(self) -> Self {
        if is_negative(&self.re) {
            return -(-self).atanh();
        }
        let gap = (-self.clone()).plus(1.0);
        let re = ((self.re.clone() << 2) / gap.norm()).ln_1p() >> 2;
        let run = gap.re * (self.re + real(1.0)) - self.im.sqr();
        Self { re, im: (self.im << 1).atan2(&run) >> 1 }
    }

    /// `i z`.
    pub fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    /// `f(i z) / i`.
    pub fn rotated(self, f: fn(Self) -> Self) -> Self {
        -f(self.times_i()).times_i()
    }

    fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    pub fn plus(self, x: f64) -> Self {
        Self { re: self.re + real(x), im: self.im }
    }

    fn over_real(self, x: &Real) -> Self {
        Self { re: self.re / x, im: self.im / x }
    }
}
