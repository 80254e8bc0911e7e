//! Every elementwise op, under the name that it has in tests/reference/generate.py.
//!
//! A row here gets the tests of layouts.rs.

use std::sync::Arc;

use burn::tensor::{Bool, Tensor};
use burn_argand::{ComplexTensor, NumericTensorExt, Order};
use num_complex::Complex64;

use crate::reference;

/// The bound on an error, in epsilons of the result's modulus.
pub const VALUE_ERROR: f64 = 4.0;

type Z = ComplexTensor<3>;
type X = Tensor<3>;

pub fn ops() -> Vec<Op> {
    let mut ops = vec![
        unary("neg", |a: Z| -a),
        unary("conj", Z::conj),
        unary("real", Z::real),
        unary("imag", Z::imag),
        unary("abs", Z::abs),
        unary("angle", Z::angle),
        unary("sign", Z::sign),
        unary("exp", Z::exp),
        unary("floor", Z::floor),
        unary("ceil", Z::ceil),
        unary("trunc", Z::trunc),
        unary("round", Z::round),
        unary("is_nan", Z::is_nan),
        unary("is_inf", Z::is_inf),
        unary("is_finite", Z::is_finite),
        unary("from_real", Z::from_real),
        unary("from_imag", Z::from_imag),
        unary("real_angle", X::angle),
        binary("from_parts", Z::from_parts),
        binary("from_polar", Z::from_polar),
        binary("mask_where", |a: Z, b: Z| {
            a.clone().mask_where(a.greater(b.clone(), Order::Magnitude), b)
        }),
        unary("mask_fill", |a: Z| a.clone().mask_fill(a.greater(2, Order::Magnitude), scalar())),
        binary("is_close", |a: Z, b: Z| a.is_close(b, Some(0.75), Some(1.0))),
        binary("equal", |a: Z, b: Z| a.equal(b)),
        binary("not_equal", |a: Z, b: Z| a.not_equal(b)),
        binary("chain", |a: Z, b: Z| (a * b.clone().conj() / 8 + b).exp().abs()),
        unary("scalars", |a: Z| {
            (2 - a.clone() * scalar()) / 4 + 0.5 / (scalar() + a.clone()) - a % 2
        }),
    ];
    macro_rules! arithmetic {
        ($($name:literal $operator:tt),*) => {$(
            ops.extend([
                binary($name, |a: Z, b: Z| a $operator b),
                binary(concat!($name, "_real"), |a: Z, b: X| a $operator b),
                binary(concat!("real_", $name), |a: X, b: Z| a $operator b),
            ]);
        )*};
    }
    arithmetic!("add" +, "sub" -, "mul" *, "div" /, "rem" %);
    for (suffix, order) in
        [("magnitude", Order::Magnitude), ("lexicographic", Order::Lexicographic)]
    {
        let name = |op| format!("{op}_{suffix}");
        ops.extend([
            binary(&name("greater"), move |a: Z, b: Z| a.greater(b, order)),
            binary(&name("greater_equal"), move |a: Z, b: Z| a.greater_equal(b, order)),
            binary(&name("lower"), move |a: Z, b: Z| a.lower(b, order)),
            binary(&name("lower_equal"), move |a: Z, b: Z| a.lower_equal(b, order)),
            binary(&name("max"), move |a: Z, b: Z| a.max_pair(b, order)),
            binary(&name("min"), move |a: Z, b: Z| a.min_pair(b, order)),
        ]);
    }
    ops
}

/// The ops that take long to compile, and whose operands are read just as those of [`ops`] are.
pub fn functions() -> Vec<Op> {
    vec![
        unary("recip", Z::recip),
        unary("square", Z::square),
        unary("abs_square", Z::abs_square),
        unary("sqrt", Z::sqrt),
        unary("rsqrt", Z::rsqrt),
        unary("exp2", Z::exp2),
        unary("expm1", Z::expm1),
        unary("sigmoid", Z::sigmoid),
        unary("log", Z::log),
        unary("log2", Z::log2),
        unary("log10", Z::log10),
        unary("log1p", Z::log1p),
        unary("sin", Z::sin),
        unary("cos", Z::cos),
        unary("tan", Z::tan),
        unary("sinh", Z::sinh),
        unary("cosh", Z::cosh),
        unary("tanh", Z::tanh),
        unary("asin", Z::asin),
        unary("acos", Z::acos),
        unary("atan", Z::atan),
        unary("asinh", Z::asinh),
        unary("acosh", Z::acosh),
        unary("atanh", Z::atanh),
        unary("from_phase", Z::from_phase),
        binary("powc", |a: Z, b: Z| a.powc(b)),
        binary("powf", |a: Z, b: X| (-a).powf(b)),
        unary("powc_scalar", |a: Z| a.powc_scalar(scalar())),
        unary("powf_scalar", |a: Z| a.powf_scalar(-1.25)),
        unary("powi_scalar", |a: Z| a.powi_scalar(5)),
        unary("exp_base", |a: Z| a.exp_base(scalar())),
    ]
}

fn scalar() -> Complex64 {
    reference::inputs("scalar")[0]
}

/// An op on the storage of its operands.
#[derive(Clone)]
pub struct Op {
    pub name: String,
    /// How many numbers each operand stores for an element.
    pub parts: Vec<usize>,
    pub apply: Arc<Apply>,
}

type Apply = dyn Fn(&[X]) -> Output + Send + Sync;

pub enum Output {
    Complex(Z),
    Real(X),
    Bool(Tensor<3, Bool>),
}

trait Kind {
    fn output(self) -> Output;
}

impl Kind for Z {
    fn output(self) -> Output {
        Output::Complex(self)
    }
}

impl Kind for X {
    fn output(self) -> Output {
        Output::Real(self)
    }
}

impl Kind for Tensor<3, Bool> {
    fn output(self) -> Output {
        Output::Bool(self)
    }
}

trait Input {
    const PARTS: usize;

    fn from_storage(storage: &X) -> Self;
}

impl Input for Z {
    const PARTS: usize = 2;

    fn from_storage(storage: &X) -> Self {
        Self::from_interleaved(storage.clone())
    }
}

impl Input for X {
    const PARTS: usize = 1;

    fn from_storage(storage: &X) -> Self {
        storage.clone()
    }
}

fn unary<A: Input, O: Kind>(name: &str, op: impl Fn(A) -> O + Send + Sync + 'static) -> Op {
    let apply = move |stored: &[X]| op(A::from_storage(&stored[0])).output();
    Op { name: name.into(), parts: vec![A::PARTS], apply: Arc::new(apply) }
}

fn binary<A: Input, B: Input, O: Kind>(
    name: &str,
    op: impl Fn(A, B) -> O + Send + Sync + 'static,
) -> Op {
    let apply =
        move |stored: &[X]| op(A::from_storage(&stored[0]), B::from_storage(&stored[1])).output();
    Op { name: name.into(), parts: vec![A::PARTS, B::PARTS], apply: Arc::new(apply) }
}
