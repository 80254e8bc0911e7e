//! Gradients against central differences in `f64`.

use burn::tensor::{DType, Tensor};
use burn_argand::ComplexTensor;
use burn_argand::linalg::MatrixNorm::{Frobenius, Infinity, Nuclear, One, Spectral};
use burn_argand::linalg::{self, Cholesky, Lu, SvdOptions, Triangle};
use num_complex::Complex64;

use super::matrix::{Matrix, upload};
use crate::Tests;
use crate::site::{Site, Values, gradients};

type Z = ComplexTensor<3>;

/// A name, the rows and columns beyond those of a square matrix, and the op.
type Case = (&'static str, [usize; 2], fn(Z) -> Z);

const CASES: &[Case] = &[
    ("solve", [0, 0], |a| linalg::solve(a.clone(), a.narrow(1, 0, 2).transpose())),
    ("solve_twice", [0, 0], |a| {
        let lu = Lu::new(a.clone());
        lu.solve_adjoint(lu.solve(a.narrow(1, 0, 2).transpose()))
    }),
    ("solve_triangular", [0, 0], |a| {
        linalg::solve_triangular(a.clone(), a.adjoint(), Triangle::Upper)
    }),
    ("cholesky", [0, 0], |a| linalg::cholesky(a.clone().matmul(a.adjoint()), true)),
    ("cholesky_solve", [0, 0], |a| Cholesky::new(a.clone().matmul(a.clone().adjoint())).solve(a)),
    ("lu_tall", [5, 0], lu),
    ("lu_wide", [0, 5], lu),
    ("qr_tall", [5, 0], qr),
    ("qr_wide", [0, 5], qr),
    ("det", [0, 0], linalg::det),
    ("slogdet", [0, 0], |a| {
        let (phase, log_abs) = linalg::slogdet(a);
        phase + log_abs
    }),
    ("expm", [0, 0], linalg::expm),
];

/// Their values lie apart only in small matrices. The loss depends on the phases too.
const DECOMPOSITIONS: &[Case] = &[
    ("eigh", [0, 0], |a| with_values(linalg::eigh(a.clone() + a.adjoint()))),
    ("eigvalsh", [0, 0], |a| Z::from_real(linalg::eigvalsh(a.clone() + a.adjoint()))),
    ("eigh_generalized", [0, 0], |a| {
        let b = a.clone().narrow(0, 0, 1);
        with_values(linalg::eigh_generalized(
            (a.clone() - a.adjoint()) * Complex64::I,
            b.clone().matmul(b.adjoint()),
        ))
    }),
    ("eig", [0, 0], |a| {
        let (w, v) = linalg::eig(a);
        both(w, v)
    }),
    ("eigvals", [0, 0], linalg::eigvals),
    ("svd_square", [0, 0], |a| svd(a, SvdOptions::new())),
    ("svd_tall", [3, 0], |a| svd(a, SvdOptions::new())),
    ("svd_wide", [0, 3], |a| svd(a, SvdOptions::new())),
    ("svd_truncated", [0, 3], |a| svd(a, SvdOptions::new().largest(2))),
    ("svd_full", [3, 0], |a| linalg::svd_with(a, SvdOptions::new().full()).0.narrow(2, 0, 3)),
    ("svdvals", [3, 0], |a| Z::from_real(linalg::svdvals(a))),
    ("pinv_tall", [3, 0], linalg::pinv),
    ("pinv_wide", [0, 3], linalg::pinv),
    ("lstsq_of_rank_two", [3, 0], |a| {
        let low = a.clone().narrow(2, 0, 2).matmul(a.clone().narrow(1, 0, 2));
        linalg::lstsq(low, a.narrow(2, 1, 3))
    }),
    ("matrix_norm", [3, 0], |a| {
        let norms = [Frobenius, Spectral, Nuclear, One, Infinity];
        Z::cat(norms.map(|norm| Z::from_real(linalg::matrix_norm(a.clone(), norm))).into(), 2)
    }),
];

fn with_values((w, v): (Tensor<3>, Z)) -> Z {
    both(Z::from_real(w), v)
}

fn svd(a: Z, options: SvdOptions) -> Z {
    let (u, s, vh) = linalg::svd_with(a, options);
    both(with_values((s, u)), vh)
}

fn both(first: Z, second: Z) -> Z {
    Z::cat([first, second].map(|factor| factor.reshape([2, 1, -1])).into(), 2)
}

fn lu(a: Z) -> Z {
    let (_, l, u) = linalg::lu(a.flip([1]));
    both(l, u)
}

fn qr(a: Z) -> Z {
    let (q, r) = linalg::qr(a, true);
    both(q, r)
}

pub fn add(tests: &mut Tests) {
    if tests.site.dtype != DType::F64 {
        return;
    }
    let large = if tests.site.has_gpu() { 180 } else { 40 };
    for (cases, side) in [(CASES, 12), (CASES, large), (DECOMPOSITIONS, 4)] {
        for &(name, more, op) in cases {
            let test = move |site: &Site| check(site, more.map(|more| side + more), op);
            tests.add_thorough(true, &format!("linalg::gradients::{name}_{side}"), test);
        }
    }
}

/// The step leaves an error of about 1e-10 in a difference quotient.
fn check(site: &Site, sides: [usize; 2], op: fn(Z) -> Z) {
    const STEP: f64 = 1e-5;
    let size = 0.3 / (sides[0] as f64).sqrt();
    let random = |seed| Matrix::random(site, seed, sides).map(|_, _, z| z * size);
    let near_one =
        [0, 1].map(|seed| random(seed).map(|row, column, z| z + f64::from(row == column)));
    let (a, direction) = (upload(site, &near_one), upload(site, &[random(2), random(3)]));

    let leaf = a.clone().autodiff().require_grad();
    let output = op(leaf.clone());
    let weights = site.uniform(4, output.shape().num_elements(), 1.0);
    let [gradient] = gradients(output.clone(), site.complex(&weights, output.dims()), [&leaf]);

    let inner = |a: &[_], b: Z| {
        a.iter().zip(b.values()).map(|(a, b): (&Complex64, _)| (a.conj() * b).re).sum::<f64>()
    };
    let [ahead, behind] = [STEP, -STEP].map(|step| op(a.clone() + direction.clone() * step));
    let (found, expected) =
        (inner(&gradient, direction), inner(&weights, ahead - behind) / (2.0 * STEP));
    assert!((found - expected).abs() <= 1e-7 * expected.abs().max(1.0), "{found}, not {expected}");
}
