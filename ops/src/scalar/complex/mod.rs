//! The complex scalar of kernels and host loops.

#![expect(missing_docs, reason = "`CubeType` derives a struct without them")]

mod arithmetic;
mod exp;
mod hyperbolic;
mod inverse;
mod log;
mod operators;
mod order;
mod polar;
mod power;
mod range;
mod root;
mod shared;

pub(crate) use log::LogBase;
pub use order::Order;
pub use shared::SharedComplex;

use cubecl::prelude::*;

use super::real::{Real, bits::*, primitives::*, rounded::round_even};

/// A complex number inside a `#[cube]` function. Every method also runs on the host.
///
/// The operators `+ - * / %` and their assigning forms take another `Complex<F>`, a float or an
/// integer on the right. CubeCL lets no other crate put a real number on their left: for
/// `x - z` and `x / z`, see [`Self::subtracted_from`] and [`Self::dividing`].
#[derive(CubeType, CubeTypeMut, Clone, Copy, Debug, Default)]
#[expand(derive(Clone, Copy))]
#[repr(C)]
pub struct Complex<F: Real> {
    /// The real part.
    pub re: F,
    /// The imaginary part.
    pub im: F,
}

/// The result of a formula. That of the common path is wrong if the input was `rare`.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(crate) struct Attempt<F: Real> {
    pub(crate) value: Complex<F>,
    pub(crate) rare: bool,
}

#[cube]
impl<F: Real> Attempt<F> {
    #[inline]
    pub(crate) fn new(value: Complex<F>, is_common: bool) -> Attempt<F> {
        Attempt::<F> { value, rare: !is_common }
    }

    #[inline]
    pub(crate) fn with(self, value: Complex<F>) -> Attempt<F> {
        Attempt::<F> { value, rare: self.rare }
    }

    #[inline]
    pub(crate) fn swapped(self) -> Attempt<F> {
        self.with(self.value.swapped())
    }

    #[inline]
    pub(crate) fn conj(self) -> Attempt<F> {
        self.with(self.value.conj())
    }
}

#[cube]
impl<F: Real> Complex<F> {
    /// `re + im i`.
    #[inline]
    pub fn new(re: F, im: F) -> Complex<F> {
        Complex::<F> { re, im }
    }

    /// `re + 0i`.
    #[inline]
    pub fn from_real(re: F) -> Complex<F> {
        Complex::<F>::new(re, zero::<F>())
    }

    /// `0 + 0i`, which is also the default.
    #[inline]
    pub fn zero() -> Complex<F> {
        Complex::<F>::from_real(zero::<F>())
    }

    /// The real part.
    #[inline]
    pub fn real(self) -> F {
        self.re
    }

    /// The imaginary part.
    #[inline]
    pub fn imag(self) -> F {
        self.im
    }

    /// Negates the imaginary part, a zero's sign too.
    #[inline]
    pub fn conj(self) -> Complex<F> {
        Complex::<F>::new(self.re, negate::<F>(self.im))
    }

    /// Rounds each part down.
    #[inline]
    pub fn floor(self) -> Complex<F> {
        Complex::<F>::new(round_down::<F>(self.re), round_down::<F>(self.im)).signed_as(self)
    }

    /// Rounds each part up.
    #[inline]
    pub fn ceil(self) -> Complex<F> {
        self.negated().floor().negated()
    }

    /// Rounds each part toward zero.
    #[inline]
    pub fn trunc(self) -> Complex<F> {
        self.unsigned().floor().signed_as(self)
    }

    /// Rounds each part to the nearest integer, halves to even.
    #[inline]
    pub fn round(self) -> Complex<F> {
        Complex::<F>::new(round_even::<F>(self.re), round_even::<F>(self.im)).signed_as(self)
    }

    /// Whether either part is NaN.
    #[inline]
    pub fn is_nan(self) -> bool {
        is_nan::<F>(self.re) | is_nan::<F>(self.im)
    }

    /// Whether either part is infinite.
    #[inline]
    pub fn is_inf(self) -> bool {
        is_inf::<F>(self.re) | is_inf::<F>(self.im)
    }

    /// Whether both parts are finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        is_finite::<F>(self.re) & is_finite::<F>(self.im)
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        is_zero::<F>(self.re) & is_zero::<F>(self.im)
    }

    #[inline]
    pub(crate) fn equals(self, other: Complex<F>) -> bool {
        (self.re == other.re) & (self.im == other.im) & !self.is_nan() & !other.is_nan()
    }

    #[inline]
    pub(crate) fn choose(condition: bool, then: Complex<F>, otherwise: Complex<F>) -> Complex<F> {
        Complex::<F>::new(
            select(condition, then.re, otherwise.re),
            select(condition, then.im, otherwise.im),
        )
    }

    /// Every op starts with this, which cuts it off from whatever computed its operands.
    #[inline]
    pub(crate) fn pinned(self) -> Complex<F> {
        Complex::<F>::new(pin::<F>(self.re), pin::<F>(self.im))
    }

    /// `i conj(self)`, which turns a hyperbolic function that is odd into the circular one.
    #[inline]
    pub(crate) fn swapped(self) -> Complex<F> {
        Complex::<F>::new(self.im, self.re)
    }

    #[inline]
    fn nan() -> Complex<F> {
        Complex::<F>::new(nan::<F>(), nan::<F>())
    }

    #[inline]
    pub(crate) fn unsigned(self) -> Complex<F> {
        Complex::<F>::new(magnitude::<F>(self.re), magnitude::<F>(self.im))
    }

    #[inline]
    fn signed_as(self, other: Complex<F>) -> Complex<F> {
        Complex::<F>::new(copy_sign::<F>(self.re, other.re), copy_sign::<F>(self.im, other.im))
    }

    /// The direction of an infinity, as in C99 Annex G: infinite parts become 1, the others 0.
    #[inline]
    fn boxed(self) -> Complex<F> {
        let re = select(is_inf::<F>(self.re), F::new(1.0), zero::<F>());
        let im = select(is_inf::<F>(self.im), F::new(1.0), zero::<F>());
        Complex::<F>::new(re, im).signed_as(self)
    }
}

// SAFETY: it is `repr(C)` with two floats, so it has no padding and any bits are a value.
unsafe impl<F: Real> bytemuck::Zeroable for Complex<F> {}
// SAFETY: as above.
unsafe impl<F: Real> bytemuck::Pod for Complex<F> {}

impl<F: Real> IntoExpand for Complex<F> {
    type Expand = ComplexExpand<F>;

    fn into_expand(self, scope: &Scope) -> Self::Expand {
        ComplexExpand { re: self.re.into_expand(scope), im: self.im.into_expand(scope) }
    }
}

/// Gives kernels `Complex::default()`, and host values as constants.
impl<F: Real> IntoRuntime for Complex<F> {
    fn __expand_runtime_method(self, scope: &Scope) -> ComplexExpand<F> {
        self.into_expand(scope)
    }
}

impl<F: Real> From<num_complex::Complex<F>> for Complex<F> {
    fn from(value: num_complex::Complex<F>) -> Self {
        Self::new(value.re, value.im)
    }
}

impl<F: Real> From<Complex<F>> for num_complex::Complex<F> {
    fn from(value: Complex<F>) -> Self {
        Self::new(value.re, value.im)
    }
}

impl<F: Real> Complex<F> {
    pub(crate) fn rounded(value: num_complex::Complex64) -> Self {
        Self::new(F::host_from(value.re), F::host_from(value.im))
    }
}
