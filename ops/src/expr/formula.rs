//! What each op computes, on the host and in kernels.

use core::f64::consts::PI;

use cubecl::prelude::*;

use super::Op;
use crate::complex::Attempt;
use crate::real::{bits::*, primitives::constant, rem::floored_quotient};
use crate::{Complex, Order, Real};

/// The value of `op`, for any input.
#[cube]
#[inline(always)]
pub(crate) fn apply<F: Real>(
    #[comptime] op: Op,
    a: Complex<F>,
    b: Complex<F>,
    c: Complex<F>,
) -> Complex<F> {
    match op {
        Op::Zero => Complex::<F>::zero(),
        Op::Neg => -a,
        Op::Conj => a.conj(),
        Op::Real => Complex::<F>::from_real(a.re),
        Op::Imag => Complex::<F>::from_real(a.im),
        Op::Parts => Complex::<F>::new(a.re, b.re),
        Op::Add => a + b,
        Op::AddReal => a + b.re,
        Op::Mul => a * b,
        Op::MulReal => a * b.re,
        Op::MulParts => a.times_parts(b),
        Op::Div => a / b,
        Op::DivReal => a / b.re,
        Op::RealDiv => b.dividing(a.re),
        Op::Rem => a % b,
        Op::RemQuotient => Complex::<F>::new(
            floored_quotient::<F>(pin::<F>(a.re), pin::<F>(b.re)),
            floored_quotient::<F>(pin::<F>(a.im), pin::<F>(b.im)),
        ),
        Op::Abs => Complex::<F>::from_real(a.abs()),
        Op::Angle => Complex::<F>::from_real(a.angle()),
        Op::RealAngle => Complex::<F>::from_real(real_angle::<F>(a.re)),
        Op::Sign => a.sign(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round(),
        Op::Exp => a.exp(),
        Op::Equal => truth::<F>(a == b),
        Op::Alike => truth::<F>((a == b) | (a.is_nan() & b.is_nan())),
        Op::IsNan => truth::<F>(a.is_nan()),
        Op::IsInf => truth::<F>(a.is_inf()),
        Op::IsFinite => truth::<F>(a.is_finite()),
        Op::Not => truth::<F>(a.is_zero()),
        Op::GreaterMagnitude => truth::<F>(a.greater(b, Order::Magnitude)),
        Op::GreaterEqualMagnitude => truth::<F>(a.greater_equal(b, Order::Magnitude)),
        Op::GreaterLexicographic => truth::<F>(a.greater(b, Order::Lexicographic)),
        Op::GreaterEqualLexicographic => truth::<F>(a.greater_equal(b, Order::Lexicographic)),
        Op::Select => Complex::<F>::choose(a.is_zero(), c, b),
    }
}

/// [`apply`] without the branch to the rare ranges, so that a loop over it vectorises on a CPU.
/// Unless it calls the input rare, it gives the same bits.
#[cube]
#[inline(always)]
pub(crate) fn attempt<F: Real>(
    #[comptime] op: Op,
    a: Complex<F>,
    b: Complex<F>,
    c: Complex<F>,
) -> Attempt<F> {
    match op {
        Op::Mul => a.attempt_times(b),
        Op::Div => a.attempt_over(b),
        Op::RealDiv => {
            let quotient = Complex::<F>::from_real(a.re).attempt_over(b);
            Attempt::<F> { value: b.signed_as_divisor(a.re, quotient.value), rare: quotient.rare }
        }
        Op::Exp => a.attempt_exp(),
        _ => Attempt::<F> { value: apply::<F>(op, a, b, c), rare: false },
    }
}

#[cube]
#[inline]
fn truth<F: Real>(condition: bool) -> Complex<F> {
    Complex::<F>::from_real(select(condition, F::new(1.0), F::new(0.0)))
}

#[cube]
#[inline]
fn real_angle<F: Real>(x: F) -> F {
    let angle = select(has_sign::<F>(x) & !is_zero::<F>(x), constant::<F>(PI), zero::<F>());
    select(is_nan::<F>(x), x, angle)
}
