//! The scalar steps of factorisations, on the host and in kernels. They have no branches.

#![expect(missing_docs, reason = "`CubeType` derives a public struct without any")]

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scalar::real::{bits::*, per_format, primitives::*, rounded::*};
use crate::{Complex, Real};

/// `|re| + |im|`, by which LAPACK chooses pivots.
#[cube]
#[inline(always)]
pub fn abs1<F: Real>(z: Complex<F>) -> F {
    magnitude::<F>(z.re) + magnitude::<F>(z.im)
}

/// Whether one magnitude exceeds another. NaN exceeds all, so that it becomes a pivot and spreads.
#[cube]
#[inline(always)]
pub fn exceeds<F: Real>(a: F, b: F) -> bool {
    magnitude_bits::<F>(a) > magnitude_bits::<F>(b)
}

/// `2^e`, for an `e` that is a normal number's.
#[cube]
#[inline(always)]
pub fn exp2i<F: Real>(e: i32) -> F {
    power_of_two::<F>(e)
}

/// `|z|^2`, for a `z` that has been scaled.
#[cube]
#[inline(always)]
fn squared<F: Real>(z: Complex<F>) -> F {
    z.re.times_plus(z.re, z.im.times(z.im))
}

/// `1 / z` as `mantissa * scale`, since the reciprocal itself may be out of range.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Reciprocal<F: Real> {
    pub mantissa: Complex<F>,
    pub scale: F,
}

#[cube]
impl<F: Real> Reciprocal<F> {
    /// That of zero is NaN.
    #[inline(always)]
    pub fn of(z: Complex<F>) -> Reciprocal<F> {
        Reciprocal::<F>::or_else(z, nan::<F>())
    }

    /// That of zero is zero, since the column below such a pivot needs no elimination.
    #[inline(always)]
    pub fn of_pivot(z: Complex<F>) -> Reciprocal<F> {
        Reciprocal::<F>::or_else(z, zero::<F>())
    }

    #[inline(always)]
    fn or_else(z: Complex<F>, at_zero: F) -> Reciprocal<F> {
        let scale = power_of_two::<F>(-z.scaling_exponent());
        let near_one = z.scaled(scale);
        let square = squared::<F>(near_one);
        let mantissa = Complex::<F>::choose(
            is_zero::<F>(square),
            Complex::<F>::new(at_zero, at_zero),
            near_one.conj().divided(square),
        );
        Reciprocal::<F> { mantissa, scale }
    }

    #[inline(always)]
    pub fn times(self, z: Complex<F>) -> Complex<F> {
        z.scaled(self.scale).plain_times(self.mantissa)
    }
}

/// The root of a Cholesky pivot and its reciprocal. They are NaN unless the pivot is positive.
#[cube]
#[inline(always)]
pub fn pivot_root<F: Real>(pivot: F) -> (F, F) {
    let root = pivot.root();
    let root = select(has_sign::<F>(pivot) | is_zero::<F>(root), nan::<F>(), root);
    (root, F::new(1.0).over(root))
}

/// `1 / pivot` for a Cholesky pivot, as two factors that are in range. It is not finite unless the pivot is positive.
#[cube]
pub(crate) fn pivot_reciprocal<F: Real>(pivot: F) -> (F, F) {
    let scale = power_of_two::<F>(-(Complex::<F>::from_real(pivot).scaling_exponent() >> 1));
    let reciprocal = F::new(1.0).over(pivot.times(scale).times(scale)).times(scale);
    (scale, select(has_sign::<F>(pivot), nan::<F>(), reciprocal))
}

/// The exponents of the largest and the smallest elements of a row, zeros aside.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct RowRange {
    pub(crate) largest: i32,
    pub(crate) smallest: i32,
}

#[cube]
impl RowRange {
    #[inline(always)]
    pub fn of<F: Real>(z: Complex<F>) -> RowRange {
        let larger = z.sorted().re;
        let largest = exponent::<F>(larger);
        RowRange { largest, smallest: select(is_zero::<F>(larger), F::BIAS, largest) }
    }

    #[inline(always)]
    pub fn with<F: Real>(self, z: Complex<F>) -> RowRange {
        self.joined(RowRange::of::<F>(z))
    }

    #[inline(always)]
    pub(crate) fn joined(self, other: RowRange) -> RowRange {
        RowRange {
            largest: max(self.largest, other.largest),
            smallest: min(self.smallest, other.smallest),
        }
    }

    /// Whether it has an element outside the middle third of the range, zeros aside.
    #[inline(always)]
    #[allow(clippy::extra_unused_type_parameters, reason = "its constants are used")]
    pub fn is_extreme<F: Real>(self) -> bool {
        (self.largest > comptime!(F::BIAS / 3)) | (self.smallest < comptime!(-F::BIAS / 3))
    }

    /// The exponent that brings a row outside that third near one, as far as that flushes none of its
    /// elements. The multipliers between rows at opposite ends would underflow. Other rows, and rows of
    /// zeros, keep their scale, and so LAPACK's pivots.
    #[inline(always)]
    #[allow(clippy::extra_unused_type_parameters, reason = "its constants are used")]
    pub fn shift<F: Real>(self) -> i32 {
        let room = max(self.smallest + comptime!(2 * (F::BIAS / 3)), 0);
        let down = min(min(self.largest, room), comptime!(F::BIAS - 1));
        let is_outside =
            (self.largest > comptime!(F::BIAS / 3)) | (self.largest < comptime!(-F::BIAS / 3));
        select(is_outside & (self.smallest <= self.largest), -down, 0)
    }
}

