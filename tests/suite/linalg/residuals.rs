//! Scaled residuals on generated matrices, as in LAPACK's tests.

use std::path::Path;

use burn::tensor::DType;
use burn_argand::io::NpzFile;
use burn_argand::linalg::{self, Cholesky, Lu, Triangle};
use burn_argand::{ComplexTensor, Order};
use num_complex::Complex64;

use super::cases::{assert_orthonormal, assert_within, spectra};
use super::matrix::{Matrix, upload};
use super::{bound, lu_bound};
use crate::Tests;
use crate::devices::Runtime;
use crate::site::{NAN, Site, Values, c};

/// The bound on the residual of a small random system, in epsilons of the norms of matrix and solution.
const SMALL_RESIDUAL: f64 = 2.0;

/// These reach each regime, and on a software device one size of each kind is enough.
const TYPICAL: [[usize; 2]; 9] =
    [[3, 3], [4, 2], [2, 3], [9, 9], [33, 12], [12, 33], [140, 140], [2100, 9], [3, 3000]];

/// Both sides of the limits that all devices share. [`every_size`] finds those that depend on the
/// device.
const SHAPES: &[[usize; 2]] = &[
    [1, 1],
    [2, 2],
    [8, 8],
    [8, 1],
    [1, 8],
    [8, 7],
    [7, 8],
    [9, 1],
    [1, 9],
    [16, 16],
    [17, 17],
    [32, 32],
    [33, 33],
    [200, 200],
    [201, 201],
    [64, 64],
    [65, 65],
    [90, 130],
    [130, 90],
    [257, 257],
    [513, 32],
    [600, 70],
];

/// Panels that outgrow shared memory, products on tensor cores, and chunks of a tall matrix that
/// are blocked.
const LARGE: &[[usize; 2]] = &[
    [256, 256],
    [290, 700],
    [700, 290],
    [1030, 1030],
    [1700, 1700],
    [7400, 12],
    [4500, 100],
    [70_001, 32],
    [60_001, 100],
];

pub fn add(tests: &mut Tests) {
    let (has_gpu, is_single) = (tests.site.has_gpu(), tests.site.dtype == DType::F32);
    let shapes = TYPICAL.iter().chain(SHAPES.iter().filter(|_| !tests.site.is_half()));
    for &sides @ [rows, columns] in
        shapes.chain(LARGE.iter().filter(|_| has_gpu && !tests.site.is_half())).collect::<Vec<_>>()
    {
        let repeats = !(TYPICAL.contains(&sides) && (is_single || rows == 9));
        let mut add = |op: &str, test: fn(&Site, &[Matrix])| {
            let name = format!("linalg::residuals::{op}_{rows}x{columns}");
            let is_definite = op == "cholesky";
            tests.add_thorough(repeats, &name, move |site| {
                test(site, &spectra(site, sides, is_definite))
            });
        };
        add("qr", qr);
        if rows < 10_000 {
            add("lu", lu);
        }
        if rows == columns {
            add("cholesky", cholesky);
            add("solve", solve);
        }
    }
    for (unknowns, sides) in
        [(1, 1), (2, 5), (3, 1), (5, 3), (8, 1), (13, 1), (16, 16), (17, 2), (32, 1), (32, 33)]
    {
        let name = format!("linalg::residuals::{unknowns}_unknowns_{sides}_sides");
        tests.add_thorough(!(unknowns == 3 || (is_single && sides == 33)), &name, move |site| {
            small_systems(site, unknowns, sides)
        });
    }
    if !tests.site.is_half() {
        for part in (0..4).filter(|_| has_gpu) {
            tests.add(&format!("linalg::residuals::every_size_{part}"), move |site| {
                every_size(site, part)
            });
        }
        tests.add_thorough(
            !is_single,
            "linalg::residuals::long_constant_columns",
            long_constant_columns,
        );
    }
}

/// The outside matrix, which lies in a `folder` of its own.
pub fn add_outside(tests: &mut Tests, folder: &Path) {
    let path = folder.join("mhd1280b.npz");
    if tests.site.dtype == DType::F64 {
        tests.add_thorough(true, "linalg::residuals::magnetohydrodynamics", move |site| {
            magnetohydrodynamics(site, &path)
        });
    }
}

