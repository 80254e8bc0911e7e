//! Views, broadcasts, empty matrices and wrong shapes.

use burn::tensor::{DType, s};
use burn_argand::ComplexTensor;
use burn_argand::linalg::{self, Cholesky, Lu, SvdOptions, Triangle};
use num_complex::Complex64;

use super::matrix::{Matrix, upload};
use crate::misuse::assert_panics;
use crate::site::{Site, Values, assert_equal, assert_near};
use crate::{Tests, add};

type Z = ComplexTensor<4>;

type Op = (&'static str, fn(Z) -> Z);

/// Each takes square matrices.
const OPS: &[Op] = &[
    ("inverse", linalg::inverse),
    ("solve_triangular", |a| linalg::solve_triangular(a.clone(), a, Triangle::Upper)),
    ("lu", |a| linalg::lu(a).2),
    ("cholesky", |a| linalg::cholesky(a, false)),
    ("Cholesky::new", |a| Cholesky::new(a.clone()).solve(a)),
    ("qr", |a| linalg::qr(a, true).0),
    ("det", linalg::det),
    ("slogdet", |a| linalg::slogdet(a).0),
    ("expm", linalg::expm),
    ("matrix_power", |a| linalg::matrix_power(a, -2)),
    ("eigh", |a| linalg::eigh(a).1),
    ("eigh_generalized", |a| linalg::eigh_generalized(a.clone().conj(), a).1),
    ("eig", |a| linalg::eig(a).1),
    ("svd", |a| linalg::svd(a).2),
    ("pinv", linalg::pinv),
];

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        for side in [3, 9, 180] {
            tests.add_thorough(
                side != 9,
                &format!("linalg::operands::views_{side}"),
                move |site| views(site, side),
            );
        }
        tests.add_thorough(true, "linalg::operands::empty_decompositions", empty_decompositions);
        add!(tests, batches_broadcast, empty_matrices, wrong_shapes_are_named);
    }
}

/// A view, a pending expression and a slice of Burn's, which starts at an odd number, change no bit.
fn views(site: &Site, side: usize) {
    let count = if side > 100 && !site.has_gpu() { 1 } else { 2 };
    let all: Vec<_> = (0..count * count)
        .map(|seed| Matrix::normal(seed as u64, side, |at| (1.0 + at as f64 / 999.0).into()))
        .collect();
    let a: Z = upload(site, &all).reshape([count, count, side, side]);
    let turned = a.clone().adjoint().swap_dims(0, 1).eval().swap_dims(0, 1).adjoint();
    let padded = a.clone().pad([(1, 2), (1, 1)], 7).into_interleaved();
    let odd = Z::from_interleaved(padded.clone().pad([(1, 0)], 7.0).slice(s![
        ..,
        ..,
        1..=side,
        3..3 + 2 * side
    ]));
    let sliced = Z::from_interleaved(padded.slice(s![.., .., 1..=side, 2..2 + 2 * side]));
    // Decompositions take long, and read their input only through the same loads.
    let is_quick = side == 3 || site.has_gpu();
    for (_, op) in OPS.iter().take_while(|(name, _)| is_quick || *name != "eigh") {
        let expected = op(a.clone()).values();
        for view in [&turned, &sliced, &odd] {
            assert_equal(&op(view.clone()).values(), &expected);
        }
    }
}

fn batches_broadcast(site: &Site) {
    for side in [3, 9, 140] {
        let a = [0, 1].map(|seed| Matrix::with_spectrum(seed, [side; 2], |_| 1.0));
        let b = [2, 3, 4].map(|seed| Matrix::random(site, seed, [side, 1]));
        let expected: Vec<_> =
            a.iter().flat_map(|a| b.iter().flat_map(|b| (&a.adjoint() * b).values)).collect();
        let lu = Lu::new(upload(site, &a).unsqueeze_dim::<4>(1));
        let x = lu.solve(upload(site, &b).reshape([1, 3, side]));
        assert_eq!(x.dims(), [2, 3, side]);
        assert_near(
            &x.values(),
            &expected,
            super::lu_bound(side) * site.epsilon(),
            "the solutions",
        );
    }
}

