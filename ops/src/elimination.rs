//! Gaussian elimination with partial pivoting, on the host and in kernels.

#![expect(missing_docs, reason = "`CubeType` derives a public struct without any")]

use cubecl::prelude::*;

use crate::real::primitives::{constant, from_bits, to_bits};
use crate::{Complex, Real};

/// The most unknowns of a system.
pub const MAX_UNKNOWNS: usize = 32;

/// A difference below so many epsilons of its terms is their rounding error. It becomes zero, so that
/// a row that repeats another leaves a pivot of zero and not one of noise.
const NOISE: f64 = 4.0;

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
    #[inline]
    pub fn read<F: Real>(&self, cells: &[F], row: usize, column: usize) -> Complex<F> {
        let at = self.start + row * self.stride + column;
        Complex::<F>::new(cells[at], cells[at + self.apart])
    }

    /// Sets an element.
    #[inline]
    pub fn write<F: Real>(&self, cells: &mut [F], row: usize, column: usize, value: Complex<F>) {
        let at = self.start + row * self.stride + column;
        cells[at] = value.re;
        cells[at + self.apart] = value.im;
    }

    /// Replaces the right-hand sides by the solutions. A pivot of zero leaves none of them finite.
    ///
    /// So many `members` share the columns. If they are several, the whole cube must call this, and
    /// wait for its writes before and after. Loops can be unrolled only if the unknowns are a constant.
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
            let mut column = step + 1 + member;
            while column < self.width {
                let ratio = self.read::<F>(&*cells, chosen, column).over(pivot);
                let displaced = self.read::<F>(&*cells, step, column);
                self.write::<F>(cells, chosen, column, displaced);
                self.write::<F>(cells, step, column, ratio);
                let noise = constant::<F>(comptime!(NOISE * 0.5f64.powi(F::FRACTION)));
                for row in step + 1..unknowns {
                    let lead = Complex::<F>::choose(
                        row == chosen,
                        top,
                        self.read::<F>(&*cells, row, step),
                    );
                    let before = self.read::<F>(&*cells, row, column);
                    let after = reduced::<F>(before, lead, ratio);
                    let least = to_bits::<F>(from_bits::<F>(size::<F>(before)) * noise);
                    let is_noise = column < unknowns
                        && size::<F>(after) < least
                        && size::<F>(before) < F::INFINITY_BITS;
                    self.write::<F>(
                        cells,
                        row,
                        column,
                        Complex::<F>::choose(is_noise, Complex::<F>::zero(), after),
                    );
                }
                column += members;
            }
            if comptime!(members > 1) {
                sync_cube();
            }
        }

        let mut column = unknowns + member;
        while column < self.width {
            #[unroll(is_unrolled)]
            for above in 1..unknowns {
                let row = unknowns - 1 - above;
                let mut value = self.read::<F>(&*cells, row, column);
                for known in row + 1..unknowns {
                    let rest = reduced::<F>(
                        value,
                        self.read::<F>(&*cells, row, known),
                        self.read::<F>(&*cells, known, column),
                    );
                    value.re = rest.re;
                    value.im = rest.im;
                }
                self.write::<F>(cells, row, column, value);
            }
            column += members;
        }
    }
}

/// The bits of the larger part, which sort NaN last.
#[cube]
#[inline]
fn size<F: Real>(z: Complex<F>) -> F::Bits {
    to_bits::<F>(z.sorted().re)
}

/// `z - a * b`.
#[cube]
#[inline]
fn reduced<F: Real>(z: Complex<F>, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    Complex::<F>::new(z.re - a.re * b.re + a.im * b.im, z.im - a.re * b.im - a.im * b.re)
}
