//! The list of elementwise ops.

use serde::{Deserialize, Serialize};

use crate::Order;

macro_rules! ops {
    ($($(#[$doc:meta])* $name:ident: cost $cost:literal,)*) => {
        /// An elementwise op on up to three values, `a`, `b` and `c`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Op {
            $($(#[$doc])* $name,)*
        }

        impl Op {
            /// The size of its code, in additions. An op that only moves bits costs nothing.
            pub fn cost(self) -> usize {
                match self {
                    $(Self::$name => $cost,)*
                }
            }

            /// Gives `task` the op as a constant, so that its loop compiles for that op alone.
            #[inline(always)]
            pub(crate) fn specialize(self, task: impl Task) {
                match self {
                    $(Self::$name => task.run(|| Self::$name),)*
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
    /// `a * b`.
    Mul: cost 4,
    /// `a * b.re`.
    MulReal: cost 1,
    /// `a.re * b.re + a.im * b.im i`.
    MulParts: cost 1,
    /// `a / b`.
    Div: cost 16,
    /// `a / b.re`.
    DivReal: cost 2,
    /// `a.re / b`.
    RealDiv: cost 16,
    /// `a % b`. The cost also keeps a kernel's loops below the 65,535 turns that Mesa allows.
    Rem: cost 40,
    /// The floored quotients that belong to `a % b`.
    RemQuotient: cost 40,
    /// The modulus of `a`.
    Abs: cost 3,
    /// The argument of `a`.
    Angle: cost 6,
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
    /// `e` to the power `a`.
    Exp: cost 24,
    /// Whether `a == b`.
    Equal: cost 1,
    /// Whether `a == b`, or both are NaN.
    Alike: cost 1,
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

impl Op {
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

    /// Whether [`super::formula::attempt`] can call an input of this op rare.
    pub(crate) fn has_rare_path(self) -> bool {
        matches!(self, Self::Mul | Self::Div | Self::RealDiv | Self::Exp)
    }
}
