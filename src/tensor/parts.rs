//! The parts of each element, in Cartesian and polar form, and their rounding.

use argand_ops::expr::Op;
use burn_core::tensor::Tensor;

use super::ComplexTensor;

impl<const D: usize> ComplexTensor<D> {
    /// The real part.
    #[doc(alias = "re")]
    pub fn real(self) -> Tensor<D> {
        self.pending.then(Op::Real).into_real()
    }

    /// The imaginary part.
    #[doc(alias = "im")]
    pub fn imag(self) -> Tensor<D> {
        self.pending.then(Op::Imag).into_real()
    }

    /// The modulus, with no overflow or underflow on the way. It is infinite if either part is,
    /// even beside NaN. Its gradient at zero is zero.
    #[doc(alias = "norm", alias = "magnitude", alias = "absolute")]
    pub fn abs(self) -> Tensor<D> {
        self.pending.then(Op::Abs).into_real()
    }

    /// The square of the modulus. It is infinite if either part is, even beside NaN.
    #[doc(alias = "norm_sqr", alias = "abs2")]
    pub fn abs_square(self) -> Tensor<D> {
        self.pending.then(Op::AbsSquare).into_real()
    }

    /// The argument, from -pi to pi. Its gradient at zero is zero.
    #[doc(alias = "arg", alias = "phase")]
    pub fn angle(self) -> Tensor<D> {
        self.pending.then(Op::Angle).into_real()
    }

    /// Negates the imaginary part, a zero's sign too.
    #[doc(alias = "conjugate")]
    pub fn conj(self) -> Self {
        self.then(Op::Conj)
    }

    /// `z / abs(z)`, and zero at zero. An infinity gives its direction.
    #[doc(alias = "sgn")]
    pub fn sign(self) -> Self {
        self.then(Op::Sign)
    }

    /// Rounds each part down.
    pub fn floor(self) -> Self {
        self.then(Op::Floor)
    }

    /// Rounds each part up.
    pub fn ceil(self) -> Self {
        self.then(Op::Ceil)
    }

    /// Rounds each part toward zero.
    pub fn trunc(self) -> Self {
        self.then(Op::Trunc)
    }

    /// Rounds each part to the nearest integer, halves to even.
    #[doc(alias = "rint")]
    pub fn round(self) -> Self {
        self.then(Op::Round)
    }
}

/// Real results as complex values, which stay pending.
impl<const D: usize> ComplexTensor<D> {
    pub(crate) fn re(self) -> Self {
        self.then(Op::Real)
    }

    pub(crate) fn im(self) -> Self {
        self.then(Op::Imag)
    }
}
