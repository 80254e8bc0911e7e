//! Gaussian elimination with partial pivoting, on the host and in kernels.

#![expect(missing_docs, reason = "`CubeType` derives a public struct without any")]

use cubecl::prelude::*;

use crate::scalar::real::{
    primitives::to_bits,
    rounded::{Rounded, RoundedExpand},
};
use crate::{Complex, Real};

/// The most unknowns of a system.
pub const MAX_UNKNOWNS: usize = 32;

/// Where a matrix and its right-hand sides lie side by side, among numbers of one type.
#[derive(Clone, Copy, Debug, CubeType)]
pub struct System {
    /// The real part of the first element.
    pub start: usize,
    /// From a real part to its imaginary one.
    pub apart: usize,
    /// From row to row.
    pub stride: usize,
    /// The rows, and the columns of the matrix.
    pub unknowns: usize,
    /// The columns in all.
    pub width: usize,
}

#[cube]
impl System {
    /// An element.
    #[inline(always)]
    pub fn read<F: Real>(&self, cells: &[F], row: usize, column: usize) -> Complex<F> {
        let at = self.start + row * self.stride + column;
        Complex::<F>::new(cells[at], cells[at + self.apart])
    }

    /// Sets an element.
    #[inline(always)]
    pub fn write<F: Real>(&self, cells: &mut [F], row: usize, column: usize, value: Complex<F>) {
        let at = self.start + row * self.stride + column;
        cells[at] = value.re;
        cells[at + self.apart] = value.im;
    }

    /// Replaces the right-hand sides by the solutions. A pivot of zero leaves none of them finite.
    ///
    /// This many `members` share the columns. If they are several, the whole cube must call this, and
    /// wait for its writes before and after. Loops can be unrolled only if the unknowns are a constant.
    #[inline(always)]
    pub fn solve<F: Real>(
        &self,
        cells: &mut [F],
        member: usize,
        #[comptime] members: usize,
        #[comptime] is_unrolled: bool,
    ) {
        let unknowns = self.unknowns;
        #[unroll(is_unrolled)]
        for step in 0..unknowns {
            // No one writes this column during the step, so each member finds the pivot for itself.
            let top = self.read::<F>(&*cells, step, step);
            let mut best = size::<F>(top);
            let mut chosen = step;
            for row in step + 1..unknowns {
                let own = size::<F>(self.read::<F>(&*cells, row, step));
                if own > best {
                    best = own;
                    chosen = row;
                }
            }
            let pivot = self.read::<F>(&*cells, chosen, step);
            let of_pivot = pivot.scaling_exponent();
            let mut column = step + 1 + member;
            while column < self.width {
                let upper = self.read::<F>(&*cells, chosen, column);
                let displaced = self.read::<F>(&*cells, step, column);
                self.write::<F>(cells, chosen, column, displaced);
                self.write::<F>(cells, step, column, upper);
                let (mantissa, exponent) = split::<F>(upper, of_pivot);
                let ratio = mantissa.over(pivot.shrunk(of_pivot));
                if is_moderate::<F>(exponent) {
                    let ratio = Scaled::<F> { value: ratio.shrunk(-exponent), rest: 0 };
                    self.eliminate::<F>(cells, (step, chosen, column), top, &ratio, false);
                } else {
                    let ratio = Scaled::<F>::new(ratio, exponent);
                    self.eliminate::<F>(cells, (step, chosen, column), top, &ratio, true);
                }
                column += members;
            }
            if comptime!(members > 1) {
                sync_cube();
            }
            // Only the substitution reads it, and the last step exchanges no rows.
            if (member == 0) & (chosen != step) {
                self.write::<F>(cells, step, step, pivot);
            }
        }

        let mut column = unknowns + member;
        while column < self.width {
            for above in 0..unknowns {
                self.substitute::<F>(cells, unknowns - 1 - above, column);
            }
            column += members;
        }
    }

