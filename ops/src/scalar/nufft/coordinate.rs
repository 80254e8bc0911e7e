//! Where a point lies along one axis of the grid.
//!
//! A product with `cells / (2 pi)` would lose a digit of the phase for each digit of the cell. So the
//! cell is found exactly, and only the coordinate within its bin is a float.

#![expect(missing_docs, reason = "`#[cube]` adds a module to each function")]

use core::f64::consts::TAU;

use cubecl::prelude::*;

use super::Width;
use crate::Real;
use crate::scalar::real::bits::{has_sign, magnitude};
use crate::scalar::real::pair::Pair;
use crate::scalar::real::primitives::{from_int, low_product, wrapping_add};
use crate::scalar::real::reduction::in_cells;
use crate::scalar::real::rounded::*;

/// What `2 pi` has beyond its nearest `f64`.
const TAU_TAIL: f64 = 2.449_293_598_294_706_4e-16;

/// `cells / (2 pi)`, as the sum of two numbers.
pub fn cells_per_radian<F: Real>(cells: usize) -> [F; 2] {
    let ratio = Pair::exact(cells as f64).over(Pair::new(TAU, TAU_TAIL));
    let hi = F::host_from(ratio.hi);
    [hi, F::host_from(ratio.hi - hi.round_f64() + ratio.lo)]
}

/// The bin of a point's first tap, and its coordinate in that bin, for an angle `x` that is finite.
#[cube]
#[inline(always)]
pub fn locate<F: Real>(
    x: F,
    cells: u32,
    per_radian_hi: F,
    per_radian_lo: F,
    #[comptime] bin_len: u32,
    #[comptime] width: Width,
) -> (u32, F) {
    let per_radian = Pair::<F>::new(per_radian_hi, per_radian_lo);
    let (whole, rest) = in_cells::<F>(magnitude::<F>(x), cells, per_radian);
    let whole = select(has_sign::<F>(x), low_product(whole, 0xffff_ffffu32), whole);
    let rest = select(has_sign::<F>(x), -rest, rest);

    // The middle of an even number of taps lies between two cells.
    let taps = comptime!(width.get() as u32);
    let middle = rest.minus(F::new(comptime!(if taps % 2 == 0 { 0.5f32 } else { 0.0f32 })));
    let (nearest, steps) = nearest_multiple::<F>(middle, 1.0f64);
    let first =
        wrapping_add(wrapping_add(whole, steps), 2 * cells - comptime!((taps - 1) / 2)) % cells;
    let within = from_int::<F>((first % bin_len) as i32 - comptime!(bin_len as i32 / 2));
    (first / bin_len, within.plus(middle.minus(nearest)))
}

/// The cell of a point's first tap within its bin, and the offset that gives its taps. Any bits give a
/// cell of the bin.
#[cube]
#[inline(always)]
pub fn split_coordinate<F: Real>(coordinate: F, #[comptime] bin_len: u32) -> (u32, F) {
    let half = comptime!(bin_len / 2);
    let (_, nearest) = nearest_multiple::<F>(coordinate, 1.0f64);
    // A coordinate half a cell outside the bin may have been rounded outward.
    let cell = clamp(wrapping_add(nearest, half) as i32, 0i32, comptime!(bin_len as i32 - 1));
    (cell as u32, coordinate - from_int::<F>(cell - half as i32))
}
