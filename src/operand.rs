//! What can meet a complex tensor in an elementwise op.

use argand_ops::expr::Kind;
use burn_core::tensor::{Element, Tensor};
use half::{bf16, f16};
use num_complex::{Complex, Complex64};

use crate::ComplexTensor;
use crate::pending::{Pending, Term};
use sealed::{IntoTerm, Number};

/// The other operand of an elementwise op: a [`ComplexTensor<D>`], a real `Tensor<D>`, or a
/// [`Scalar`].
///
/// In arithmetic a real operand is not made complex first: `z + 1` leaves the imaginary parts
/// alone, and `(inf + 1i) * 2` is `inf + 2i`.
pub trait Operand<const D: usize>: IntoTerm {}

/// A number on the host: a float, an integer or a [`Complex`]. It takes the tensor's precision.
pub trait Scalar: Number {}

pub(crate) mod sealed {
    use super::*;

    pub trait IntoTerm {
        const KIND: Kind;

        /// Errors name the op as `name`.
        #[track_caller]
        fn into_term(self, name: &'static str) -> Term;
    }

    pub trait Number: Copy {
        const KIND: Kind;

        fn to_complex(self) -> Complex64;
    }
}

impl<const D: usize> Operand<D> for ComplexTensor<D> {}
impl<const D: usize> IntoTerm for ComplexTensor<D> {
    const KIND: Kind = Kind::Complex;

    fn into_term(self, _: &'static str) -> Term {
        self.pending.into()
    }
}

impl<const D: usize> Operand<D> for Tensor<D> {}
impl<const D: usize> IntoTerm for Tensor<D> {
    const KIND: Kind = Kind::Real;

    fn into_term(self, name: &'static str) -> Term {
        Pending::stored(name, self, Kind::Real).into()
    }
}

impl<S: Scalar, const D: usize> Operand<D> for S {}
impl<S: Scalar> IntoTerm for S {
    const KIND: Kind = <S as Number>::KIND;

    fn into_term(self, _: &'static str) -> Term {
        Term::Scalar(self.to_complex())
    }
}

impl<T: Element> Scalar for Complex<T> {}
impl<T: Element> Number for Complex<T> {
    const KIND: Kind = Kind::Complex;

    fn to_complex(self) -> Complex64 {
        Complex::new(self.re.elem(), self.im.elem())
    }
}

macro_rules! real_scalar {
    ($($type:ty),* => |$value:ident| $widen:expr) => {$(
        impl Scalar for $type {}
        impl Number for $type {
            const KIND: Kind = Kind::Real;

            fn to_complex(self) -> Complex64 {
                let $value = self;
                Complex::new($widen, 0.0)
            }
        }
    )*};
}
real_scalar!(f64 => |value| value);
real_scalar!(f16, bf16, f32, i8, i16, i32, u8, u16, u32 => |value| f64::from(value));
real_scalar!(i64, u64, isize, usize => |value| value as f64);