fn qr(site: &Site, all: &[Matrix]) {
    let (rows, columns) = (all[0].rows, all[0].columns);
    for reduced in
        [true, false].into_iter().filter(|&reduced| reduced || (columns < rows && rows <= 700))
    {
        let (q, r) = linalg::qr(upload(site, all), reduced);
        let (inner, bound) =
            (if reduced { rows.min(columns) } else { rows }, bound(rows.min(columns)));
        assert_eq!([q.dims(), r.dims()], [[all.len(), rows, inner], [all.len(), inner, columns]]);
        for (at, ((a, q), r)) in all.iter().zip(Matrix::all(q)).zip(Matrix::all(r)).enumerate() {
            assert!(
                r.is_zero_where(|row, column| row > column)
                    && r.diagonal().all(|z| z.re >= 0.0 && z.im == 0.0)
            );
            assert_within(site, "a - q r", at, a.distance(&[&q, &r]) / a.norm(), bound);
            assert_orthonormal(site, "1 - q^H q", at, &q, bound);
        }
    }
}

fn lu(site: &Site, all: &[Matrix]) {
    let (rows, columns) = (all[0].rows, all[0].columns);
    // The permutations of a tall batch would not fit a buffer.
    let all = &all[..if rows > 5000 { 2 } else { all.len() }];
    let (p, l, u) = linalg::lu(upload(site, all));
    assert_eq!(p.dims(), [all.len(), rows, rows]);
    // One in each row and column, and zeros elsewhere.
    for sums in
        [p.clone().sum_dim(1), p.clone().sum_dim(2), (p.clone() * p.clone().conj()).sum_dim(1)]
    {
        assert!(sums.values().iter().all(|&sum| sum == Complex64::ONE));
    }
    let origins: Vec<i64> = p.argmax(1, Order::Magnitude).into_data().iter().collect();
    for (at, ((a, l), u)) in all.iter().zip(Matrix::all(l)).zip(Matrix::all(u)).enumerate() {
        assert!(
            l.is_zero_where(|row, column| row < column)
                && u.is_zero_where(|row, column| row > column)
        );
        assert!(l.diagonal().all(|z| z == Complex64::ONE));
        assert!(l.values.iter().all(|z| z.norm() < 1.43), "a pivot was not the largest");
        let permuted = a.map(|row, column, _| a[(origins[at * rows + row] as usize, column)]);
        assert_within(
            site,
            "a - p l u",
            at,
            permuted.distance(&[&l, &u]) / a.norm(),
            lu_bound(rows.min(columns)),
        );
    }
}

/// What is above the diagonal, and the imaginary part on it, must not be read.
fn cholesky(site: &Site, all: &[Matrix]) {
    let spoilt = |a: &Matrix| {
        a.map(|row, column, z| {
            if row < column {
                c(NAN, NAN)
            } else if row == column {
                c(z.re, 3.0)
            } else {
                z
            }
        })
    };
    let (given, side) = (upload(site, &all.iter().map(spoilt).collect::<Vec<_>>()), all[0].rows);
    let lower = Matrix::all(
        linalg::try_cholesky(given.clone(), false).expect("they are positive definite"),
    );
    let upper = Matrix::all(linalg::cholesky(given.clone(), true));
    for (at, ((a, l), u)) in all.iter().zip(lower).zip(upper).enumerate() {
        assert!(
            l.is_zero_where(|row, column| row < column)
                && l.diagonal().all(|z| z.re > 0.0 && z.im == 0.0)
        );
        assert_within(site, "a - l l^H", at, a.distance(&[&l, &u]) / a.norm(), bound(side));
    }
    let factored = Cholesky::new(given);
    systems(site, "Cholesky::solve", all, bound(side), |b| factored.solve(b));
}

/// A rank that is deficient may leave a zero pivot, so those matrices are left out.
fn solve(site: &Site, all: &[Matrix]) {
    let kinds = all.iter().enumerate().filter(|&(at, _)| ![3, 5].contains(&at));
    let all: Vec<_> = kinds.map(|(_, a)| a.clone()).collect();
    let (lu, side) = (Lu::new(upload(site, &all)), all[0].rows);
    systems(site, "Lu::solve", &all, lu_bound(side), |b| lu.solve(b));
    let adjoints: Vec<_> = all.iter().map(Matrix::adjoint).collect();
    systems(site, "Lu::solve_adjoint", &adjoints, lu_bound(side), |b| lu.solve_adjoint(b));

    // A random triangle is too ill-conditioned for any range, so the diagonal dominates.
    let a =
        all[0].map(|row, column, z| if row == column { z + side as f64 } else { z }).rounded(site);
    for triangle in [Triangle::Lower, Triangle::Upper] {
        let is_read =
            |row, column| row == column || (row > column) == (triangle == Triangle::Lower);
        let [read, given] = [0.0, NAN]
            .map(|rest| a.map(|row, column, z| if is_read(row, column) { z } else { rest.into() }));
        systems(site, "solve_triangular", &[read], bound(side), |b| {
            linalg::solve_triangular(upload(site, [&given]), b, triangle)
        });
    }
}

