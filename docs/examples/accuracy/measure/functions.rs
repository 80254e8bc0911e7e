//! The functions that are measured, under the names that they have in pytorch.py.

use burn::tensor::Tensor;
use burn_argand::ComplexTensor;
use num_complex::Complex64;

use super::inputs::Sampler;
use super::oracle::{Big, real};

type Z = ComplexTensor<1>;

/// What an error is counted in.
#[derive(Clone, Copy)]
pub enum Measure {
    /// ULP of the part that has it, however small that is beside the other.
    EachPart,
    /// ULP of the larger part, times a function of the operands: their condition number.
    LargerPart(fn(Complex64, Complex64) -> f64),
}

pub struct Function {
    pub name: &'static str,
    pub ours: fn(Z, Z) -> Z,
    pub exact: fn(Big, Big) -> Big,
    pub sample: fn(&mut Sampler) -> [Complex64; 2],
    pub measure: Measure,
}

const WHOLE: Measure = Measure::LargerPart(|_, _| 1.0);
const POWER: Measure = Measure::LargerPart(power_condition);

/// With respect to the base or the exponent, whichever is larger.
pub fn power_condition(base: Complex64, exponent: Complex64) -> f64 {
    let log = Complex64::new((base / 2.0).norm().max(5e-324).ln() + 2f64.ln(), base.arg());
    exponent.norm() * log.norm().max(1.0)
}

/// Counted only within 1 of a pole.
fn sigmoid_condition(z: Complex64, _: Complex64) -> f64 {
    let w = (-z).exp();
    let distance = z.re.hypot((-w).arg());
    if distance < 1.0 { z.norm() * w.norm() / (1.0 + w).norm() } else { 1.0 }
}

const fn unary(name: &'static str, ours: fn(Z, Z) -> Z, exact: fn(Big, Big) -> Big) -> Function {
    Function { name, ours, exact, sample: Sampler::single, measure: Measure::EachPart }
}

/// A function of one operand that has the same name everywhere.
macro_rules! named {
    ($name:ident) => {
        named!($name, |z| z.$name())
    };
    ($name:ident, |$z:ident| $exact:expr) => {
        unary(stringify!($name), |z, _| z.$name().into(), |$z, _| $exact.into())
    };
}

macro_rules! integer_power {
    ($name:literal, $n:literal) => {
        Function {
            measure: Measure::LargerPart(|_, _| f64::from($n).abs()),
            ..unary($name, |z, _| z.powi_scalar($n), |z, _| z.pow(real(f64::from($n)).into()))
        }
    };
}

const BASE: f64 = 2.5;

pub const FUNCTIONS: &[Function] = &[
    Function { sample: Sampler::pair, measure: WHOLE, ..unary("mul", |a, b| a * b, |a, b| a * b) },
    Function { sample: Sampler::pair, ..unary("div", |a, b| a / b, Big::over) },
    named!(recip),
    named!(square, |z| (z.clone() * z)),
    named!(abs),
    named!(abs_square, |z| z.norm()),
    named!(angle),
    named!(sign),
    named!(sqrt),
    named!(rsqrt, |z| z.sqrt().recip()),
    named!(exp),
    named!(exp2),
    Function { measure: WHOLE, ..named!(expm1) },
    Function { measure: Measure::LargerPart(sigmoid_condition), ..named!(sigmoid) },
    unary("from_phase", |z, _| Z::from_phase(z.imag()), |z, _| Big::polar(&real(1.0), &z.im)),
    unary("from_polar", |z, _| from_polar(z.into_parts()), |z, _| Big::polar(&z.re, &z.im)),
    named!(log),
    named!(log2),
    named!(log10),
    named!(log1p),
    Function { sample: Sampler::power, measure: POWER, ..unary("powc", Z::powc, Big::pow) },
    Function {
        sample: Sampler::real_power,
        measure: POWER,
        ..unary("powf", |z, x| z.powf(x.real()), Big::pow)
    },
    integer_power!("powi_3", 3),
    integer_power!("powi_-31", -31),
    Function {
        measure: Measure::LargerPart(|z, _| z.norm() * BASE.ln()),
        ..unary("exp_base", |z, _| z.exp_base(BASE), |z, _| Big::from(real(BASE)).pow(z))
    },
    named!(sin, |z| z.rotated(Big::sinh)),
    named!(cos, |z| z.times_i().cosh()),
    named!(tan, |z| z.rotated(Big::tanh)),
    named!(sinh),
    named!(cosh),
    named!(tanh),
    named!(asin),
    named!(acos),
    named!(atan, |z| z.rotated(Big::atanh)),
    named!(asinh, |z| z.rotated(Big::asin)),
    named!(acosh),
    named!(atanh),
];

fn from_polar((modulus, angle): (Tensor<1>, Tensor<1>)) -> Z {
    Z::from_polar(modulus, angle)
}
