//! The cases of tests/reference/extremes.json. The browser's tests run them too.

use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::reference;
use crate::site::{Site, assert_each};

type Z = ComplexTensor<1>;

type Case = (&'static str, fn(Z, Z) -> Z, Bound);

/// What an error is measured against.
#[derive(Clone, Copy)]
pub enum Bound {
    /// In epsilons of that part, however small it is beside the other.
    EachPart(f64),
    /// In epsilons of the larger part.
    Whole(f64),
}

pub const ALL: [Case; 7] = [
    ("abs", |a, _| Z::from_real(a.abs()), Bound::EachPart(2.0)),
    ("angle", |a, _| Z::from_real(a.angle()), Bound::EachPart(3.0)),
    ("sign", |a, _| a.sign(), Bound::EachPart(3.0)),
    ("exp", |a, _| a.exp(), Bound::EachPart(3.0)),
    ("mul", |a, b| a * b, Bound::Whole(2.0)),
    ("div", |a, b| a / b, Bound::EachPart(4.0)),
    ("rem", |a, b| a % b, Bound::EachPart(0.0)),
];

/// The result on a device that `flushes` subnormals or not, and the check of its values.
pub fn run(site: &Site, (name, op, bound): Case, flushes: bool) -> (Z, impl Fn(&[Complex64])) {
    let mut cases = reference::extremes(name, site.dtype.name());
    let smallest = site.smallest_normal();
    if flushes {
        let is_kept = |x: f64| x == 0.0 || x.abs() >= smallest;
        cases.retain(|case| case[..case.len() - 1].iter().all(|z| is_kept(z.re) && is_kept(z.im)));
    }
    assert!(cases.len() >= 16);
    let column = |from_end: usize| -> Vec<_> {
        cases.iter().map(|case| case[case.len() - from_end]).collect()
    };
    let (left, right, expected) = (column(cases[0].len()), column(2), column(1));

    let fits = move |found: Complex64, exact: Complex64| {
        let (epsilons, sizes) = match bound {
            Bound::EachPart(epsilons) => (epsilons, [exact.re.abs(), exact.im.abs()]),
            Bound::Whole(epsilons) => (epsilons, [exact.re.abs().max(exact.im.abs()); 2]),
        };
        let error = found - site.round(exact);
        [error.re, error.im].into_iter().zip(sizes).all(|(error, size)| {
            let is_flushed = flushes && size < smallest && error.abs() < smallest;
            is_flushed || error.abs() <= epsilons * site.epsilon() * size.max(smallest)
        })
    };
    let check =
        move |found: &[Complex64]| assert_each(found, &expected, |at, z| fits(z, expected[at]));
    (op(site.vector(&left), site.vector(&right)), check)
}
