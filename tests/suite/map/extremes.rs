//! Inputs from the whole range of exponents, against mpmath and the `half` crate.

use burn::tensor::DType;
use burn_argand::ComplexTensor;
use half::{bf16, f16};
use num_complex::Complex64;

use crate::site::{Site, Values, assert_each, assert_identical, c};
use crate::{Tests, add, reference};

type Z = ComplexTensor<1>;

/// What an error is measured against.
#[derive(Clone, Copy)]
enum Bound {
    /// In epsilons of that part, however small it is beside the other.
    EachPart(f64),
    /// In epsilons of the larger part.
    Whole(f64),
}

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        return add!(tests, every_half_value_is_kept_and_rounded);
    }
    type Op = fn(Z, Z) -> Vec<Complex64>;
    let ops: [(&str, Op, Bound); 7] = [
        ("abs", |a, _| a.abs().values(), Bound::EachPart(2.0)),
        ("angle", |a, _| a.angle().values(), Bound::EachPart(3.0)),
        ("sign", |a, _| a.sign().values(), Bound::EachPart(3.0)),
        ("exp", |a, _| a.exp().values(), Bound::EachPart(3.0)),
        ("mul", |a, b| (a * b).values(), Bound::Whole(2.0)),
        ("div", |a, b| (a / b).values(), Bound::EachPart(4.0)),
        ("rem", |a, b| (a % b).values(), Bound::EachPart(0.0)),
    ];
    for (name, op, bound) in ops {
        tests.add(&format!("map::extremes::{name}"), move |site| check(site, name, op, bound));
    }
}

fn check(site: &Site, name: &str, op: fn(Z, Z) -> Vec<Complex64>, bound: Bound) {
    let mut cases = reference::extremes(name, site.dtype.name());
    let smallest = site.smallest_normal();
    let flushes = site.flushes_subnormals();
    if flushes {
        let is_kept = |x: f64| x == 0.0 || x.abs() >= smallest;
        cases.retain(|case| case[..case.len() - 1].iter().all(|z| is_kept(z.re) && is_kept(z.im)));
    }
    assert!(cases.len() >= 16);
    let column = |from_end: usize| -> Vec<_> {
        cases.iter().map(|case| case[case.len() - from_end]).collect()
    };
    let (left, right, expected) = (column(cases[0].len()), column(2), column(1));
    let found = op(site.vector(&left), site.vector(&right));

    assert_each(&found, &expected, |at, found| {
        let exact = expected[at];
        let (epsilons, sizes) = match bound {
            Bound::EachPart(epsilons) => (epsilons, [exact.re.abs(), exact.im.abs()]),
            Bound::Whole(epsilons) => (epsilons, [exact.re.abs().max(exact.im.abs()); 2]),
        };
        let error = found - site.round(exact);
        [error.re, error.im].into_iter().zip(sizes).all(|(error, size)| {
            let is_flushed = flushes && size < smallest && error.abs() < smallest;
            is_flushed || error.abs() <= epsilons * site.epsilon() * size.max(smallest)
        })
    });
}

fn every_half_value_is_kept_and_rounded(site: &Site) {
    let decode = |bits| match site.dtype {
        DType::F16 => f64::from(f16::from_bits(bits)),
        _ => f64::from(bf16::from_bits(bits)),
    };
    let flushes = site.flushes_subnormals();
    let is_kept = |&x: &f64| !(flushes && (x as f32).is_subnormal());
    let values: Vec<_> = (0..=u16::MAX).map(decode).filter(is_kept).map(|x| c(x, -x)).collect();
    let z = site.vector(&values);

    let all: Vec<_> = (0..values.len() as i64).collect();
    assert_identical(&z.clone().gather(0, site.ints(&all, [all.len()])).values(), &values);
    // Half of these products are ties.
    let expected: Vec<_> = values.iter().map(|z| site.round(z * 1.5)).collect();
    assert_identical(&(z * 1.5).values(), &expected);
}
