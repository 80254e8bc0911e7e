//! What each op computes, on the host and in kernels.

use core::f64::consts::PI;

use cubecl::prelude::*;

use super::Op;
use crate::scalar::complex::{Attempt, LogBase};
use crate::scalar::real::{Path, bits::*, primitives::constant, rem::floored_quotient};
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
    if comptime!(op.has_rare_path()) { settle::<F>(op, a, b) } else { plain::<F>(op, a, b, c) }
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
    if comptime!(op.has_rare_path()) {
        guarded::<F>(op, a.pinned(), b.pinned(), Path::Common)
    } else {
        Attempt::<F>::new(plain::<F>(op, a, b, c), true)
    }
}

/// The value of an op that has a rare path.
#[cube]
#[inline(always)]
pub(super) fn settle<F: Real>(#[comptime] op: Op, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    let (a, b) = (a.pinned(), b.pinned());
    let first = guarded::<F>(op, a, b, Path::Common);
    let mut value = first.value;
    if first.rare {
        value = rare::<F>(op, a, b);
    }
    value
}

/// One copy on the host serves every op.
#[cube]
#[cold]
fn rare<F: Real>(#[comptime] op: Op, a: Complex<F>, b: Complex<F>) -> Complex<F> {
    guarded::<F>(op, a.canonical(), b.canonical(), Path::Rare).value
}

#[cube]
#[inline(always)]
fn guarded<F: Real>(
    #[comptime] op: Op,
    a: Complex<F>,
    b: Complex<F>,
    #[comptime] path: Path,
) -> Attempt<F> {
    match op {
        Op::Mul => a.times_on(b, path),
        Op::Div => a.over_on(b, path),
        Op::RealDiv => b.dividing_on(a.re, path),
        Op::Angle => a.angle_on(path),
        Op::Square => a.square_on(path),
        Op::Sqrt => a.sqrt_on(path),
        Op::Rsqrt => a.rsqrt_on(path),
        Op::Exp => a.exp_on(path),
        Op::Exp2 => a.exp2_on(path),
        Op::Expm1 => a.expm1_on(path),
        Op::Polar => Complex::<F>::new(a.re, b.re).polar_on(path),
        Op::Sigmoid => a.sigmoid_on(path),
        Op::Log => a.log_on(LogBase::E, path),
        Op::Log2 => a.log_on(LogBase::Two, path),
        Op::Log10 => a.log_on(LogBase::Ten, path),
        Op::Log1p => a.log1p_on(path),
        Op::Pow => a.pow_on(b, false, path),
        Op::PowReal => a.pow_on(b, true, path),
        Op::Powi(n) => a.powi_on(n, path),
        Op::Sin => a.swapped().sinh_on(path).swapped(),
        Op::Cos => a.swapped().cosh_on(path).conj(),
        Op::Tan => a.swapped().tanh_on(path).swapped(),
        Op::Sinh => a.sinh_on(path),
        Op::Cosh => a.cosh_on(path),
        Op::Tanh => a.tanh_on(path),
        Op::Asin => a.asin_on(path),
        Op::Acos => a.acos_on(path),
        Op::Atan => a.swapped().atanh_on(path).swapped(),
        Op::Asinh => a.swapped().asin_on(path).swapped(),
        Op::Acosh => a.acosh_on(path),
        Op::Atanh => a.atanh_on(path),
        _ => unreachable!("{op:?} has no rare path"),
    }
}

#[cube]
#[inline(always)]
fn plain<F: Real>(#[comptime] op: Op, a: Complex<F>, b: Complex<F>, c: Complex<F>) -> Complex<F> {
    match op {
        Op::Zero => Complex::<F>::zero(),
        Op::Neg => -a,
        Op::Conj => a.conj(),
        Op::Real => Complex::<F>::from_real(a.re),
        Op::Imag => Complex::<F>::from_real(a.im),
        Op::Parts => Complex::<F>::new(a.re, b.re),
        Op::Add => a + b,
        Op::AddReal => a + b.re,
        Op::MulReal => a * b.re,
        Op::MulParts => a.times_parts(b),
        Op::PlainMul => a.pinned().plain_times(b.pinned()),
        Op::DivReal => a / b.re,
        Op::Rem => a % b,
        Op::RemQuotient => Complex::<F>::new(
            floored_quotient::<F>(pin::<F>(a.re), pin::<F>(b.re)),
            floored_quotient::<F>(pin::<F>(a.im), pin::<F>(b.im)),
        ),
        Op::Abs => Complex::<F>::from_real(a.abs()),
        Op::AbsSquare => Complex::<F>::from_real(a.abs_square()),
        Op::RealAngle => Complex::<F>::from_real(real_angle::<F>(a.re)),
        Op::Sign => a.sign(),
        Op::Rotated => a.rotated(b, c),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round(),
        Op::Equal => truth::<F>(a == b),
        Op::Alike => truth::<F>((a == b) | (a.is_nan() & b.is_nan())),
        Op::IsClose => truth::<F>(a.is_close(b, c.re, c.im)),
        Op::IsNan => truth::<F>(a.is_nan()),
        Op::IsInf => truth::<F>(a.is_inf()),
        Op::IsFinite => truth::<F>(a.is_finite()),
        Op::Not => truth::<F>(a.is_zero()),
        Op::GreaterMagnitude => truth::<F>(a.greater(b, Order::Magnitude)),
        Op::GreaterEqualMagnitude => truth::<F>(a.greater_equal(b, Order::Magnitude)),
        Op::GreaterLexicographic => truth::<F>(a.greater(b, Order::Lexicographic)),
        Op::GreaterEqualLexicographic => truth::<F>(a.greater_equal(b, Order::Lexicographic)),
        Op::Select => Complex::<F>::choose(a.is_zero(), c, b),
        _ => unreachable!("{op:?} has a rare path"),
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
