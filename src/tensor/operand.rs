//! What can meet a complex tensor in an elementwise op or a product.

use argand_ops::expr::Kind;
use burn_core::tensor::{Element, Tensor};
use half::{bf16, f16};
use num_complex::{Complex, Complex64};

use crate::ComplexTensor;
use crate::pending::{Pending, Term};
use sealed::{IntoPending, IntoTerm, Number};

/// The other operand of an elementwise op: a [`ComplexTensor<D>`], a real `Tensor<D>`, or a
/// [`Scalar`].
///
/// In arithmetic a real operand is not made complex first: `z + 1` leaves the imaginary parts
/// alone, and `(inf + 1i) * 2` is `inf + 2i`.
pub trait Operand<const D: usize>: IntoTerm {}

/// The other operand of a product: a [`ComplexTensor<D>`] or a real `Tensor<D>`.
pub trait TensorOperand<const D: usize>: Operand<D> + IntoPending<D> {}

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

    pub trait IntoPending<const D: usize> {
        fn lengths(&self) -> [usize; D];

        /// Errors name the op as `name`.
        #[track_caller]
        fn into_pending(self, name: &'static str) -> Pending;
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
        self.into_pending(name).into()
    }
}

impl<const D: usize> TensorOperand<D> for ComplexTensor<D> {}
impl<const D: usize> IntoPending<D> for ComplexTensor<D> {
    fn lengths(&self) -> [usize; D] {
        self.dims()
    }

    fn into_pending(self, _: &'static str) -> Pending {
        self.pending
    }
}

impl<const D: usize> TensorOperand<D> for Tensor<D> {}
impl<const D: usize> IntoPending<D> for Tensor<D> {
    fn lengths(&self) -> [usize; D] {
        self.dims()
    }

    fn into_pending(self, name: &'static str) -> Pending {
        Pending::stored(name, self, Kind::Real)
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
