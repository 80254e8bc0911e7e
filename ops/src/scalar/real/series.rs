//! Tables of constants, and the polynomials among them.

use cubecl::prelude::*;

use super::{Real, per_format, primitives::*, rounded::*};

/// Constants for each format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coefficients {
    pub(super) single: &'static [f64],
    pub(super) double: &'static [f64],
}

impl Coefficients {
    #[inline(always)]
    pub(super) fn of<F: Real>(self) -> &'static [f64] {
        per_format::<F, _>(self.single, self.double)
    }
}

/// The polynomial with these coefficients, the constant first, by Horner's rule.
#[cube]
#[inline(always)]
pub(super) fn polynomial<F: Real>(x: F, #[comptime] coefficients: Coefficients) -> F {
    let last = comptime!(coefficients.of::<F>().len() - 1);
    let mut sum = constant::<F>(comptime!(coefficients.of::<F>()[last]));
    #[unroll]
    for k in 0..last {
        sum = sum.times_plus(x, constant::<F>(comptime!(coefficients.of::<F>()[last - 1 - k])));
    }
    sum
}
