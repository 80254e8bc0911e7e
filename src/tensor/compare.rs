//! Tests and comparisons, element by element.

use argand_backends::Error;
use argand_ops::Order;
use argand_ops::expr::Op;
use burn_core::tensor::{Bool, DEFAULT_ATOL, DEFAULT_RTOL, DType, Tensor};
use num_complex::Complex64;

use super::ComplexTensor;
use crate::check::{self, or_panic};
use crate::pending::{Pending, Term};
use crate::readback::{read, wait};
use crate::{Operand, Scalar};

impl<const D: usize> ComplexTensor<D> {
    /// Where both parts are equal.
    #[track_caller]
    pub fn equal(self, other: impl Operand<D>) -> Tensor<D, Bool> {
        self.same(other).pending.into_bool()
    }

    /// One where both parts are equal, and zero elsewhere.
    #[track_caller]
    pub(crate) fn same(self, other: impl Operand<D>) -> Self {
        Self::binary("equal", Op::Equal, self, other)
    }

    /// Where either part differs, or is NaN.
    #[track_caller]
    pub fn not_equal(self, other: impl Operand<D>) -> Tensor<D, Bool> {
        Self::binary("not_equal", Op::Equal, self, other).pending.then(Op::Not).into_bool()
    }

    /// Where `|self - other| <= atol + rtol * |other|`, or the two are equal, as like infinities
    /// are. NaN is close to nothing. The defaults are Burn's: 1e-5 for `rtol` and 1e-8 for `atol`.
    #[doc(alias = "isclose")]
    #[track_caller]
    pub fn is_close(
        self,
        other: impl Operand<D>,
        rtol: Option<f64>,
        atol: Option<f64>,
    ) -> Tensor<D, Bool> {
        self.closeness("is_close", other, rtol, atol).into_bool()
    }

    /// Whether [`Self::is_close`] holds everywhere. It waits for the device.
    #[doc(alias = "allclose")]
    #[track_caller]
    pub fn all_close(self, other: impl Operand<D>, rtol: Option<f64>, atol: Option<f64>) -> bool {
        let table = self.pending.placement().table;
        or_panic(wait("all_close", table, self.all_close_async(other, rtol, atol)))
    }

    /// The async form of [`Self::all_close`].
    #[track_caller]
    pub fn all_close_async(
        self,
        other: impl Operand<D>,
        rtol: Option<f64>,
        atol: Option<f64>,
    ) -> impl Future<Output = Result<bool, Error>> + Send {
        let op = "all_close";
        let far = self.closeness(op, other, rtol, atol).then(Op::Not);
        let table = far.placement().table;
        async move {
            if far.shape().contains(&0) {
                return Ok(true);
            }
            check::outside_capture(op, table, "use `is_close`")?;
            let none_far = Self::new(far).sum().pending.then(Op::Not).into_int::<1>(DType::I32);
            Ok(read(op, table, none_far).await?.iter::<i32>().eq([1]))
        }
    }

    /// Where either part is NaN.
    pub fn is_nan(self) -> Tensor<D, Bool> {
        self.pending.then(Op::IsNan).into_bool()
    }

    /// Where either part is infinite.
    pub fn is_inf(self) -> Tensor<D, Bool> {
        self.pending.then(Op::IsInf).into_bool()
    }

    /// Where both parts are finite.
    pub fn is_finite(self) -> Tensor<D, Bool> {
        self.pending.then(Op::IsFinite).into_bool()
    }

    /// Where `self` comes after `other`. False at NaN, as all four comparisons are.
    #[track_caller]
    pub fn greater(self, other: impl Operand<D>, order: Order) -> Tensor<D, Bool> {
        Self::binary("greater", Op::greater(order), self, other).pending.into_bool()
    }

    /// Where `self` comes after `other`, or is tied with it.
    #[track_caller]
    pub fn greater_equal(self, other: impl Operand<D>, order: Order) -> Tensor<D, Bool> {
        Self::binary("greater_equal", Op::greater_equal(order), self, other).pending.into_bool()
    }