/// The exponent by which a QR factorisation divides a column, from the sum of its [`abs1`].
#[cube]
#[inline(always)]
pub fn column_exponent<F: Real>(sum: F) -> i32 {
    Complex::<F>::from_real(sum).scaling_exponent()
}

/// The Hermitian Householder reflector `I - tau v v^H` that takes a column `x` to `phase * norm` times
/// the first unit vector. `v` is `x` with `head` for its first element.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Reflector<F: Real> {
    pub head: Complex<F>,
    /// Zero if there is nothing to reflect.
    pub tau: F,
    pub norm: F,
    pub phase: Complex<F>,
}

#[cube]
impl<F: Real> Reflector<F> {
    /// From the `first` element of a scaled column, and the sum of the squares of the `rest`. Those are
    /// dropped if they are far below an epsilon, since their sum may have lost digits to underflow.
    #[inline(always)]
    pub fn new(first: Complex<F>, rest: F) -> Reflector<F> {
        let e = first.scaling_exponent();
        let near_one = first.shrunk(e);
        let length = squared::<F>(near_one).root();
        let one = Complex::<F>::from_real(F::new(1.0));
        let phase = Complex::<F>::choose(is_zero::<F>(length), one, near_one.divided(length));
        let modulus = length.times(power_of_two::<F>(e));

        let is_reduced = is_below::<F>(rest, comptime!(2f64.powi(F::FRACTION + 14 - F::BIAS)));
        let norm = select(is_reduced, modulus, squared::<F>(first).plus(rest).root());
        let sum = norm.plus(modulus);
        Reflector::<F> {
            head: phase.scaled(sum),
            tau: select(is_reduced, zero::<F>(), F::new(1.0).over(norm.times(sum))),
            norm,
            phase: Complex::<F>::choose(is_reduced, phase, phase.negated()),
        }
    }

    /// What `v` is multiplied by, to make the reflector `I - v v^H`.
    #[inline(always)]
    pub fn normalizer(self) -> F {
        self.tau.root()
    }

    /// `H e_1 phase` is the column over its norm. This gives its first element, and the factor of the rest.
    #[inline(always)]
    pub fn unit_column(&self, first: Complex<F>) -> (Complex<F>, F) {
        let is_reduced = is_zero::<F>(self.tau);
        let factor = select(is_reduced, zero::<F>(), F::new(1.0).over(self.norm));
        (Complex::<F>::choose(is_reduced, self.phase, first.scaled(factor)), factor)
    }
}

/// How a determinant is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeterminantForm {
    Value,
    /// Its phase, and the logarithm of its modulus.
    Logarithm,
    /// A mantissa, and an exponent of two.
    Split,
}

impl DeterminantForm {
    pub fn outputs(self) -> usize {
        if self == Self::Value { 1 } else { 2 }
    }
}

/// A product of pivots as `mantissa * 2^exponent`, which neither overflows nor underflows.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Determinant<F: Real> {
    mantissa: Complex<F>,
    exponent: i32,
}

#[cube]
impl<F: Real> Determinant<F> {
    /// That of so many row exchanges.
    pub fn of_exchanges(count: u32) -> Determinant<F> {
        let sign = select(count & 1 == 0, F::new(1.0), F::new(-1.0));
        Determinant::<F> { mantissa: Complex::<F>::from_real(sign), exponent: 0i32.runtime() }
    }

    /// Takes in the pivot of a row that was multiplied by `2^shift`.
    pub fn times(self, pivot: Complex<F>, shift: i32) -> Determinant<F> {
        let own = pivot.scaling_exponent();
        let product = self.mantissa.plain_times(pivot.shrunk(own));
        let carry = product.scaling_exponent();
        let exponent = select(product.is_zero(), 0i32, self.exponent + own + carry - shift);
        Determinant::<F> { mantissa: product.shrunk(carry), exponent }
    }

    /// One of the outputs of a form.
    pub fn output(self, #[comptime] form: DeterminantForm, #[comptime] at: usize) -> Complex<F> {
        let (mantissa, exponent) = (self.mantissa, from_int::<F>(self.exponent));
        if comptime!(form == DeterminantForm::Value) {
            Complex::<F>::choose(mantissa.is_finite(), mantissa.restored(self.exponent), mantissa)
        } else if comptime!(form == DeterminantForm::Split) {
            if comptime!(at == 0) { mantissa } else { Complex::<F>::from_real(exponent) }
        } else if comptime!(at == 0) {
            mantissa.sign()
        } else {
            let ln_2 = constant::<F>(comptime!(core::f64::consts::LN_2));
            Complex::<F>::from_real(exponent.times_plus(ln_2, mantissa.log().re))
        }
    }
}

/// A third of the degree of the exponential's Taylor polynomial. Its remainder is below a twentieth of an
/// epsilon for a matrix of norm one.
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

/// How often it is then halved so that the polynomial converges, from the 1-norms of its square and cube.
/// Their roots bound the remainder more tightly than its own norm does (Al-Mohy and Higham, 2009).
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
