//! What reductions and scans compute, on the host and in kernels.

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use super::real::bits::*;
use super::real::primitives::*;
use super::real::rounded::*;
use crate::{Complex, Order, Real};

/// An associative way to combine many elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fold {
    /// The sum.
    Sum,
    /// The sum over a divisor, which is right also where the sum itself would overflow.
    Mean,
    /// The product.
    Product,
    /// The sum of the squared moduli, over a divisor.
    Squares,
    /// The square root of that.
    Norm,
    /// The greatest element, or the first NaN, and its position.
    Max(Order),
    /// The least element, or the first NaN, and its position.
    Min(Order),
    /// `h = a * h + b`, of elements that are pairs of `b` and `a`.
    Affine,
}

impl Fold {
    /// Whether the result is one of the elements, and comes with its position.
    pub fn has_positions(self) -> bool {
        matches!(self, Self::Max(_) | Self::Min(_))
    }

    /// How many fields of a [`Partial`] it uses.
    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Sum | Self::Squares | Self::Norm => 1,
            Self::Mean | Self::Product | Self::Max(_) | Self::Min(_) => 2,
            Self::Affine => 3,
        }
    }
}

/// A position is kept as two floats, of which the second holds this many bits.
pub(crate) const POSITION_BITS: u32 = 20;

/// A mean keeps a second sum, of its elements over this. No 2^40 of those can overflow.
const HEADROOM: f64 = (1u64 << 41) as f64;

/// The result of a fold over some of the elements.
///
/// Powers of two are kept apart from mantissas, so that no part of a product or a norm overflows,
/// however the elements are grouped. It is all floats, so it travels as complex values.
///
/// | Fold | `value` | `tag` | `factor` |
/// | --- | --- | --- | --- |
/// | sum | the sum | its rounding error, which never travels | |
/// | mean | the sum | the sum over `HEADROOM` | a rounding error, which never travels |
/// | product | the mantissa | its power | |
/// | squares, norm | the scaled sum, and the power of its root | | |
/// | max, min | the element | its position, or -1 for none | |
/// | affine | `b` | the power of `a` | the mantissa of `a` |
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Partial<F: Real> {
    pub(crate) value: Complex<F>,
    pub(crate) tag: Complex<F>,
    pub(crate) factor: Complex<F>,
}

#[cube]
impl<F: Real> Partial<F> {
    #[inline(always)]
    pub(crate) fn new(value: Complex<F>, tag: Complex<F>, factor: Complex<F>) -> Partial<F> {
        Partial::<F> { value, tag, factor }
    }

    #[inline(always)]
    fn tagged(value: Complex<F>, tag: F) -> Partial<F> {
        Partial::<F>::new(value, Complex::<F>::from_real(tag), one::<F>())
    }

    #[inline(always)]
    fn plain(value: Complex<F>) -> Partial<F> {
        Partial::<F>::tagged(value, zero::<F>())
    }

    /// The fold of no elements.
    #[inline(always)]
    pub fn identity(#[comptime] fold: Fold) -> Partial<F> {
        let nothing = Complex::<F>::zero();
        match fold {
            Fold::Sum | Fold::Affine => Partial::<F>::plain(nothing.negated()),
            Fold::Mean => Partial::<F>::new(nothing.negated(), nothing, nothing),
            Fold::Product => Partial::<F>::plain(one::<F>()),
            Fold::Squares | Fold::Norm => {
                let lowest = from_int::<F>(comptime!(-F::BIAS));
                Partial::<F>::plain(Complex::<F>::new(nothing.re, lowest))
            }
            _ => Partial::<F>::tagged(nothing, F::new(-1.0)),
        }
    }

    /// The fold of the one element `z`. Only an affine fold reads `a`.
    #[inline(always)]
    pub fn of(#[comptime] fold: Fold, z: Complex<F>, a: Complex<F>, position: usize) -> Partial<F> {
        match fold {
            Fold::Sum => Partial::<F>::plain(z),
            Fold::Mean => {
                let scaled = z.times_real(constant::<F>(comptime!(HEADROOM.recip())));
                Partial::<F>::new(z, scaled, Complex::<F>::zero())
            }
            Fold::Product => normalized::<F>(z.pinned(), zero::<F>()),
            Fold::Squares | Fold::Norm => {
                let parts = normalized::<F>(z.pinned(), zero::<F>());
                Partial::<F>::plain(Complex::<F>::new(parts.value.abs_square(), parts.tag.re))
            }
            Fold::Affine => {
                let parts = normalized::<F>(a.pinned(), zero::<F>());
                Partial::<F>::new(z, parts.tag, parts.value)
            }
            _ => {
                let high = from_word::<F>((position >> POSITION_BITS as usize) as u32);
                let low = from_word::<F>(position as u32 & comptime!((1u32 << POSITION_BITS) - 1));
                Partial::<F>::new(z, Complex::<F>::new(high, low), z)
            }
        }
    }

