//! The arctangent.

use cubecl::prelude::*;

use super::series::polynomial;
use super::{Real, bits::*, pair::*, primitives::*, rounded::*, tables};

/// The angle `eighths * pi / 4 + rest`, from 0 to pi.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Angle<F: Real> {
    eighths: F,
    rest: Pair<F>,
}

#[cube]
impl<F: Real> Angle<F> {
    /// The angle of the point `x, y`, or of `-x, y` if `left`. Neither may have a sign bit, and the
    /// larger must be far from overflow and underflow.
    #[inline(always)]
    pub(crate) fn of(x: Pair<F>, y: Pair<F>, left: bool) -> Angle<F> {
        let steep = y.hi > x.hi;
        let (x_bits, y_bits) = (to_bits::<F>(x.hi), to_bits::<F>(y.hi));
        let large = Pair::<F>::new(from_bits::<F>(max(x_bits, y_bits)), select(steep, y.lo, x.lo));
        let small = Pair::<F>::new(from_bits::<F>(min(x_bits, y_bits)), select(steep, x.lo, y.lo));

        // A slope above a half is measured from the diagonal. The rise is then exact.
        let diagonal = select(small.hi.plus(small.hi) > large.hi, F::new(1.0), F::new(0.0));
        let rise = Pair::<F>::new(
            (-diagonal).times_plus(large.hi, small.hi),
            (-diagonal).times_plus(large.lo, small.lo),
        );
        let sum = diagonal.times_plus(small.hi, large.hi);
        let lost = diagonal.times_plus(small.hi, large.hi.minus(sum));
        let slope =
            rise.over(Pair::<F>::new(sum, diagonal.times_plus(small.lo, large.lo).plus(lost)));

        let square = slope.hi.times(slope.hi);
        let tail = slope.hi.times_plus(polynomial::<F>(square, tables::ATAN), -slope.lo);
        let rest = Pair::<F>::new(slope.hi, square.times_plus(tail, slope.lo));

        let from_axis = select(steep, F::new(-1.0), F::new(1.0));
        let sense = select(left, -from_axis, from_axis);
        let axis = select(steep, F::new(2.0), select(left, F::new(4.0), F::new(0.0)));
        Angle::<F> { eighths: diagonal.times_plus(sense, axis), rest: rest.scaled(sense) }
    }

    /// Never a negative zero.
    #[inline(always)]
    pub(crate) fn radians(self) -> F {
        let eighth = Pair::<F>::constant(tables::SHORT_QUARTER_PI);
        let fine = self.rest.hi.plus(self.eighths.times_plus(eighth.lo, self.rest.lo));
        magnitude::<F>(self.eighths.times_plus(eighth.hi, fine))
    }

    /// Exact on the axes and diagonals.
    #[inline(always)]
    pub(crate) fn quadrants(self) -> Pair<F> {
        let rest = self.rest.times(Pair::<F>::constant(tables::PER_HALF_PI));
        let whole = self.eighths.times(F::new(0.5));
        Pair::<F>::ordered_sum(whole, rest.hi).corrected(rest.lo).normalized()
    }
}
