//! The matrices and the assertions that the tests of all factorisations share.

use burn::tensor::DType;
use burn_argand::ComplexTensor;
use num_complex::Complex64;

use super::matrix::Matrix;
use crate::site::{Site, assert_each};

pub const O: Complex64 = Complex64::ZERO;
pub const L: Complex64 = Complex64::ONE;
pub const I: Complex64 = Complex64::I;

/// Even, geometric, clustered and repeated values, a low rank, and both ends of the range. A Hermitian
/// matrix that `is_definite` stays so after rounding. Larger matrices come in fewer kinds.
pub fn spectra(site: &Site, sides @ [rows, columns]: [usize; 2], is_definite: bool) -> Vec<Matrix> {
    let count = rows.min(columns) as f64;
    let least = site.epsilon() * if is_definite { 8.0 * count.sqrt() } else { 1.0 };
    let end = 2f64.powi(match site.dtype {
        DType::F64 => 960,
        DType::F16 => 5,
        _ => 100,
    });
    let kinds: [&dyn Fn(f64) -> f64; 7] = [
        &|at| least.powf(at / count),
        &|at| (1.0 - at / count) * end,
        &|at| if at < count / 3.0 { 1.0 } else { f64::from(is_definite) * least },
        &|at| (1.0 - at / count) / end,
        &|at| if at == 0.0 { 1.0 } else { least },
        &|_| 1.0,
        &|at| 1.0 - at / count,
    ];
    let make = |(seed, value): (u64, &dyn Fn(f64) -> f64)| match is_definite {
        true => Matrix::normal(seed, rows, |at| value(at as f64).into()).rounded(site),
        false => Matrix::with_spectrum(seed, sides, |at| value(at as f64)).rounded(site),
    };
    let kept = match rows * columns {
        ..10_000 => kinds.len(),
        _ if site.has_gpu() && rows * columns < 500_000 => 4,
        _ => 1,
    };
    let random = (!is_definite).then(|| Matrix::random(site, 0, sides));
    random.into_iter().chain((0..).zip(kinds).take(kept).map(make)).collect()
}

#[track_caller]
pub fn assert_within(site: &Site, what: &str, at: usize, error: f64, bound: f64) {
    let epsilons = error / site.epsilon();
    if std::env::var_os("ARGAND_SHOW_ERRORS").is_some() {
        println!("{epsilons:.2} of {bound:.0} epsilons in {what}");
    }
    assert!(
        epsilons <= bound,
        "{what} of matrix {at} is {epsilons:.1} epsilons, not within {bound:.1}"
    );
}

#[track_caller]
pub fn assert_about(site: &Site, found: &[Complex64], expected: &[Complex64]) {
    let bound = 4.0 * site.epsilon() * expected.iter().map(|z| z.norm()).fold(0.0, f64::max);
    assert_each(found, expected, |at, z| (z - expected[at]).norm() <= bound);
}

pub fn leaf(site: &Site, values: &[Complex64], sides: [usize; 2]) -> ComplexTensor<2> {
    site.complex(values, sides).autodiff().require_grad()
}

/// The distance of the columns from orthonormal.
#[track_caller]
pub fn assert_orthonormal(site: &Site, what: &str, at: usize, q: &Matrix, bound: f64) {
    let distance = Matrix::identity(q.columns).distance(&[&q.adjoint(), q]);
    assert_within(site, what, at, distance / (q.columns as f64).sqrt(), bound);
}
