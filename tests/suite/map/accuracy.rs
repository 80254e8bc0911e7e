//! Seeded sweeps of the whole plane: values and gradients against the oracle of the accuracy
//! example, symmetries, and independence of a value from its surroundings.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use burn::tensor::DType;
use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::Tests;
use crate::devices::Runtime;
use crate::measure::format::{Format, power_of_two};
use crate::measure::functions::{FUNCTIONS, Function};
use crate::measure::inputs::Sampler;
use crate::measure::sweep::{Sweep, worst};
use crate::site::{INF, NAN, Site, Values, assert_each, assert_identical, c};

const COUNT: usize = 600;

pub fn add(tests: &mut Tests) {
    type Test = fn(&Site, &'static Function);
    let mut all: Vec<(&str, Test, bool)> =
        vec![("bound", bound, false), ("symmetry", symmetry, false)];
    if !tests.site.is_half() {
        let repeats = tests.site.dtype == DType::F64;
        all.extend([("position", position as Test, repeats), ("fused", fused, repeats)]);
    }
    if tests.site.runtime == Runtime::Cpu && !tests.site.is_half() {
        all.push(("vectorised", vectorised, tests.site.dtype == DType::F64));
    }
    for function in FUNCTIONS {
        for &(name, test, repeats) in &all {
            let name = format!("map::accuracy::{}::{name}", function.name);
            tests.add_thorough(repeats, &name, move |site| test(site, function));
        }
    }
}

/// The most ULP by which the function of this name may be off.
pub fn allowed(site: &Site, name: &str) -> f64 {
    match name {
        _ if site.is_half() => 1.0,
        _ if site.runtime == Runtime::Wgpu => 8.0,
        "tan" | "tanh" => 6.0,
        _ => 4.0,
    }
}

/// The devices share each sweep, since the oracle is slow.
pub fn shared_sweep(function: &'static Function, dtype: DType) -> Arc<Sweep> {
    type Slot = Arc<OnceLock<Arc<Sweep>>>;
    static SWEEPS: LazyLock<Mutex<HashMap<(&str, DType), Slot>>> = LazyLock::new(Mutex::default);
    let slot = SWEEPS.lock().unwrap().entry((function.name, dtype)).or_default().clone();
    slot.get_or_init(|| Arc::new(Sweep::new(function, dtype, operands(function, dtype)))).clone()
}

/// Asserts that no error is above `allowed`.
#[track_caller]
pub fn assert_within(site: &Site, sweep: &Sweep, allowed: f64) {
    let found = sweep.run(&site.device);
    let (at, error) = worst(&sweep.errors(&found, site.flushes_subnormals()));
    assert!(error <= allowed, "{}, but found {:e}: {error} ULP off", sweep.describe(at), found[at]);
}

fn operands(function: &Function, dtype: DType) -> Vec<[Complex64; 2]> {
    // The floats nearest to a multiple of pi / 2, and of pi / (2 ln 2), overall and among those that
    // take the short reduction. They come from the continued fractions of those numbers.
    let hardest: &[(i64, i32)] = match dtype {
        DType::F32 => &[(16367173, 72), (16573937, -16), (5741817, 36), (6005631, -12)],
        DType::F64 => &[
            (6381956970095103, 797),
            (3205513981387887, -46),
            (2767660139323673, 561),
            (2252488970097781, -43),
        ],
        _ => &[],
    };
    let mut sampler = Sampler::new(Format::of(dtype), 1);
    let mut all: Vec<_> = (0..COUNT).map(|_| (function.sample)(&mut sampler)).collect();
    for (pair, &(digits, exponent)) in all.chunks_mut(2).zip(hardest) {
        let angle = digits as f64 * power_of_two(exponent);
        (pair[0][0], pair[1][0]) = (c(0.25, angle), c(angle, 0.25));
    }
    if dtype == DType::F32 {
        // The angle of one, and the power -31 of the other, have subnormal terms that count.
        let faint = [[0.34755063f32, -9.476959e-35], [0.25182587, 0.052942786]];
        for (operands, [re, im]) in all.iter_mut().rev().zip(faint) {
            operands[0] = c(re.into(), im.into());
        }
    }
    all
}

/// The operands of the sweep, and then every pairing of special parts.
fn with_special_values(site: &Site, function: &Function) -> [Vec<Complex64>; 2] {
    let parts = [0.0, 1.0, 2.5, INF, NAN];
    let special = parts.iter().flat_map(|&re| parts.map(|im| [c(re, im), c(1.5, 0.5)]));
    let all: Vec<_> = operands(function, site.dtype).into_iter().chain(special).skip(1).collect();
    [0, 1].map(|side| all.iter().map(|pair| pair[side]).collect())
}

fn evaluate(site: &Site, function: &Function, operands: [&[Complex64]; 2]) -> Vec<Complex64> {
    let [a, b] = operands.map(|values| site.vector(values));
    (function.ours)(a.clone(), b.clone()).values()
}

/// The CPU runtime vectorises only long tensors, and then only their blocks that have no rare value.
fn vectorised(site: &Site, function: &'static Function) {
    let [mut a, mut b] = with_special_values(site, function);
    a.extend(site.uniform(1, 512, 3.0));
    b.extend(site.uniform(2, 512, 3.0));
    let short = evaluate(site, function, [&a, &b]);
    assert_identical(&evaluate(site, function, [&a.repeat(32), &b.repeat(32)]), &short.repeat(32));
}

fn bound(site: &Site, function: &'static Function) {
    assert_within(site, &shared_sweep(function, site.dtype), allowed(site, function.name));

    // The bound leaves out the subnormals that a device flushes. They must give no NaN of their own.
    if site.flushes_subnormals() {
        let operands = with_special_values(site, function);
        let flush = |x: f64| if x.abs() < site.smallest_normal() { x * 0.0 } else { x };
        let [a, b] = operands
            .clone()
            .map(|all| all.iter().map(|z| c(flush(z.re), flush(z.im))).collect::<Vec<_>>());
        let expected = evaluate(site, function, [&a, &b]);
        let found = evaluate(site, function, [&operands[0], &operands[1]]);
        assert_each(&found, &expected, |at, z| !z.is_nan() || expected[at].is_nan());
    }
}

fn symmetry(site: &Site, function: &'static Function) {
    let [a, b] = with_special_values(site, function);
    let plain = evaluate(site, function, [&a, &b]);
    let after = |change: fn(Complex64) -> Complex64| {
        let [a, b] = [&a, &b].map(|values| values.iter().copied().map(change).collect::<Vec<_>>());
        evaluate(site, function, [&a, &b])
    };

    // A NaN's sign changes nothing, so an input in which one is negated has no mirror image.
    let negate_nans = |z: Complex64| {
        let [re, im] = [z.re, z.im].map(|x| if x.is_nan() { -x } else { x });
        c(re, im)
    };
    assert_identical(&after(negate_nans), &plain);
    let check = |of_input: fn(Complex64) -> Complex64, of_value: fn(Complex64) -> Complex64| {
        let signs = of_input(c(1.0, 1.0));
        let has_image = |&(_, z): &(_, &Complex64)| {
            !(z.re.is_nan() && signs.re < 0.0 || z.im.is_nan() && signs.im < 0.0)
        };
        let pairs = after(of_input).into_iter().zip(plain.iter().copied().map(of_value));
        let (mut found, mut expected): (Vec<_>, Vec<_>) =
            pairs.zip(&a).filter(has_image).map(|(pair, _)| pair).unzip();
        // A sum that cancels is +0 whatever the signs of its terms, and so is a power's exact zero.
        if ["mul", "div", "powi_3", "powi_-31", "exp_base"].contains(&function.name) {
            found.iter_mut().chain(&mut expected).for_each(|z| *z += Complex64::ZERO);
        }
        assert_identical(&found, &expected);
    };
    match function.name {
        "abs" | "abs_square" => check(|z| z.conj(), |z| z),
        "angle" => check(|z| z.conj(), |z| c(-z.re, z.im)),
        _ => check(|z| z.conj(), |z| z.conj()),
    }
    match function.name {
        "abs" | "abs_square" | "square" | "cos" | "cosh" => check(|z| -z, |z| z),
        "recip" | "sign" | "powi_3" | "powi_-31" | "sin" | "tan" | "sinh" | "tanh" | "asin"
        | "atan" | "asinh" | "atanh" => check(|z| -z, |z| -z),
        _ => {}
    }
}

/// Ordinary values are computed among their like, and then among rare ones, in another lane of a
/// tensor whose length is odd.
fn position(site: &Site, function: &'static Function) {
    let [a, b] = with_special_values(site, function);
    let ordinary = site.uniform(1, 256, 3.0);
    let [a, b] = [a, b].map(|values| [&ordinary[..], &values].concat());
    let plain = evaluate(site, function, [&a, &b]);

    let order: Vec<usize> = (0..a.len() + 1).map(|at| at * 7 % a.len()).collect();
    let shuffled = |values: &[Complex64]| order.iter().map(|&at| values[at]).collect::<Vec<_>>();
    assert_identical(&evaluate(site, function, [&shuffled(&a), &shuffled(&b)]), &shuffled(&plain));
}

fn fused(site: &Site, function: &'static Function) {
    let [a, b] = with_special_values(site, function).map(|values| site.vector(&values));
    let result = |step: fn(ComplexTensor<1>) -> ComplexTensor<1>| {
        let operand = step(step(a.clone() * 1.1) + 0.3);
        let value = step((function.ours)(operand, b.clone()));
        (step(value * 0.7) + b.clone()).values()
    };
    assert_identical(&result(|z| z), &result(ComplexTensor::eval));
}
