//! The elementary functions of one tensor.

use argand_ops::expr::Op;

use super::ComplexTensor;

macro_rules! functions {
    ($($(#[$attribute:meta])* $name:ident: $op:ident;)*) => {
        /// Special values follow C99 Annex G. On a branch cut, the sign of the zero part chooses the
        /// side: `sqrt(-1 - 0i)` is `-i`.
        impl<const D: usize> ComplexTensor<D> {$(
            $(#[$attribute])*
            pub fn $name(self) -> Self {
                self.then(Op::$op)
            }
        )*}
    };
}

functions! {
    /// `z * z`, accurate in each part.
    square: Square;
    /// The square root, whose real part is not negative. It is cut along the negative real axis.
    sqrt: Sqrt;
    /// `1 / sqrt(z)`, with the cut of [`Self::sqrt`].
    rsqrt: Rsqrt;
    /// `e` to the power `z`.
    exp: Exp;
    /// 2 to the power `z`.
    exp2: Exp2;
    /// `exp(z) - 1`, accurate also where `exp(z)` is near 1.
    #[doc(alias = "exp_m1")]
    expm1: Expm1;
    /// `1 / (1 + exp(-z))`. It has poles at the odd multiples of `pi i`.
    #[doc(alias = "expit")]
    sigmoid: Sigmoid;
    /// `ln |z| + angle(z) i`, cut along the negative real axis.
    #[doc(alias = "ln")]
    log: Log;
    /// `log(z) / ln 2`.
    log2: Log2;
    /// `log(z) / ln 10`.
    log10: Log10;
    /// `log(1 + z)`, accurate near zero. It is cut along the real axis left of -1.
    #[doc(alias = "ln_1p")]
    log1p: Log1p;
    /// The sine.
    sin: Sin;
    /// The cosine.
    cos: Cos;
    /// The tangent.
    tan: Tan;
    /// The hyperbolic sine.
    sinh: Sinh;
    /// The hyperbolic cosine.
    cosh: Cosh;
    /// The hyperbolic tangent.
    tanh: Tanh;
    /// The inverse sine, cut along the real axis outside -1 to 1.
    #[doc(alias = "arcsin")]
    asin: Asin;
    /// The inverse cosine, cut along the real axis outside -1 to 1.
    #[doc(alias = "arccos")]
    acos: Acos;
    /// The inverse tangent, cut along the imaginary axis outside `-i` to `i`.
    #[doc(alias = "arctan")]
    atan: Atan;
    /// The inverse hyperbolic sine, cut along the imaginary axis outside `-i` to `i`.
    #[doc(alias = "arcsinh")]
    asinh: Asinh;
    /// The inverse hyperbolic cosine, cut along the real axis left of 1.
    #[doc(alias = "arccosh")]
    acosh: Acosh;
    /// The inverse hyperbolic tangent, cut along the real axis outside -1 to 1.
    #[doc(alias = "arctanh")]
    atanh: Atanh;
}