    /// Where `self` comes before `other`.
    #[doc(alias = "less")]
    #[track_caller]
    pub fn lower(self, other: impl Operand<D>, order: Order) -> Tensor<D, Bool> {
        Self::binary("lower", Op::greater(order), other, self).pending.into_bool()
    }

    /// Where `self` comes before `other`, or is tied with it.
    #[doc(alias = "less_equal")]
    #[track_caller]
    pub fn lower_equal(self, other: impl Operand<D>, order: Order) -> Tensor<D, Bool> {
        Self::binary("lower_equal", Op::greater_equal(order), other, self).pending.into_bool()
    }

    /// The later of each pair. A tie gives `other`, and NaN wins: that of `self`, if both are.
    /// The gradient goes to the operand that was chosen.
    #[doc(alias = "maximum")]
    #[track_caller]
    pub fn max_pair(self, other: impl Operand<D>, order: Order) -> Self {
        self.extreme("max_pair", other, |own, other| (Op::greater(order), vec![own, other]))
    }

    /// The earlier of each pair, with ties, NaN and gradients as in [`Self::max_pair`].
    #[doc(alias = "minimum")]
    #[track_caller]
    pub fn min_pair(self, other: impl Operand<D>, order: Order) -> Self {
        self.extreme("min_pair", other, |own, other| (Op::greater(order), vec![other, own]))
    }

    #[track_caller]
    fn closeness(
        self,
        name: &'static str,
        other: impl Operand<D>,
        rtol: Option<f64>,
        atol: Option<f64>,
    ) -> Pending {
        let (rtol, atol) = (rtol.unwrap_or(DEFAULT_RTOL), atol.unwrap_or(DEFAULT_ATOL));
        assert!(
            rtol >= 0.0 && atol >= 0.0,
            "{name}: the tolerances must be zero or more, but rtol is {rtol} and atol is {atol}"
        );
        let tolerances = Term::Scalar(Complex64::new(rtol, atol));
        Pending::apply(name, Op::IsClose, [self.pending.into(), other.into_term(name), tolerances])
    }

    /// Keeps `self` where it is NaN or `wins`.
    #[track_caller]
    fn extreme(
        self,
        name: &'static str,
        other: impl Operand<D>,
        wins: impl FnOnce(Term, Term) -> (Op, Vec<Term>),
    ) -> Self {
        let (own, other) = (Term::from(self.pending.clone()), other.into_term(name));
        let (test, terms) = wins(own.clone(), other.clone());
        let wins = Pending::apply(name, test, terms);
        let ordered = Pending::apply(name, Op::Select, [wins.into(), own.clone(), other]);
        let is_nan = self.pending.then(Op::IsNan);
        Self::new(Pending::apply(name, Op::Select, [is_nan.into(), own, ordered.into()]))
    }
}

macro_rules! with_scalar {
    ($($name:ident: $method:ident($($order:ident)?),)*) => {
        impl<const D: usize> ComplexTensor<D> {$(
            #[doc = concat!("[`Self::", stringify!($method), "`] with a scalar, under Burn's name.")]
            pub fn $name(self, other: impl Scalar $(, $order: Order)?) -> Tensor<D, Bool> {
                self.$method(other $(, $order)?)
            }
        )*}
    };
}

with_scalar! {
    equal_scalar: equal(),
    equal_elem: equal(),
    not_equal_scalar: not_equal(),
    not_equal_elem: not_equal(),
    greater_scalar: greater(order),
    greater_elem: greater(order),
    greater_equal_scalar: greater_equal(order),
    greater_equal_elem: greater_equal(order),
    lower_scalar: lower(order),
    lower_elem: lower(order),
    lower_equal_scalar: lower_equal(order),
    lower_equal_elem: lower_equal(order),
}