fn empty_matrices(site: &Site) {
    let leaf = |shape: [usize; 4]| Z::ones(shape, site.options()).autodiff().require_grad();
    let has_gradient = |a: &Z, result: Z| {
        let gradient = a.grad(&result.into_interleaved().backward()).expect("it has a gradient");
        assert_eq!(gradient.dims(), a.dims());
        assert!(gradient.values().iter().all(|&z| z == Complex64::ZERO));
    };
    for shape in [[0, 1, 2, 2], [1, 3, 0, 0]] {
        for (name, op) in OPS {
            let (a, is_scalar) = (leaf(shape), name.ends_with("det"));
            let result = op(a.clone());
            assert_eq!(
                result.dims(),
                if is_scalar { [shape[0], shape[1], 1, 1] } else { shape },
                "{name}"
            );
            assert!(result.clone().values().iter().all(|&z| z == Complex64::ONE), "{name}");
            has_gradient(&a, result);
        }
    }
    assert_equal(&linalg::slogdet(leaf([1, 1, 0, 0])).1.values(), &[Complex64::ZERO]);
    for [batch, n, sides] in [[0, 2, 1], [3, 0, 2], [1, 1, 0]] {
        let a = leaf([1, batch, n, n]);
        let x = linalg::try_solve(a.clone(), leaf([1, batch, n, sides])).expect("none is singular");
        assert_eq!(x.dims(), [1, batch, n, sides]);
        has_gradient(&a, x);
    }

    let one = Matrix::identity(3).values;
    let ((p, l, u), (q, r)) =
        (linalg::lu(leaf([1, 1, 3, 0])), linalg::qr(leaf([1, 1, 3, 0]), false));
    assert_eq!([l.dims(), u.dims(), r.dims()], [[1, 1, 3, 0], [1, 1, 0, 0], [1, 1, 3, 0]]);
    assert_eq!([p.values(), q.values()], [one.clone(), one]);
    let ((p, l, u), (q, r)) =
        (linalg::lu(leaf([1, 1, 0, 3])), linalg::qr(leaf([1, 1, 0, 3]), true));
    assert_eq!([p, l, u, q, r].map(|factor| factor.dims()[3]), [0, 0, 3, 0, 3]);
}

fn empty_decompositions(site: &Site) {
    for shape @ [_, count, rows, columns] in [[1, 2, 3, 0], [1, 2, 0, 3], [1, 0, 3, 2]] {
        let (a, side) = (Z::ones(shape, site.options()), rows.min(columns));
        let (u, s, vh) = linalg::try_svd(a.clone(), SvdOptions::new().full()).expect("none is bad");
        assert_eq!(s.dims(), [1, count, 1, side]);
        for (factor, side) in [(u, rows), (vh, columns)] {
            assert_eq!(factor.values(), Matrix::identity(side).values.repeat(count));
        }
        assert_eq!(linalg::pinv(a.clone()).dims(), [1, count, columns, rows]);
        let x = linalg::lstsq(a.clone(), Z::ones([1, 1, rows, 1], site.options()));
        assert_eq!(x.values(), vec![Complex64::ZERO; count * columns]);
        assert_eq!(linalg::matrix_rank(a).into_data().iter().collect::<Vec<i64>>(), vec![0; count]);
    }
    let (u, s, vh) =
        linalg::svd_with(Z::ones([1, 1, 3, 3], site.options()), SvdOptions::new().largest(0));
    assert_eq!([u.dims(), s.dims(), vh.dims()], [[1, 1, 3, 0], [1, 1, 1, 0], [1, 1, 0, 3]]);
}

fn wrong_shapes_are_named(site: &Site) {
    for (name, op) in OPS.iter().filter(|(name, _)| !["lu", "qr", "svd", "pinv"].contains(name)) {
        assert_panics(
            || op(Z::ones([1, 1, 2, 3], site.options())),
            &[name, "[1, 1, 2, 3]", "not square"],
        );
    }
    let vector = || ComplexTensor::<1>::ones([3], site.options());
    assert_panics(|| linalg::qr(vector(), true), &["qr", "[3]"]);
    assert_panics(|| linalg::lu(vector()), &["lu", "[3]"]);
    let lu = Lu::new(ComplexTensor::eye(2, site.options()));
    assert_panics(|| lu.solve_adjoint(vector()), &["Lu::solve_adjoint", "length 2", "has 3"]);
    if site.table.supports(DType::F16.into()) {
        let half = vector().narrow(0, 0, 2).cast(DType::F16);
        assert_panics(|| lu.solve(half), &["Lu::solve", "f32 and f16"]);
    }
    assert_panics(|| linalg::svd(vector()), &["svd", "[3]"]);
    let eye = |side| ComplexTensor::<2>::eye(side, site.options());
    assert_panics(|| linalg::lstsq(eye(2), vector()), &["lstsq", "length 2", "has 3"]);
    assert_panics(
        || linalg::eigh_generalized(eye(2), eye(3)),
        &["eigh_generalized", "[2, 2]", "[3, 3]"],
    );
    if site.table.name().contains("llvmpipe") {
        let large = || vector().narrow(0, 0, 1).unsqueeze::<2>().expand([1025, 1025]);
        assert_panics(|| linalg::eigvals(large()), &["eigvals", "up to 1024 rows", "1025"]);
    }
    // The permutation and the full `q` would not fit any memory.
    let tall = || vector().narrow(0, 0, 1).unsqueeze::<2>().expand([1 << 19, 1]);
    assert_panics(|| linalg::lu(tall()), &["lu", "[524288, 524288]"]);
    assert_panics(|| linalg::qr(tall(), false), &["qr", "[524288, 524288]"]);
    assert_panics(
        || linalg::svd_with(tall(), SvdOptions::new().full()),
        &["svd", "[524288, 524288]"],
    );
}