    /// The sum of the squares of several elements, which share one scaling. Only in kernels.
    pub(crate) fn of_squares(elements: &Sequence<Complex<F>>) -> Partial<F> {
        let mut largest = widen::<F>(0u32);
        #[unroll]
        for at in 0..elements.len() {
            largest = max(largest, to_bits::<F>(elements[at].sorted().re));
        }
        let e = Complex::<F>::from_real(from_bits::<F>(largest)).scaling_exponent();
        let mut sums = Sequence::<F>::new();
        #[unroll]
        for at in 0..elements.len() {
            let z = elements[at].pinned();
            sums.push(select(z.is_inf(), infinity::<F>(), z.shrunk(e).norm()));
        }
        // Each sum goes behind the others, so the last is the pairwise one.
        #[unroll]
        for at in 1..elements.len() {
            let sum = sums[comptime!(2 * at - 2)].plus(sums[comptime!(2 * at - 1)]);
            sums.push(sum);
        }
        let count = sums.len();
        Partial::<F>::plain(Complex::<F>::new(sums[comptime!(count - 1)], from_int::<F>(e)))
    }

    /// The fold of its elements, and then of the `later` ones.
    #[inline(always)]
    pub fn join(self, later: Partial<F>, #[comptime] fold: Fold) -> Partial<F> {
        match fold {
            Fold::Sum => Partial::<F>::plain(added::<F>(self.value, later.value)),
            Fold::Mean => Partial::<F>::new(
                added::<F>(self.value, later.value),
                added::<F>(self.tag, later.tag),
                Complex::<F>::zero(),
            ),
            Fold::Product => {
                normalized::<F>(self.value.plain_times(later.value), self.tag.re + later.tag.re)
            }
            Fold::Squares | Fold::Norm => {
                let power = select(self.value.im > later.value.im, self.value.im, later.value.im);
                let sum = self.squares_at(power).plus(later.squares_at(power));
                Partial::<F>::plain(Complex::<F>::new(sum, power))
            }
            Fold::Affine => {
                let product = self.factor.plain_times(later.factor);
                let parts = normalized::<F>(product, self.tag.re + later.tag.re);
                Partial::<F>::new(later.after(self.value, fold), parts.tag, parts.value)
            }
            Fold::Max(order) => self.or_better(later, later.value.outranks(self.value, order)),
            Fold::Min(order) => self.or_better(later, self.value.outranks(later.value, order)),
        }
    }

    /// [`Self::join`] for a long chain of joins. A sum carries its rounding error, after Kahan.
    #[inline(always)]
    pub fn extend(self, later: Partial<F>, #[comptime] fold: Fold) -> Partial<F> {
        match fold {
            Fold::Sum => {
                let (re, re_error) = compensated::<F>(self.value.re, self.tag.re, later.value.re);
                let (im, im_error) = compensated::<F>(self.value.im, self.tag.im, later.value.im);
                let error = Complex::<F>::new(re_error, im_error);
                Partial::<F>::new(Complex::<F>::new(re, im), error, self.factor)
            }
            Fold::Mean => {
                let (value, tag, factor) = (self.value, self.tag, self.factor);
                let (re, re_scaled, re_error) =
                    both_sums::<F>(value.re, tag.re, factor.re, later.value.re, later.tag.re);
                let (im, im_scaled, im_error) =
                    both_sums::<F>(value.im, tag.im, factor.im, later.value.im, later.tag.im);
                Partial::<F>::new(
                    Complex::<F>::new(re, im),
                    Complex::<F>::new(re_scaled, im_scaled),
                    Complex::<F>::new(re_error, im_error),
                )
            }
            _ => self.join(later, fold),
        }
    }

