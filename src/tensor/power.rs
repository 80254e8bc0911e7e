//! Powers.

use argand_ops::expr::{Kind, Op};
use burn_core::tensor::{ElementConversion, Int, Tensor};

use super::ComplexTensor;
use crate::pending::Pending;
use crate::{Operand, Scalar};

/// A power is `exp(w * log(z))`, with the cut of [`Self::log`]. `z^0` and `1^w` are always 1, and
/// `0^w` is 0 if the real part of `w` is positive.
impl<const D: usize> ComplexTensor<D> {
    /// `1 / z`.
    #[doc(alias = "reciprocal", alias = "inv")]
    pub fn recip(self) -> Self {
        1 / self
    }

    /// `self` to the power `exponent`. The two broadcast.
    #[doc(alias = "pow", alias = "power")]
    #[track_caller]
    pub fn powc(self, exponent: impl Operand<D>) -> Self {
        Self::power("powc", self, exponent)
    }

    /// [`Self::powc`] with a scalar. A real one is taken as by [`Self::powf_scalar`].
    pub fn powc_scalar(self, exponent: impl Scalar) -> Self {
        match exponent.to_complex() {
            exponent if exponent.im == 0.0 => self.powf_scalar(exponent.re),
            exponent => self.powc(exponent),
        }
    }

    /// `self` to a real power. The two broadcast.
    #[track_caller]
    pub fn powf(self, exponent: Tensor<D>) -> Self {
        Self::power("powf", self, exponent)
    }

    /// `self` to a real power. Integers up to 32 in magnitude go by repeated squaring, and 0.5 and
    /// -0.5 by [`Self::sqrt`] and [`Self::rsqrt`]; each of those compiles a kernel of its own.
    pub fn powf_scalar(self, exponent: impl ElementConversion) -> Self {
        match exponent.elem::<f64>() {
            -1.0 => self.recip(),
            -0.5 => self.rsqrt(),
            0.5 => self.sqrt(),
            1.0 => self,
            2.0 => self.square(),
            n if n.fract() == 0.0 && n.abs() <= f64::from(Op::MAX_POWI) => {
                self.then(Op::Powi(n as i32))
            }
            exponent => self.powc(exponent),
        }
    }

    /// `self` to an integer power. The two broadcast. With parts other than `f64`, an exponent
    /// beyond 2^24 is rounded.
    #[track_caller]
    pub fn powi(self, exponent: Tensor<D, Int>) -> Self {
        let exponent = self.pending.companion(exponent.device(), exponent.into_dispatch());
        Self::new(Pending::apply("powi", Op::PowReal, [self.pending.into(), exponent.into()]))
    }

    /// [`Self::powf_scalar`] with an integer, under Burn's name.
    pub fn powi_scalar(self, exponent: impl ElementConversion) -> Self {
        self.powf_scalar(exponent)
    }

    /// `base` to the power `self`, for a scalar or real base.
    #[doc(alias = "expf", alias = "rpow")]
    #[track_caller]
    pub fn exp_base(self, base: impl Operand<D>) -> Self {
        Self::power("exp_base", base, self)
    }

    #[track_caller]
    fn power<W: Operand<D>>(name: &'static str, base: impl Operand<D>, exponent: W) -> Self {
        Self::binary(
            name,
            if W::KIND == Kind::Real { Op::PowReal } else { Op::Pow },
            base,
            exponent,
        )
    }
}
