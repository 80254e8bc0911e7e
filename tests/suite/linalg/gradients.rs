//! Gradients of matrices too large for a fixture, against central differences in `f64`.

use burn::tensor::DType;
use burn_argand::ComplexTensor;
use burn_argand::linalg::{self, Cholesky, Lu, Triangle};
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
    let sides = if tests.site.runtime.has_gpu() { vec![12, 180] } else { vec![12, 40] };
    for side in sides.into_iter().filter(|_| tests.site.dtype == DType::F64).collect::<Vec<_>>() {
        for &(name, more, op) in CASES {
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