    /// The result of a reduction.
    #[inline(always)]
    pub fn finish(self, divisor: F, #[comptime] fold: Fold) -> Complex<F> {
        match fold {
            Fold::Mean => {
                let plain = self.value.over_real(divisor);
                let restored = self.tag.over_real(divisor).times_real(constant::<F>(HEADROOM));
                Complex::<F>::new(
                    select(is_finite::<F>(self.value.re), plain.re, restored.re),
                    select(is_finite::<F>(self.value.im), plain.im, restored.im),
                )
            }
            Fold::Product => raised::<F>(self.value, self.tag.re),
            Fold::Squares => {
                let mean = Complex::<F>::from_real(self.value.re.over(divisor));
                raised::<F>(mean, self.value.im + self.value.im)
            }
            Fold::Norm => {
                let root = Complex::<F>::from_real(self.value.re.over(divisor).root());
                raised::<F>(root, self.value.im)
            }
            _ => self.value,
        }
    }

    /// What a scan holds after these elements, if it held `h` before them.
    #[inline(always)]
    pub(crate) fn after(self, h: Complex<F>, #[comptime] fold: Fold) -> Complex<F> {
        let parts = normalized::<F>(h, self.tag.re);
        match fold {
            Fold::Sum => h + self.value,
            Fold::Product => raised::<F>(parts.value.plain_times(self.value), parts.tag.re),
            _ => raised::<F>(parts.value.plain_times(self.factor), parts.tag.re) + self.value,
        }
    }

    #[inline(always)]
    pub(crate) fn choose(condition: bool, then: Partial<F>, otherwise: Partial<F>) -> Partial<F> {
        Partial::<F>::new(
            Complex::<F>::choose(condition, then.value, otherwise.value),
            Complex::<F>::choose(condition, then.tag, otherwise.tag),
            Complex::<F>::choose(condition, then.factor, otherwise.factor),
        )
    }

    /// Its sum of squares in units of `4^power`, which is no less than its own unit.
    #[inline(always)]
    fn squares_at(self, power: F) -> F {
        let gap = max(2 * whole::<F>(self.value.im - power), comptime!(1 - F::BIAS));
        self.value.re.times(power_of_two::<F>(gap))
    }

    /// `other` if it `outranks` this one. NaN wins, and of equals or NaNs the first.
    #[inline(always)]
    fn or_better(self, other: Partial<F>, outranks: bool) -> Partial<F> {
        let (own, theirs) = (self.value, other.value);
        let is_tied = own.equals(theirs) | (own.is_nan() & theirs.is_nan());
        let is_first = self.tag.greater(other.tag, Order::Lexicographic);
        let wins = (is_tied & is_first) | (!is_tied & (theirs.is_nan() | outranks));
        let is_taken = has_sign::<F>(self.tag.re) | (!has_sign::<F>(other.tag.re) & wins);
        Partial::<F>::choose(is_taken, other, self)
    }
}

/// For host loops, which keep each field in an array of its own.
impl<F: Real> From<[Complex<F>; 3]> for Partial<F> {
    #[inline(always)]
    fn from([value, tag, factor]: [Complex<F>; 3]) -> Self {
        Self { value, tag, factor }
    }
}

impl<F: Real> From<Partial<F>> for [Complex<F>; 3] {
    #[inline(always)]
    fn from(partial: Partial<F>) -> Self {
        [partial.value, partial.tag, partial.factor]
    }
}

impl<F: Real> Partial<F> {
    /// The position of a maximum or a minimum, on the host.
    pub fn position(self) -> i64 {
        (self.tag.re.round_f64() as i64) << POSITION_BITS | self.tag.im.round_f64() as i64
    }
}

/// The plain product of four values, and whether nothing on the way to it left the normal range.
#[inline(always)]
pub fn product_of_four<F: Real>([a, b, c, d]: [Complex<F>; 4]) -> (Complex<F>, bool) {
    let (first, second) = (a.plain_times(b), c.plain_times(d));
    (first.plain_times(second), first.is_tame() & second.is_tame())
}

/// What a scan holds after a run of elements, each of which it takes in turn.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct ScanState<F: Real> {
    /// A sum keeps the total before the run apart from that of the run, which rounds less.
    pub(crate) before: Partial<F>,
    pub(crate) own: Complex<F>,
}

#[cube]
impl<F: Real> ScanState<F> {
    /// Before the first element.
    #[inline(always)]
    pub fn start(#[comptime] fold: Fold) -> ScanState<F> {
        ScanState::<F>::at(Partial::<F>::identity(fold).value, fold)
    }

    /// Holding `h`.
    #[inline(always)]
    pub(crate) fn at(h: Complex<F>, #[comptime] fold: Fold) -> ScanState<F> {
        let mut own = h;
        if comptime!(fold == Fold::Sum) {
            own = Partial::<F>::identity(fold).value;
        }
        ScanState::<F> { before: Partial::<F>::plain(h), own }
    }

