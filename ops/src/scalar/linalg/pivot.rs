//! Dividing by pivots, and scaling the rows that they are chosen from.

use cubecl::prelude::*;

use super::size::squared;
use crate::scalar::real::{bits::*, rounded::*};
use crate::{Complex, Real};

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

/// `1 / pivot` for a Cholesky pivot, as two factors that are in range. It is not finite unless the
/// pivot is positive.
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
