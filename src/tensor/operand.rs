//! What can meet a complex tensor in an elementwise op or a product.

use argand_ops::expr::Kind;
use burn_core::tensor::{Element, Tensor};
use half::{bf16, f16};
use num_complex::{Complex, Complex64};

use crate::ComplexTensor;
use crate::pending::{Pending, Term};
use sealed::{FromPending, IntoPending, IntoTerm, Number};

/// The other operand of an elementwise op: a [`ComplexTensor<D>`], a real `Tensor<D>`, a reference to
/// either, or a [`Scalar`].
///
/// In arithmetic a real operand is not made complex first: `z + 1` leaves the imaginary parts
/// alone, and `(inf + 1i) * 2` is `inf + 2i`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand beside a complex tensor of rank {D}",
    label = "this must be a scalar, or a complex or float tensor of rank {D}",
    note = "tensors broadcast only if their ranks are equal: add axes with `unsqueeze`, or keep them with `sum_dims` or `vdot_all`",
    note = "convert a `Bool` or `Int` tensor with `float()`, or apply a mask with `mask_fill` or `mask_where`"
)]
pub trait Operand<const D: usize>: IntoTerm {}

/// An operand that may be real: a [`ComplexTensor<D>`], a `Tensor<D>`, or a reference to either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a complex or float tensor of rank {D}",
    label = "this must be a `ComplexTensor<{D}>` or a `Tensor<{D}>`",
    note = "add axes with `unsqueeze`, and convert a `Bool` or `Int` tensor with `float()`"
)]
pub trait TensorOperand<const D: usize>: Operand<D> + IntoPending<D> {
    /// The type of the tensor, without a reference.
    type Owned: FromPending<D>;
}

/// A number on the host: a float, an integer or a [`Complex`]. It takes the tensor's precision.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number on the host",
    label = "this must be a float, an integer or a `Complex`",
    note = "for a tensor, use an operator, or `mask_where` in place of `mask_fill`"
)]
pub trait Scalar: Number {}

pub(crate) mod sealed {
    use super::*;

    pub trait IntoTerm {
        const KIND: Kind;

        /// Errors name the op as `name`.
        #[track_caller]
        fn into_term(self, name: &'static str) -> Term;
    }

    pub trait IntoPending<const D: usize>: IntoTerm + Sized {
        fn lengths(&self) -> [usize; D];

        /// Errors name the op as `name`.
        #[track_caller]
        fn into_pending(self, name: &'static str) -> Pending;

        /// With imaginary parts of zero, if it is real.
        #[track_caller]
        fn into_complex(self, name: &'static str) -> ComplexTensor<D> {
            ComplexTensor::new(self.into_pending(name).into_complex(Self::KIND))
        }
    }

    pub trait FromPending<const D: usize> {
        /// A real tensor takes the real parts.
        fn from_pending(elements: Pending) -> Self;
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

impl<const D: usize> TensorOperand<D> for ComplexTensor<D> {
    type Owned = Self;
}

impl<const D: usize> FromPending<D> for ComplexTensor<D> {
    fn from_pending(elements: Pending) -> Self {
        Self::new(elements)
    }
}

impl<const D: usize> IntoPending<D> for ComplexTensor<D> {
    fn lengths(&self) -> [usize; D] {
        self.dims()
    }

    fn into_pending(self, _: &'static str) -> Pending {
        self.pending
    }
}

impl<const D: usize> TensorOperand<D> for Tensor<D> {
    type Owned = Self;
}

impl<const D: usize> FromPending<D> for Tensor<D> {
    fn from_pending(elements: Pending) -> Self {
        elements.into_real()
    }
}

impl<const D: usize> IntoPending<D> for Tensor<D> {
    fn lengths(&self) -> [usize; D] {
        self.dims()
    }

    fn into_pending(self, name: &'static str) -> Pending {
        Pending::stored(name, self, Kind::Real)
    }
}

macro_rules! borrowed {
    ($($type:ident),*) => {$(
        impl<const D: usize> Operand<D> for &$type<D> {}
        impl<const D: usize> IntoTerm for &$type<D> {
            const KIND: Kind = $type::<D>::KIND;

            fn into_term(self, name: &'static str) -> Term {
                self.clone().into_term(name)
            }
        }

        impl<const D: usize> TensorOperand<D> for &$type<D> {
            type Owned = $type<D>;
        }

        impl<const D: usize> IntoPending<D> for &$type<D> {
            fn lengths(&self) -> [usize; D] {
                self.dims()
            }

            fn into_pending(self, name: &'static str) -> Pending {
                self.clone().into_pending(name)
            }
        }
    )*};
}

borrowed!(ComplexTensor, Tensor);

#[diagnostic::do_not_recommend]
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