    /// Takes the element `z`. Only an affine scan reads `a`.
    #[inline(always)]
    pub fn step(self, z: Complex<F>, a: Complex<F>, #[comptime] fold: Fold) -> ScanState<F> {
        let own = match fold {
            Fold::Sum => Complex::<F>::new(self.own.re.plus(z.re), self.own.im.plus(z.im)),
            Fold::Product => self.own.plain_times(z.pinned()),
            _ => a.pinned().plain_times(self.own) + z,
        };
        ScanState::<F> { before: self.before, own }
    }

    /// Takes all the elements of `part`.
    #[inline(always)]
    pub(crate) fn advance(self, part: Partial<F>, #[comptime] fold: Fold) -> ScanState<F> {
        ScanState::<F> { before: self.before, own: part.after(self.own, fold) }
    }

    /// Ends a run, and starts the next.
    #[inline(always)]
    pub fn flushed(self, #[comptime] fold: Fold) -> ScanState<F> {
        match fold {
            Fold::Sum => ScanState::<F> {
                before: self.before.extend(Partial::<F>::plain(self.own), fold),
                own: Partial::<F>::identity(fold).value,
            },
            _ => self,
        }
    }

    /// What it holds.
    #[inline(always)]
    pub fn value(self, #[comptime] fold: Fold) -> Complex<F> {
        match fold {
            Fold::Sum => self.before.join(Partial::<F>::plain(self.own), fold).value,
            _ => self.own,
        }
    }
}

/// As for [`Partial`]. Only a sum needs more than the first field.
impl<F: Real> From<[Complex<F>; 3]> for ScanState<F> {
    #[inline(always)]
    fn from([own, before, error]: [Complex<F>; 3]) -> Self {
        Self { before: Partial::new(before, error, error), own }
    }
}

impl<F: Real> From<ScanState<F>> for [Complex<F>; 3] {
    #[inline(always)]
    fn from(state: ScanState<F>) -> Self {
        [state.own, state.before.value, state.before.tag]
    }
}

#[cube]
#[inline(always)]
fn one<F: Real>() -> Complex<F> {
    Complex::<F>::from_real(pin::<F>(F::new(1.0)))
}

#[cube]
#[inline(always)]
fn added<F: Real>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
    Complex::<F>::new(a.re.plus(b.re), a.im.plus(b.im))
}

/// `z * 2^power` as a product, with a mantissa near 1 unless it is zero or not finite.
#[cube]
#[inline(always)]
fn normalized<F: Real>(z: Complex<F>, power: F) -> Partial<F> {
    let e = z.scaling_exponent();
    Partial::<F>::tagged(z.shrunk(e), power + from_int::<F>(e))
}

/// `z * 2^power`, for a `z` near 1.
#[cube]
#[inline(always)]
fn raised<F: Real>(z: Complex<F>, power: F) -> Complex<F> {
    let reach = from_int::<F>(comptime!(2 * (F::BIAS - 1)));
    let e = whole::<F>(select(magnitude::<F>(power) > reach, copy_sign::<F>(reach, power), power));
    let half = e >> 1;
    z.shrunk(-half).shrunk(half - e)
}

/// The value of a small whole number.
#[cube]
#[inline(always)]
fn whole<F: Real>(x: F) -> i32 {
    let (_, word) = nearest_multiple::<F>(x, 1.0f64);
    word as i32
}

/// A step of Kahan's summation: the new sum, and by how much it is too large.
#[cube]
#[inline(always)]
fn compensated<F: Real>(sum: F, excess: F, term: F) -> (F, F) {
    let corrected = term.minus(excess);
    let next = sum.plus(corrected);
    let error = next.minus(sum).minus(corrected);
    (next, select(is_finite::<F>(error), error, zero::<F>()))
}

/// [`compensated`] for the two sums of a mean. The `excess` is that of the plain sum, from which the
/// scaled one follows, until that overflows. From then on it is that of the scaled sum.
#[cube]
#[inline(always)]
fn both_sums<F: Real>(plain: F, scaled: F, excess: F, term: F, scaled_term: F) -> (F, F, F) {
    let fits = is_finite::<F>(plain);
    let (next, error) = compensated::<F>(plain, excess, term);
    let (next_scaled, scaled_error) = compensated::<F>(
        select(fits, plain.times(constant::<F>(comptime!(HEADROOM.recip()))), scaled),
        select(fits, zero::<F>(), excess),
        scaled_term,
    );
    (next, next_scaled, select(is_finite::<F>(next), error, scaled_error))
}
