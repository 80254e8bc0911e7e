//! The list of elementwise ops.

use serde::{Deserialize, Serialize};

use crate::Order;

macro_rules! ops {
    (
        plain { $($(#[$plain_doc:meta])* $plain:ident: cost $plain_cost:literal,)* }
        guarded { $($(#[$doc:meta])* $guarded:ident: cost $cost:literal,)* }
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

            /// Whether its formula has a common path and a rare one.
            #[inline(always)]
            pub(crate) fn has_rare_path(self) -> bool {
                !matches!(self, $(Self::$plain)|*)
            }

            /// Gives `task` the op as a constant, so that its loop compiles for that op alone.
            #[inline(always)]
            pub(crate) fn specialize(self, task: impl Task) {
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
pub(crate) trait Task {
    fn run(self, op: impl Fn() -> Op);
}

ops! {
    plain {
        /// `0`.
        Zero: cost 0,
        /// `-a`.
        Neg: cost 0,
        /// The conjugate of `a`.
        Conj: cost 0,
        /// `a.re`.
        Real: cost 0,
        /// `a.im`.
        Imag: cost 0,
        /// `a.re + b.re i`.
        Parts: cost 0,
        /// `a + b`.
        Add: cost 1,
        /// `a + b.re`.
        AddReal: cost 1,
        /// `a * b.re`.
        MulReal: cost 1,
        /// `a.re * b.re + a.im * b.im i`.
        MulParts: cost 1,
        /// `a / b.re`.
        DivReal: cost 2,
        /// `a % b`. The cost also keeps a kernel's loops below the 65,535 turns that Mesa allows.
        Rem: cost 40,
        /// The floored quotients that belong to `a % b`.
        RemQuotient: cost 40,
        /// The modulus of `a`.
        Abs: cost 3,
        /// The squared modulus of `a`.
        AbsSquare: cost 2,
        /// The argument of `a.re`, with -0.0 counted as zero.
        RealAngle: cost 1,
        /// `a / abs(a)`.
        Sign: cost 5,
        /// Each part of `a` rounded down.
        Floor: cost 1,
        /// Each part of `a` rounded up.
        Ceil: cost 1,
        /// Each part of `a` rounded toward zero.
        Trunc: cost 1,
        /// Each part of `a` rounded to nearest, halves to even.
        Round: cost 1,
        /// Whether `a == b`.
        Equal: cost 1,
        /// Whether `a == b`, or both are NaN.
        Alike: cost 1,
        /// Whether `a == b`, or `|a - b| <= c.re * |b| + c.im`.
        IsClose: cost 8,
        /// Whether `a` is NaN.
        IsNan: cost 1,
        /// Whether `a` is infinite.
        IsInf: cost 1,
        /// Whether `a` is finite.
        IsFinite: cost 1,
        /// Whether `a` is zero, or false.
        Not: cost 1,
        /// Whether `a > b` by modulus.
        GreaterMagnitude: cost 3,
        /// Whether `a >= b` by modulus.
        GreaterEqualMagnitude: cost 3,
        /// Whether `a > b` lexicographically.
        GreaterLexicographic: cost 1,
        /// Whether `a >= b` lexicographically.
        GreaterEqualLexicographic: cost 1,
        /// `c` if `a` is zero or false, else `b`.
        Select: cost 1,
    }
    guarded {
        /// `a * b`.
        Mul: cost 4,
        /// `a / b`.
        Div: cost 16,
        /// `a.re / b`.
        RealDiv: cost 16,
        /// The argument of `a`.
        Angle: cost 12,
        /// `a * a`.
        Square: cost 4,
        /// The square root of `a`.
        Sqrt: cost 12,
        /// `1 / sqrt(a)`.
        Rsqrt: cost 16,
        /// `e` to the power `a`.
        Exp: cost 24,
        /// 2 to the power `a`.
        Exp2: cost 24,
        /// `exp(a) - 1`.
        Expm1: cost 28,
        /// `a.re * exp(b.re i)`.
        Polar: cost 20,
        /// `1 / (1 + exp(-a))`.
        Sigmoid: cost 28,
        /// The natural logarithm of `a`.
        Log: cost 24,
        /// `log(a) / ln 2`.
        Log2: cost 24,
        /// `log(a) / ln 10`.
        Log10: cost 24,
        /// `log(1 + a)`.
        Log1p: cost 28,
        /// `a` to the power `b`.
        Pow: cost 56,
        /// `a` to the power `b.re`.
        PowReal: cost 48,
        /// `sin(a)`.
        Sin: cost 28,
        /// `cos(a)`.
        Cos: cost 28,
        /// `tan(a)`.
        Tan: cost 28,
        /// `sinh(a)`.
        Sinh: cost 28,
        /// `cosh(a)`.
        Cosh: cost 28,
        /// `tanh(a)`.
        Tanh: cost 28,
        /// `asin(a)`.
        Asin: cost 44,
        /// `acos(a)`.
        Acos: cost 44,
        /// `atan(a)`.
        Atan: cost 32,
        /// `asinh(a)`.
        Asinh: cost 44,
        /// `acosh(a)`.
        Acosh: cost 44,
        /// `atanh(a)`.
        Atanh: cost 32,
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
