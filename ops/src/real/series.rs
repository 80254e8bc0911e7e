//! Taylor series, cut where the next term is below a tenth of an ULP on the reduced range.

use cubecl::prelude::*;

use super::{Real, per_format, primitives::*};

/// `sign^k / (first + step * k)!` for each `k`.
const fn over_factorials<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut k, mut n, mut factorial, mut numerator) = (0, 0, 1.0, 1.0);
    while k < N {
        while n < first + step * k {
            n += 1;
            factorial *= n as f64;
        }
        terms[k] = numerator / factorial;
        numerator *= sign;
        k += 1;
    }
    terms
}

/// `e^x`.
const EXP: &[f64] = &over_factorials::<14>(0, 1, 1.0);
/// `(x - sin x) / x^3`, in `x^2`.
const SIN: &[f64] = &over_factorials::<8>(3, 2, -1.0);
/// `cos x`, in `x^2`.
const COS: &[f64] = &over_factorials::<9>(0, 2, -1.0);
/// `(x - atan x) / x^3`, in `x^2`.
const ATAN: &[f64] = &{
    let mut terms = [0.0; 20];
    let mut k = 0;
    while k < terms.len() {
        terms[k] = (if k % 2 == 0 { 1.0 } else { -1.0 }) / (2 * k + 3) as f64;
        k += 1;
    }
    terms
};

/// Horner's rule, over the first `single_terms` coefficients in `f32` and all of them in `f64`.
#[cube]
#[inline]
fn horner<F: Real>(
    x: F,
    #[comptime] coefficients: &'static [f64],
    #[comptime] single_terms: usize,
) -> F {
    let last = comptime!(per_format::<F, usize>(single_terms, coefficients.len()) - 1);
    let mut sum = constant::<F>(comptime!(coefficients[last]));
    #[unroll]
    for k in 0..last {
        sum = fused::<F>(sum, x, constant::<F>(comptime!(coefficients[last - 1 - k])));
    }
    sum
}

/// For `|x|` up to `ln(2) / 2`.
#[cube]
#[inline]
pub(super) fn exp_series<F: Real>(x: F) -> F {
    horner::<F>(x, EXP, 8usize)
}

/// For `|x|` up to `pi / 4`.
#[cube]
#[inline]
pub(super) fn sin_cos_series<F: Real>(x: F) -> (F, F) {
    let square = x * x;
    let sin = fused::<F>(-(x * square), horner::<F>(square, SIN, 4usize), x);
    (sin, horner::<F>(square, COS, 6usize))
}

/// For `|x|` up to `tan(pi / 8)`.
#[cube]
#[inline]
pub(super) fn atan_series<F: Real>(x: F) -> F {
    let square = x * x;
    fused::<F>(-(x * square), horner::<F>(square, ATAN, 9usize), x)
}