    /// Takes multiples of `ratio` from a column below a step's row, which was exchanged for the chosen
    /// one in all but the step's own column. There it began with `top`.
    #[inline(always)]
    fn eliminate<F: Real>(
        &self,
        cells: &mut [F],
        place: (usize, usize, usize),
        top: Complex<F>,
        ratio: &Scaled<F>,
        #[comptime] has_rest: bool,
    ) {
        let (step, chosen, column) = place;
        for row in step + 1..self.unknowns {
            let lead = Complex::<F>::choose(row == chosen, top, self.read::<F>(&*cells, row, step));
            let lead = if has_rest { lead.shrunk(-ratio.rest) } else { lead };
            let after = reduced::<F>(self.read::<F>(&*cells, row, column), lead, ratio.value);
            self.write::<F>(cells, row, column, after);
        }
    }

    /// Finds one unknown from those below it. If the plain sum comes near the ends of the range, its
    /// terms are divided by the pivot's power of two first.
    #[inline(always)]
    fn substitute<F: Real>(&self, cells: &mut [F], row: usize, column: usize) {
        let (pivot, given) =
            (self.read::<F>(&*cells, row, row), self.read::<F>(&*cells, row, column));
        let mut value = Complex::<F>::new(given.re, given.im);
        for known in row + 1..self.unknowns {
            let upper = self.read::<F>(&*cells, row, known);
            let rest = reduced::<F>(value, upper, self.read::<F>(&*cells, known, column));
            value.re = rest.re;
            value.im = rest.im;
        }
        let mut of_pivot = 0i32;
        if !is_moderate::<F>(value.scaling_exponent()) {
            of_pivot = pivot.scaling_exponent();
            let start = given.shrunk(of_pivot);
            value.re = start.re;
            value.im = start.im;
            for known in row + 1..self.unknowns {
                let (mantissa, exponent) =
                    split::<F>(self.read::<F>(&*cells, row, known), of_pivot);
                let factor = Scaled::<F>::new(mantissa, exponent);
                let unknown = self.read::<F>(&*cells, known, column).shrunk(-factor.rest);
                let rest = reduced::<F>(value, unknown, factor.value);
                value.re = rest.re;
                value.im = rest.im;
            }
        }
        self.write::<F>(cells, row, column, value.over(pivot.shrunk(of_pivot)));
    }
}

impl System {
    /// [`Self::solve`] for one thread of the host.
    pub fn solve_on_host<F: Real>(&self, cells: &mut [F]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("fma") {
            // SAFETY: the processor has the feature that the function is compiled for.
            return unsafe { self.solve_with_fma(cells) };
        }
        self.solve(cells, 0, 1, false);
    }

    /// Baseline x86-64 has no fma instruction, and would call a function for each one.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "fma")]
    fn solve_with_fma<F: Real>(&self, cells: &mut [F]) {
        self.solve(cells, 0, 1, false);
    }
}

/// The ratio of two elements, which may itself be out of range, as a product of two factors that are not.
#[derive(CubeType)]
struct Scaled<F: Real> {
    value: Complex<F>,
    /// The exponent of the second factor, a power of two.
    rest: i32,
}

#[cube]
impl<F: Real> Scaled<F> {
    /// `mantissa * 2^exponent`.
    #[inline(always)]
    fn new(mantissa: Complex<F>, exponent: i32) -> Scaled<F> {
        let rest = exponent >> 1;
        Scaled::<F> { value: mantissa.shrunk(rest - exponent), rest }
    }
}

/// `z / 2^of_pivot`, as a mantissa and an exponent.
#[cube]
#[inline(always)]
fn split<F: Real>(z: Complex<F>, of_pivot: i32) -> (Complex<F>, i32) {
    let own = select(z.is_zero(), of_pivot, z.scaling_exponent());
    (z.shrunk(own), own - of_pivot)
}

/// Whether a number with this exponent is far from overflow and underflow.
#[cube]
#[inline(always)]
fn is_moderate<F: Real>(exponent: i32) -> bool {
    let limit = comptime!(F::BIAS / 2);
    (exponent < limit) & (exponent > -limit)
}

/// `z - a * b`, with two roundings in each part where there is a fused multiply-add.
#[cube]
#[inline(always)]
fn reduced<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    Complex::<F>::new(
        a.im.times_plus(b.im, (-a.re).times_plus(b.re, z.re)),
        (-a.im).times_plus(b.re, (-a.re).times_plus(b.im, z.im)),
    )
}

/// The bits of the larger part, which sort NaN last.
#[cube]
#[inline(always)]
fn size<F: Real>(z: Complex<F>) -> F::Bits {
    to_bits::<F>(z.sorted().re)
}
