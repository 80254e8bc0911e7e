//! The list of elementwise ops.

pub(crate) mod formula;
mod methods;

use serde::{Deserialize, Serialize};

use crate::Order;

macro_rules! ops {
    (
        plain { $($(#[$plain_doc:meta])* $plain:ident($($plain_operand:ident),*): cost $plain_cost:literal,)* }
        guarded { $($(#[$doc:meta])* $guarded:ident($($operand:ident),*): cost $cost:literal,)* }
    ) => {
        /// An elementwise op on up to three values, `a`, `b` and `c`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Op {
            $($(#[$plain_doc])* $plain,)*
            $($(#[$doc])* $guarded,)*
            /// `a` to a power that is at most one beyond [`Op::MAX_POWI`] in magnitude.
            Powi(i32),
        }

        impl Op {
            /// The size of its code, in additions. An op that only moves bits costs nothing.
            pub fn cost(self) -> usize {
                match self {
                    $(Self::$plain => $plain_cost,)*
                    $(Self::$guarded => $cost,)*
                    Self::Powi(_) => 16,
                }
            }

            /// How many operands it takes.
            pub(crate) fn arity(self) -> usize {
                let names: &[&str] = match self {
                    $(Self::$plain => &[$(stringify!($plain_operand)),*],)*
                    $(Self::$guarded => &[$(stringify!($operand)),*],)*
                    Self::Powi(_) => &["a"],
                };
                names.len()
            }

            /// Whether its formula has a common path and a rare one.
            #[inline(always)]
            pub(crate) fn has_rare_path(self) -> bool {
                !matches!(self, $(Self::$plain)|*)
            }

            /// Gives `task` the op as a constant, so that its loop compiles for that op alone.
            #[inline(always)]
            pub(crate) fn specialize(self, task: impl OpLoop) {
                match self {
                    $(Self::$plain => task.run(|| Self::$plain),)*
                    $(Self::$guarded => task.run(|| Self::$guarded),)*
                    Self::Powi(n) => task.run(|| Self::Powi(n)),
                }
            }
        }
    };
}

/// See [`Op::specialize`].
pub(crate) trait OpLoop {
    fn run(self, op: impl Fn() -> Op);
}

ops! {
    plain {
        /// `0`.
        Zero(): cost 0,
        /// `-a`.
        Neg(a): cost 0,
        /// The conjugate of `a`.
        Conj(a): cost 0,
        /// `a.re`.
        Real(a): cost 0,
        /// `a.im`.
        Imag(a): cost 0,
        /// `a.re + b.re i`.
        Parts(a, b): cost 0,
        /// `a + b`.
        Add(a, b): cost 1,
        /// `a + b.re`.
        AddReal(a, b): cost 1,
        /// `a * b.re`.
        MulReal(a, b): cost 1,
        /// `a.re * b.re + a.im * b.im i`.
        MulParts(a, b): cost 1,
        /// `a * b` by the schoolbook formula, as in a product of matrices.
        PlainMul(a, b): cost 2,
        /// `a / b.re`.
        DivReal(a, b): cost 2,
        /// `a % b`. The cost also keeps a kernel's loops below the 65,535 iterations that Mesa
        /// allows.
        Rem(a, b): cost 40,
        /// The floored quotients that belong to `a % b`.
        RemQuotient(a, b): cost 40,
        /// The modulus of `a`.
        Abs(a): cost 3,
        /// The squared modulus of `a`.
        AbsSquare(a): cost 2,
        /// The argument of `a.re`, with -0.0 counted as zero.
        RealAngle(a): cost 1,
        /// `a / abs(a)`.
        Sign(a): cost 5,
        /// `(a - b) * conj(sign(c))`, with each part accurate. `b` and `c` count as constants.
        Rotated(a, b, c): cost 16,
        /// Each part of `a` rounded down.
        Floor(a): cost 1,
        /// Each part of `a` rounded up.
        Ceil(a): cost 1,
        /// Each part of `a` rounded toward zero.
        Trunc(a): cost 1,
        /// Each part of `a` rounded to nearest, halves to even.
        Round(a): cost 1,
        /// Whether `a == b`.
        Equal(a, b): cost 1,
        /// Whether `a == b`, or both are NaN.
        Alike(a, b): cost 1,
        /// Whether `a == b`, or `|a - b| <= c.re * |b| + c.im`.
        IsClose(a, b, c): cost 8,
        /// Whether `a` is NaN.
        IsNan(a): cost 1,
        /// Whether `a` is infinite.
        IsInf(a): cost 1,
        /// Whether `a` is finite.
        IsFinite(a): cost 1,
        /// Whether `a` is zero, or false.
        Not(a): cost 1,
        /// Whether `a > b` by modulus.
        GreaterMagnitude(a, b): cost 3,
        /// Whether `a >= b` by modulus.
        GreaterEqualMagnitude(a, b): cost 3,
        /// Whether `a > b` lexicographically.
        GreaterLexicographic(a, b): cost 1,
        /// Whether `a >= b` lexicographically.
        GreaterEqualLexicographic(a, b): cost 1,
        /// `c` if `a` is zero or false, else `b`.
        Select(a, b, c): cost 1,
    }
    guarded {
        /// `a * b`.
        Mul(a, b): cost 4,
        /// `a / b`.
        Div(a, b): cost 16,
        /// `a.re / b`.
        RealDiv(a, b): cost 16,
        /// The argument of `a`.
        Angle(a): cost 12,
        /// `a * a`.
        Square(a): cost 4,
        /// The square root of `a`.
        Sqrt(a): cost 12,
        /// `1 / sqrt(a)`.
        Rsqrt(a): cost 16,
        /// `e` to the power `a`.
        Exp(a): cost 24,
        /// 2 to the power `a`.
        Exp2(a): cost 24,
        /// `exp(a) - 1`.
        Expm1(a): cost 28,
        /// `a.re * exp(b.re i)`.
        Polar(a, b): cost 20,
        /// `1 / (1 + exp(-a))`.
        Sigmoid(a): cost 28,
        /// The natural logarithm of `a`.
        Log(a): cost 24,
        /// `log(a) / ln 2`.
        Log2(a): cost 24,
        /// `log(a) / ln 10`.
        Log10(a): cost 24,
        /// `log(1 + a)`.
        Log1p(a): cost 28,
        /// `a` to the power `b`.
        Pow(a, b): cost 56,
        /// `a` to the power `b.re`.
        PowReal(a, b): cost 48,
        /// `sin(a)`.
        Sin(a): cost 28,
        /// `cos(a)`.
        Cos(a): cost 28,
        /// `tan(a)`.
        Tan(a): cost 28,
        /// `sinh(a)`.
        Sinh(a): cost 28,
        /// `cosh(a)`.
        Cosh(a): cost 28,
        /// `tanh(a)`.
        Tanh(a): cost 28,
        /// `asin(a)`.
        Asin(a): cost 44,
        /// `acos(a)`.
        Acos(a): cost 44,
        /// `atan(a)`.
        Atan(a): cost 32,
        /// `asinh(a)`.
        Asinh(a): cost 44,
        /// `acosh(a)`.
        Acosh(a): cost 44,
        /// `atanh(a)`.
        Atanh(a): cost 32,
    }
}

impl Op {
    /// The largest exponent to raise to by squaring. The derivative goes one further, and there the
    /// squared modulus of a normalized `f32` base still fits.
    pub const MAX_POWI: i32 = 32;

    /// The op for `a > b` in `order`.
    pub fn greater(order: Order) -> Self {
        match order {
            Order::Magnitude => Self::GreaterMagnitude,
            Order::Lexicographic => Self::GreaterLexicographic,
        }
    }

    /// The op for `a >= b` in `order`.
    pub fn greater_equal(order: Order) -> Self {
        match order {
            Order::Magnitude => Self::GreaterEqualMagnitude,
            Order::Lexicographic => Self::GreaterEqualLexicographic,
        }
    }
}
