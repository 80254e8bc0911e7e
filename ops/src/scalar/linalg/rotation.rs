//! Givens rotations, and the shifts of the QR algorithm, for a matrix that has been scaled.

use cubecl::prelude::*;

use super::size::squared;
use crate::scalar::real::{bits::*, primitives::*, rounded::*};
use crate::{Complex, Real};

/// Whether a sum of squares may have lost digits to underflow. Its terms are then far below an epsilon.
#[cube]
#[inline(always)]
fn is_faint<F: Real>(square: F) -> bool {
    is_below::<F>(square, comptime!(2f64.powi(F::FRACTION + 4 - F::BIAS)))
}

/// `1 / sqrt(x)` to more than half of its digits, by Newton's method from a guess at the bits. A rotation
/// waits for it, and a true root and a division take three times as long.
#[cube]
#[inline(always)]
fn rough_inverse_root<F: Real>(x: F) -> F {
    let origin = to_bits::<F>(constant::<F>(comptime!(1.43245 * 2f64.powi(F::BIAS / 2))));
    let half = x * F::new(0.5);
    let mut y = from_bits::<F>(origin - (to_bits::<F>(x) >> widen::<F>(1u32)));
    #[unroll]
    for _ in 0..comptime!(if F::IS_DOUBLE { 3usize } else { 2usize }) {
        y *= multiply_add::<F>(-half * y, y, F::new(1.5));
    }
    y
}

/// `left - |z|^2`.
#[cube]
#[inline(always)]
fn less_squared<F: Real>(left: F, z: Complex<F>) -> F {
    multiply_add::<F>(-z.im, z.im, multiply_add::<F>(-z.re, z.re, left))
}

/// A Newton step toward a unit vector whose squared length falls short of one by the `defect`.
///
/// It supplies the other digits, and leaves no bias, which would add up over the many rotations that an element
/// goes through.
#[cube]
#[inline(always)]
fn corrected<F: Real>(z: Complex<F>, defect: F) -> Complex<F> {
    let half = defect * F::new(0.5);
    Complex::<F>::new(multiply_add::<F>(z.re, half, z.re), multiply_add::<F>(z.im, half, z.im))
}

/// The cosine and the sine, as two parts, of the rotation that takes `(f, g)` to `(r, 0)`, and then `r`.
#[cube]
#[inline(always)]
pub(crate) fn real_rotation<F: Real>(f: F, g: F) -> (Complex<F>, F) {
    let square = multiply_add::<F>(f, f, g * g);
    let (is_dropped, one) = (is_faint::<F>(square), F::new(1.0));
    let factor = rough_inverse_root::<F>(square);
    let rough = Complex::<F>::new(
        select(is_dropped, one, f * factor),
        select(is_dropped, F::new(0.0), g * factor),
    );
    let turn = corrected::<F>(rough, less_squared::<F>(one, rough));
    (turn, multiply_add::<F>(turn.re, f, turn.im * g))
}

/// `(f, g)` over its length, which is the first column of a rotation whose adjoint takes `g` to zero.
#[cube]
#[inline(always)]
pub(crate) fn complex_rotation<F: Real>(f: Complex<F>, g: Complex<F>) -> (Complex<F>, Complex<F>) {
    let square = squared::<F>(f) + squared::<F>(g);
    let (is_dropped, one) = (is_faint::<F>(square), F::new(1.0));
    let factor = rough_inverse_root::<F>(square);
    let a = Complex::<F>::choose(is_dropped, Complex::<F>::from_real(one), f.scaled(factor));
    let b = Complex::<F>::choose(is_dropped, Complex::<F>::zero(), g.scaled(factor));
    let defect = less_squared::<F>(less_squared::<F>(one, a), b);
    (corrected::<F>(a, defect), corrected::<F>(b, defect))
}

/// Wilkinson's shift: the eigenvalue of `[[a, b], [b, d]]` that is nearer to `d`.
#[cube]
#[inline(always)]
pub(crate) fn real_shift<F: Real>(a: F, b: F, d: F) -> F {
    let half = (a - d) * F::new(0.5);
    d.plus(half.minus(copy_sign::<F>(multiply_add::<F>(half, half, b * b).root(), half)))
}

/// The same for `[[a, b], [c, d]]`, from the product `bc`.
#[cube]
#[inline(always)]
pub(crate) fn complex_shift<F: Real>(a: Complex<F>, bc: Complex<F>, d: Complex<F>) -> Complex<F> {
    let half = a.minus(d).scaled(F::new(0.5));
    let z = half.plain_times(half).plus(bc);
    // Either root will do, and one that underflows is too small to matter.
    let e = z.scaling_exponent();
    let modulus = squared::<F>(z.shrunk(e)).root() * power_of_two::<F>(e);
    let square = (modulus + magnitude::<F>(z.re)) * F::new(0.5);
    let major = square.root();
    let minor = z.im * F::new(0.5) / select(is_faint::<F>(square), F::new(1.0), major);
    let root = Complex::<F>::new(major, minor);
    let root = Complex::<F>::choose(has_sign::<F>(z.re), root.swapped(), root);
    let is_opposite = has_sign::<F>(half.re * root.re + half.im * root.im);
    d.plus(half.minus(Complex::<F>::choose(is_opposite, root.negated(), root)))
}