/// Checks what `solve` gives for one right-hand side, and for more than a tile holds.
fn systems(
    site: &Site,
    what: &str,
    all: &[Matrix],
    bound: f64,
    solve: impl Fn(ComplexTensor<3>) -> ComplexTensor<3>,
) {
    let side = all[0].rows;
    for sides in [1, if side < 1000 && site.runtime != Runtime::Flex { 70 } else { 21 }] {
        // Its size keeps the solution in range.
        let size = |a: &Matrix| {
            2f64.powi(a.norm().log2().round() as i32) * if site.is_half() { 0.125 } else { 1.0 }
        };
        let rhs: Vec<_> = all
            .iter()
            .map(|a| (Matrix::random(site, 1, [side, sides]), size(a)))
            .map(|(b, size)| b.map(|_, _, z| z * size).rounded(site))
            .collect();
        for (at, ((a, b), x)) in
            all.iter().zip(&rhs).zip(Matrix::all(solve(upload(site, &rhs)))).enumerate()
        {
            assert_within(site, what, at, b.distance(&[a, &x]) / a.norm() / x.norm(), bound);
        }
    }
}

/// The batch fills more than one cube, and one group of lanes, and neither evenly.
fn small_systems(site: &Site, unknowns: usize, sides: usize) {
    let [a, b] = [(0, unknowns), (100, sides)].map(|(seed, columns)| {
        (0..37).map(|at| Matrix::random(site, seed + at, [unknowns, columns])).collect::<Vec<_>>()
    });
    let x = Matrix::all(linalg::solve(upload(site, &a), upload(site, &b)));
    for (at, ((a, b), x)) in a.iter().zip(&b).zip(x).enumerate() {
        assert_within(
            site,
            "a x - b",
            at,
            (&(a * &x) - b).norm() / a.norm() / x.norm(),
            SMALL_RESIDUAL,
        );
    }
}

/// Every size up to past the largest that a cube holds, a quarter of them at a time.
fn every_size(site: &Site, part: usize) {
    for side in (9 + part..180).step_by(4) {
        let all = [Matrix::random(site, side as u64, [side; 2])];
        for check in [qr, lu, solve] {
            check(site, &all);
        }
        cholesky(site, &[Matrix::normal(0, side, |at| (1.0 + at as f64).into()).rounded(site)]);
    }
}

/// Rounding errors do not cancel in the sums of these squares.
fn long_constant_columns(site: &Site) {
    for rows in [500, 40_003] {
        qr(site, &[Matrix::from_fn([rows, 2], |_, _| site.round(c(0.1, 0.7)))]);
    }
}

/// Its condition number is 5e12. The logarithm of its determinant is the sum of those of its
/// eigenvalues.
fn magnetohydrodynamics(site: &Site, path: &Path) {
    let values = NpzFile::open(path).unwrap().read("a").unwrap().to_vec();
    let all = [Matrix { values, rows: 1280, columns: 1280 }];
    let a = upload(site, &all);
    let (lu, factored) = (Lu::try_new(a.clone()).expect("it is regular"), Cholesky::new(a.clone()));
    let b = Matrix::random(site, 1, [1280, 1]);
    for x in [lu.solve(upload(site, [&b])), factored.solve(upload(site, [&b]))] {
        let x = Matrix::all(x).remove(0);
        assert_within(
            site,
            "a x - b",
            0,
            b.distance(&[&all[0], &x]) / all[0].norm() / x.norm(),
            bound(1280),
        );
    }
    let l = Matrix::all(linalg::cholesky(a.clone(), false)).remove(0);
    assert_within(
        site,
        "a - l l^H",
        0,
        all[0].distance(&[&l, &l.adjoint()]) / all[0].norm(),
        bound(1280),
    );
    let (phase, log_abs) = linalg::slogdet(a);
    for log_abs in [log_abs.values()[0].re, l.diagonal().map(|z| 2.0 * z.re.ln()).sum()] {
        assert!((log_abs + 7960.3337).abs() < 1e-4, "{log_abs}");
    }
    assert!((phase.values()[0] - 1.0).norm() < 1e-6);
}
