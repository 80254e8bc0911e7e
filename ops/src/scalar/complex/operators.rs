//! Operator syntax, on the host and in kernels.
//!
//! `#[cube]` turns `a + b` into `a.__expand_add_method(scope, b)`. CubeCL's traits for those
//! methods want the same type on both sides, so here they are inherent methods.

use core::ops::*;

use cubecl::prelude::*;

use super::{Complex, ComplexExpand};
use crate::scalar::real::{Real, RealOperand};

/// What may stand on the right of an operator in a kernel.
pub enum Right<F: Real> {
    Complex(ComplexExpand<F>),
    Real(NativeExpand<F>),
}

pub trait IntoRight<F: Real> {
    fn into_right(self, scope: &Scope) -> Right<F>;
}

impl<F: Real> IntoRight<F> for ComplexExpand<F> {
    fn into_right(self, _: &Scope) -> Right<F> {
        Right::Complex(self)
    }
}

impl<F: Real, R: RealOperand> IntoRight<F> for NativeExpand<R> {
    fn into_right(self, scope: &Scope) -> Right<F> {
        Right::Real(F::__expand_cast_from(scope, self))
    }
}

macro_rules! operator {
    (
        $trait:ident::$method:ident, $assign_trait:ident::$assign:ident, $complex:ident, $real:ident;
        $expand:ident, $expand_assign:ident, $expand_complex:ident, $expand_real:ident
    ) => {
        impl<F: Real> $trait for Complex<F> {
            type Output = Self;

            #[inline]
            fn $method(self, rhs: Self) -> Self {
                self.$complex(rhs)
            }
        }

        impl<F: Real, R: RealOperand> $trait<R> for Complex<F> {
            type Output = Self;

            #[inline]
            fn $method(self, rhs: R) -> Self {
                self.$real(F::host_from(rhs))
            }
        }

        impl<F: Real, R> $assign_trait<R> for Complex<F>
        where
            Self: $trait<R, Output = Self>,
        {
            #[inline]
            fn $assign(&mut self, rhs: R) {
                *self = $trait::$method(*self, rhs);
            }
        }

        #[doc(hidden)]
        impl<F: Real> ComplexExpand<F> {
            pub fn $expand(self, scope: &Scope, rhs: impl IntoRight<F>) -> Self {
                match rhs.into_right(scope) {
                    Right::Complex(z) => self.$expand_complex(scope, z),
                    Right::Real(x) => self.$expand_real(scope, x),
                }
            }

            pub fn $expand_assign(&mut self, scope: &Scope, rhs: impl IntoRight<F>) {
                let result = self.$expand(scope, rhs);
                self.__expand_assign_method(scope, result);
            }
        }
    };
}

operator!(
    Add::add, AddAssign::add_assign, plus, plus_real;
    __expand_add_method, __expand_add_assign_method,
    __expand_plus_method, __expand_plus_real_method
);
operator!(
    Sub::sub, SubAssign::sub_assign, minus, minus_real;
    __expand_sub_method, __expand_sub_assign_method,
    __expand_minus_method, __expand_minus_real_method
);
operator!(
    Mul::mul, MulAssign::mul_assign, times, times_real;
    __expand_mul_method, __expand_mul_assign_method,
    __expand_times_method, __expand_times_real_method
);
operator!(
    Div::div, DivAssign::div_assign, over, over_real;
    __expand_div_method, __expand_div_assign_method,
    __expand_over_method, __expand_over_real_method
);
operator!(
    Rem::rem, RemAssign::rem_assign, modulo, modulo_real;
    __expand_rem_method, __expand_rem_assign_method,
    __expand_modulo_method, __expand_modulo_real_method
);

impl<F: Real> Neg for Complex<F> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.negated()
    }
}

impl<F: Real> PartialEq for Complex<F> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.equals(*other)
    }
}

#[doc(hidden)]
impl<F: Real> ComplexExpand<F> {
    pub fn __expand_neg_method(self, scope: &Scope) -> Self {
        self.__expand_negated_method(scope)
    }

    pub fn __expand_eq_method(&self, scope: &Scope, other: &Self) -> NativeExpand<bool> {
        self.__expand_equals_method(scope, *other)
    }

    pub fn __expand_ne_method(&self, scope: &Scope, other: &Self) -> NativeExpand<bool> {
        self.__expand_eq_method(scope, other).__expand_not_method(scope)
    }
}

/// Lets a kernel copy a value out of a reference or a `Sequence`.
impl<F: Real> DerefExpand for ComplexExpand<F> {
    type Target = Self;

    fn __expand_deref_method(&self, scope: &Scope) -> Self {
        Self { re: self.re.__expand_deref_method(scope), im: self.im.__expand_deref_method(scope) }
    }
}
