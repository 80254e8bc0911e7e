//! Multiplying pivots into a determinant.

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scalar::real::{primitives::*, rounded::*};
use crate::{Complex, Real};

/// How a determinant is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeterminantForm {
    Value,
    /// Its phase, and the logarithm of its modulus.
    Logarithm,
    /// A mantissa, and an exponent of two.
    Split,
}

impl DeterminantForm {
    pub fn outputs(self) -> usize {
        if self == Self::Value { 1 } else { 2 }
    }
}

/// A product of pivots as `mantissa * 2^exponent`, which neither overflows nor underflows.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Determinant<F: Real> {
    mantissa: Complex<F>,
    exponent: i32,
}

#[cube]
impl<F: Real> Determinant<F> {
    /// That of so many row exchanges.
    pub fn of_exchanges(count: u32) -> Determinant<F> {
        let sign = select(count & 1 == 0, F::new(1.0), F::new(-1.0));
        Determinant::<F> { mantissa: Complex::<F>::from_real(sign), exponent: 0i32.runtime() }
    }

    /// Takes in the pivot of a row that was multiplied by `2^shift`.
    pub fn times(self, pivot: Complex<F>, shift: i32) -> Determinant<F> {
        let own = pivot.scaling_exponent();
        let product = self.mantissa.plain_times(pivot.shrunk(own));
        let carry = product.scaling_exponent();
        let exponent = select(product.is_zero(), 0i32, self.exponent + own + carry - shift);
        Determinant::<F> { mantissa: product.shrunk(carry), exponent }
    }

    /// One of the outputs of a form.
    pub fn output(self, #[comptime] form: DeterminantForm, #[comptime] at: usize) -> Complex<F> {
        let (mantissa, exponent) = (self.mantissa, from_int::<F>(self.exponent));
        if comptime!(form == DeterminantForm::Value) {
            Complex::<F>::choose(mantissa.is_finite(), mantissa.restored(self.exponent), mantissa)
        } else if comptime!(form == DeterminantForm::Split) {
            if comptime!(at == 0) { mantissa } else { Complex::<F>::from_real(exponent) }
        } else if comptime!(at == 0) {
            mantissa.sign()
        } else {
            let ln_2 = constant::<F>(comptime!(core::f64::consts::LN_2));
            Complex::<F>::from_real(exponent.times_plus(ln_2, mantissa.log().re))
        }
    }
}
