//! `+ - * / %` and negation.

use core::iter::{Product, Sum};
use core::ops;

use argand_ops::expr::{Kind, Op};
use burn_core::tensor::{Element, Tensor};
use num_complex::Complex;

use super::ComplexTensor;
use crate::pending::{Pending, Term};
use crate::{Operand, Scalar, TensorOperand};

impl<const D: usize> ComplexTensor<D> {
    #[track_caller]
    pub(crate) fn binary(
        name: &'static str,
        op: Op,
        a: impl Operand<D>,
        b: impl Operand<D>,
    ) -> Self {
        Self::new(Pending::apply(name, op, [a.into_term(name), b.into_term(name)]))
    }

    /// Its product with the real part of `factor`.
    pub(crate) fn mul_real(self, factor: Self) -> Self {
        Self::binary("mul", Op::MulReal, self, factor)
    }

    /// Its quotient by the real part of `divisor`.
    pub(crate) fn div_real(self, divisor: Self) -> Self {
        Self::binary("div", Op::DivReal, self, divisor)
    }

    /// Chooses the op by which operand is real, so that none is made complex first.
    #[track_caller]
    fn arithmetic<A: Operand<D>, B: Operand<D>>(
        name: &'static str,
        operator: Operator,
        a: A,
        b: B,
    ) -> Self {
        use {Kind::Real, Operator::*};

        let (a, b) = (a.into_term(name), b.into_term(name));
        let (op, terms) = match (operator, A::KIND, B::KIND) {
            (Add, Real, _) => (Op::AddReal, [b, a]),
            (Add, _, Real) => (Op::AddReal, [a, b]),
            (Add, ..) => (Op::Add, [a, b]),
            (Sub, Real, _) => (Op::AddReal, [negated(b), a]),
            (Sub, _, Real) => (Op::AddReal, [a, negated(b)]),
            (Sub, ..) => (Op::Add, [a, negated(b)]),
            (Mul, Real, _) => (Op::MulReal, [b, a]),
            (Mul, _, Real) => (Op::MulReal, [a, b]),
            (Mul, ..) => (Op::Mul, [a, b]),
            (Div, Real, _) => (Op::RealDiv, [a, b]),
            (Div, _, Real) => (Op::DivReal, [a, b]),
            (Div, ..) => (Op::Div, [a, b]),
            (Rem, ..) => (Op::Rem, [a, b]),
        };
        Self::new(Pending::apply(name, op, terms))
    }

    /// `-self`.
    #[expect(clippy::should_implement_trait, reason = "it does; Burn's tensors have both")]
    pub fn neg(self) -> Self {
        self.then(Op::Neg)
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

fn negated(term: Term) -> Term {
    match term {
        Term::Tensor(tensor) => tensor.then(Op::Neg).into(),
        Term::Scalar(scalar) => Term::Scalar(-scalar),
    }
}

impl<const D: usize> ops::Neg for ComplexTensor<D> {
    type Output = Self;

    fn neg(self) -> Self {
        self.then(Op::Neg)
    }
}

impl<const D: usize> ops::Neg for &ComplexTensor<D> {
    type Output = ComplexTensor<D>;

    fn neg(self) -> ComplexTensor<D> {
        -self.clone()
    }
}

macro_rules! fold {
    ($trait:ident::$method:ident, $op:ident) => {
        /// It panics if there is no tensor, since the result would have no shape or device.
        impl<const D: usize, T: TensorOperand<D, Owned = Self>> $trait<T> for ComplexTensor<D> {
            #[track_caller]
            fn $method<I: Iterator<Item = T>>(mut tensors: I) -> Self {
                let op = stringify!($method);
                let Some(first) = tensors.next() else {
                    panic!("{op}: the iterator has no tensors")
                };
                tensors.fold(first.into_complex(op), Self::$op)
            }
        }
    };
}

fold!(Sum::sum, add);
fold!(Product::product, mul);

macro_rules! operator {
    ($(#[$doc:meta])* $name:ident, $scalar:ident: $trait:ident::$method:ident, $assign_trait:ident::$assign:ident) => {
        impl<const D: usize> ComplexTensor<D> {
            $(#[$doc])*
            #[track_caller]
            #[allow(clippy::should_implement_trait, reason = "it does; Burn's tensors have both")]
            pub fn $name(self, other: impl Operand<D>) -> Self {
                Self::arithmetic(stringify!($name), Operator::$trait, self, other)
            }

            #[doc = concat!("[`Self::", stringify!($name), "`] with a scalar, under Burn's name.")]
            pub fn $scalar(self, other: impl Scalar) -> Self {
                self.$name(other)
            }
        }

        impl<const D: usize, R: Operand<D>> ops::$trait<R> for ComplexTensor<D> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: R) -> Self {
                Self::$name(self, other)
            }
        }

        impl<const D: usize, R: Operand<D>> ops::$trait<R> for &ComplexTensor<D> {
            type Output = ComplexTensor<D>;

            #[track_caller]
            fn $method(self, other: R) -> ComplexTensor<D> {
                ComplexTensor::$name(self.clone(), other)
            }
        }

        impl<const D: usize, R: Operand<D>> ops::$assign_trait<R> for ComplexTensor<D> {
            #[track_caller]
            fn $assign(&mut self, other: R) {
                *self = Self::$name(self.clone(), other);
            }
        }

        // A second integer or float type on the left would break inference in `(2 * z).exp()`.
        operator!(@left $name, $trait::$method, i64);
        operator!(@left $name, $trait::$method, f64);
        operator!(@left $name, $trait::$method, Complex<T>, T);
        operator!(@left $name, $trait::$method, Tensor<D>);
        operator!(@left $name, $trait::$method, &Tensor<D>);
    };
    (@left $name:ident, $trait:ident::$method:ident, $left:ty $(, $part:ident)?) => {
        operator!(@both $name, $trait::$method, $left, ComplexTensor<D> $(, $part)?);
        operator!(@both $name, $trait::$method, $left, &ComplexTensor<D> $(, $part)?);
    };
    (@both $name:ident, $trait:ident::$method:ident, $left:ty, $right:ty $(, $part:ident)?) => {
        impl<const D: usize $(, $part: Element)?> ops::$trait<$right> for $left {
            type Output = ComplexTensor<D>;

            #[track_caller]
            fn $method(self, other: $right) -> ComplexTensor<D> {
                ComplexTensor::arithmetic(stringify!($name), Operator::$trait, self, other)
            }
        }
    };
}

operator! {
    /// `self + other`.
    add, add_scalar: Add::add, AddAssign::add_assign
}
operator! {
    /// `self - other`.
    sub, sub_scalar: Sub::sub, SubAssign::sub_assign
}
operator! {
    /// `self * other`. The imaginary part of `z * conj(z)` is exactly zero.
    mul, mul_scalar: Mul::mul, MulAssign::mul_assign
}
operator! {
    /// `self / other`, accurate in each part, with no overflow or underflow on the way.
    div, div_scalar: Div::div, DivAssign::div_assign
}
operator! {
    /// `self % other`, each part alone and with the sign of the divisor's part. Where that part
    /// is zero, as the imaginary part of a real divisor is, the dividend's part is kept.
    remainder, remainder_scalar: Rem::rem, RemAssign::rem_assign
}
