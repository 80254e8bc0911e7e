//! Gradients over the whole plane: finite and accurate wherever the true one is representable.

use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::map::accuracy::{assert_within, shared_sweep};
use crate::measure::functions::{Function, Measure, power_condition};
use crate::measure::inputs::Sampler;
use crate::measure::oracle::{Big, real};
use crate::site::{Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

type Z = ComplexTensor<1>;

/// In ULP of the larger part. A gradient is a product of up to four rounded factors.
const ALLOWED: f64 = 16.0;

pub fn add(tests: &mut Tests) {
    add!(tests, powers_at_zero, masked_singularities_do_not_spread);
    if tests.site.is_half() {
        return;
    }
    add!(tests, a_small_gradient_tames_a_steep_slope, a_zero_dividend_has_no_slope);
    for function in DERIVATIVES {
        tests.add(&format!("map::slopes::{}", function.name), move |site| {
            assert_within(site, &shared_sweep(function, site.dtype).representable(), ALLOWED);
        });
    }
}

/// The gradient of the real part of `op(z)` is the conjugate of the derivative.
fn derivative(z: Z, op: impl FnOnce(Z) -> Z) -> Z {
    let leaf = z.autodiff().require_grad();
    let ones = Z::ones(leaf.dims(), (&leaf.device(), leaf.dtype())).into_interleaved();
    let grads = (op(leaf.clone()).into_interleaved() * ones).backward();
    leaf.grad(&grads).expect("the leaf has a gradient").conj()
}

fn number(x: f64) -> Big {
    real(x).into()
}

fn square(z: Big) -> Big {
    z.clone() * z
}

/// `1 / sqrt(1 - z^2)`, on the side of the cuts that `z` is on.
fn of_asin(z: Big) -> Big {
    ((-z.clone()).plus(1.0).sqrt() * z.plus(1.0).sqrt()).recip()
}

fn of_atanh(z: Big) -> Big {
    ((-z.clone()).plus(1.0) * z.plus(1.0)).recip()
}

macro_rules! of {
    ($name:ident, |$z:ident| $exact:expr) => {
        of!(stringify!($name), Z::$name, |$z| $exact, |_, _| 1.0)
    };
    ($name:expr, $op:expr, |$z:ident| $exact:expr, $condition:expr) => {
        Function {
            name: concat!("derivative of ", $name),
            ours: |z, _| derivative(z, $op),
            exact: |$z, _| $exact,
            sample: Sampler::single,
            measure: Measure::LargerPart($condition),
        }
    };
}

const DERIVATIVES: &[Function] = &[
    of!(recip, |z| -square(z).recip()),
    of!(square, |z| z * number(2.0)),
    of!(sqrt, |z| z.sqrt().recip() * number(0.5)),
    of!(rsqrt, |z| (z.clone().sqrt() * z).recip() * number(-0.5)),
    of!(exp, |z| z.exp()),
    of!(exp2, |z| z.exp2() * number(2.0).log()),
    of!(expm1, |z| z.exp()),
    of!(sigmoid, |z| square((z * number(0.5)).cosh() * number(2.0)).recip()),
    of!(log, |z| z.recip()),
    of!(log2, |z| (z * number(2.0).log()).recip()),
    of!(log10, |z| (z * number(10.0).log()).recip()),
    of!(log1p, |z| z.plus(1.0).recip()),
    of!(sin, |z| z.times_i().cosh()),
    of!(cos, |z| -z.rotated(Big::sinh)),
    of!(tan, |z| square(z.times_i().cosh()).recip()),
    of!(sinh, |z| z.cosh()),
    of!(cosh, |z| z.sinh()),
    of!(tanh, |z| square(z.cosh()).recip()),
    of!(asin, |z| of_asin(z)),
    of!(acos, |z| -of_asin(z)),
    of!(atan, |z| of_atanh(z.times_i())),
    of!(asinh, |z| of_asin(z.times_i())),
    of!(acosh, |z| (z.clone().plus(-1.0).sqrt() * z.plus(1.0).sqrt()).recip()),
    of!(atanh, |z| of_atanh(z)),
    of!("powi", |z| z.powi_scalar(-5), |z| z.pow(number(-6.0)) * number(-5.0), |_, _| 1.0),
    Function {
        name: "derivative of a power by its base",
        ours: |z, w| derivative(z, |z| z.powc(w)),
        exact: |z, w| z.pow(w.clone().plus(-1.0)) * w,
        sample: Sampler::power,
        measure: Measure::LargerPart(|z, w| power_condition(z, w - 1.0)),
    },
    Function {
        name: "derivative of a power by its exponent",
        ours: |z, w| derivative(w, |w| z.powc(w)),
        exact: |z, w| z.clone().pow(w) * z.log(),
        sample: Sampler::power,
        measure: Measure::LargerPart(power_condition),
    },
];

/// As in PyTorch.
fn powers_at_zero(site: &Site) {
    let leaf =
        |values: [f64; 4]| site.vector(&values.map(Complex64::from)).autodiff().require_grad();
    let (base, exponent) = (leaf([0.0; 4]), leaf([0.0, 1.0, 2.0, 2.5]));
    let weights = site.vector(&[c(1.0, 0.0); 4]);
    let [of_base, of_exponent] =
        gradients(base.clone().powc(exponent.clone()), weights, [&base, &exponent]);
    assert_equal(&of_base, &[0.0, 1.0, 0.0, 0.0].map(Complex64::from));
    assert_equal(&of_exponent, &[Complex64::ZERO; 4]);
}

fn masked_singularities_do_not_spread(site: &Site) {
    let z = site.vector(&[c(0.0, 0.0), c(4.0, 0.0)]).autodiff().require_grad();
    let sum = z.clone().sqrt() + z.clone().log() + 16 / z.clone();
    let masked = sum.mask_fill(z.clone().equal(0), 0);
    let [found] = gradients(masked, site.vector(&[c(1.0, 0.0); 2]), [&z]);
    assert_equal(&found, &[c(0.0, 0.0), c(0.25 + 0.25 - 1.0, 0.0)]);
}

/// The derivative overflows, but its product with the output's gradient does not.
fn a_small_gradient_tames_a_steep_slope(site: &Site) {
    let tiny = site.smallest_normal() * 2f64.powi(20);
    let z = site.vector(&[c(tiny, 0.0); 2]).autodiff().require_grad();
    let [found] = gradients(z.clone().recip(), site.vector(&[c(0.0, tiny); 2]), [&z]);
    assert_equal(&found, &[c(0.0, -1.0 / tiny); 2]);
    assert_identical(
        &z.grad(&z.clone().abs_square().backward()).unwrap().values(),
        &[c(2.0 * tiny, 0.0); 2],
    );
}

/// The output's gradient over the divisor would overflow.
fn a_zero_dividend_has_no_slope(site: &Site) {
    let divisor = site.vector(&[c(site.smallest_normal(), 0.0); 2]).autodiff().require_grad();
    let quotient = site.vector(&[Complex64::ZERO; 2]) / divisor.clone();
    let [found] = gradients(quotient, site.vector(&[c(1024.0, 0.0); 2]), [&divisor]);
    assert_equal(&found, &[Complex64::ZERO; 2]);
}
