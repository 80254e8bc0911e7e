//! Exponentials and powers, against those of their eigenvalues, and against closed forms.

use burn::tensor::DType;
use burn_argand::linalg;
use num_complex::Complex64;

use super::bound;
use super::matrix::{Matrix, upload};
use crate::site::{Site, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    let (is_single, is_half) = (tests.site.dtype == DType::F32, tests.site.is_half());
    let large = [16, 17, 32, 33, 56, 57, 75, 76, 130, 700]
        .into_iter()
        .filter(|&side| !is_half && (side < 100 || tests.site.has_gpu()));
    for side in [1, 2, 3, 5, 8, 9, 60].into_iter().chain(large).collect::<Vec<_>>() {
        let repeats = !(is_single && [3, 60].contains(&side));
        tests.add_thorough(repeats, &format!("linalg::exponential::normal_{side}"), move |site| {
            normal(site, side)
        });
    }
    if !is_half {
        for side in [2, if tests.site.has_gpu() { 80 } else { 60 }] {
            tests.add(&format!("linalg::exponential::extreme_{side}"), move |site| {
                extreme(site, side)
            });
        }
        add!(tests, powers);
    }
}

/// One batch mixes matrices that need no squaring with those that need many.
fn normal(site: &Site, side: usize) {
    let angle = |at: usize| (at as f64 * 2.4).cos();
    let kinds: [&dyn Fn(usize) -> Complex64; 8] = [
        &|at| c(0.0, 3.0 * angle(at)),
        &|at| c(-1.0 - angle(at), angle(at + 1)) * if site.is_half() { 4.0 } else { 20.0 },
        &|at| c(0.0, angle(at)) * if site.is_half() { 6.0 } else { 3000.0 },
        &|_| c(0.0, 0.0),
        &|at| c(angle(at), angle(at + 1)) * 1e-3,
        &|_| c(-0.99, 0.0),
        &|_| c(-7.9, 0.0),
        &|at| c(5.0 * angle(at), 1.0),
    ];
    let kinds = &kinds[..if side > 100 { 3 } else { kinds.len() }];
    let all: Vec<_> = kinds.iter().map(|value| Matrix::normal(1, side, value)).collect();
    for (at, found) in Matrix::all(linalg::expm(upload(site, &all))).iter().enumerate() {
        let expected = Matrix::normal(1, side, |own| kinds[at](own).exp());
        let norm = (0..side).map(|own| kinds[at](own).norm()).fold(1.0, f64::max);
        let epsilons = (found - &expected).norm() / expected.norm() / norm / site.epsilon();
        assert!(epsilons <= bound(side), "matrix {at} is off by {epsilons} epsilons of its norm");
    }
}

/// A 2 x 2 block among zeros. The first would lose its diagonal if its norm decided the squarings.
fn extreme(site: &Site, side: usize) {
    let (e, huge) = (core::f64::consts::E, if site.dtype == DType::F64 { 1e300 } else { 1e36 });
    let cases = [
        ([1.0, 1e8, 0.0, -1.0], [e, 1e8 * 1f64.sinh(), 0.0, 1.0 / e], 2048.0),
        ([0.0, 1e9, 0.0, 0.0], [1.0, 1e9, 0.0, 1.0], 0.0),
        ([-huge, 0.0, 0.0, -huge], [0.0; 4], 0.0),
    ];
    let embedded = |block: [f64; 4], rest: f64| {
        Matrix::identity(side).map(|row, column, z| {
            if row.max(column) < 2 { block[2 * row + column].into() } else { z * rest }
        })
    };
    let all = cases.map(|(a, ..)| embedded(a, 0.0));
    for (found, (_, expected, epsilons)) in
        Matrix::all(linalg::expm(upload(site, &all))).iter().zip(cases)
    {
        site.assert_close(&found.values, &embedded(expected, 1.0).values, epsilons);
    }
}

fn powers(site: &Site) {
    let value = |at: usize| Complex64::from_polar(1.0 + at as f64 / 100.0, at as f64);
    let a = upload(site, [&Matrix::normal(2, 9, value)]);
    for power in [0, 1, 2, 3, 8, 13, -1, -3] {
        let found = Matrix::all(linalg::matrix_power(a.clone(), power.into())).remove(0);
        let expected = Matrix::normal(2, 9, |at| value(at).powi(power));
        assert!(
            (&found - &expected).norm() <= bound(9) * site.epsilon() * expected.norm(),
            "to the power {power}"
        );
    }
    let quarter_turn = Matrix::identity(9).map(|_, _, z| z * Complex64::I);
    for (power, expected) in [(i64::MAX, -Complex64::I), (i64::MIN, Complex64::ONE)] {
        let found = Matrix::all(linalg::matrix_power(upload(site, [&quarter_turn]), power));
        assert_eq!(found, [Matrix::identity(9).map(|_, _, z| z * expected)]);
    }
}
