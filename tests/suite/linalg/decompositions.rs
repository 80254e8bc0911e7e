//! Scaled residuals of eigenvalues and singular values, with their order and their phases.

use std::path::Path;

use burn::tensor::{DType, Tensor};
use burn_argand::ComplexTensor;
use burn_argand::io::NpzFile;
use burn_argand::linalg::{self, SvdOptions};
use num_complex::Complex64;

use super::bound;
use super::cases::{assert_orthonormal, assert_within, spectra};
use super::matrix::{Matrix, upload};
use crate::Tests;
use crate::devices::Runtime;
use crate::site::{NAN, Site, c};

/// Tiles that share a cube, a cube for each, and the blocked algorithms with a block left over.
const TYPICAL: [usize; 3] = [3, 20, 67];

/// Both sides of each limit.
const SIDES: &[usize] = &[1, 2, 4, 5, 8, 9, 16, 17, 32, 33, 50, 64, 65, 96];

const LARGE: &[usize] = &[128, 129, 200, 256, 333, 1030, 2100];

pub type Check = fn(&Site, &[Matrix]);

pub const CHECKS: [(&str, Check); 3] = [("eigh", eigh), ("svd", svd), ("eig", eig)];

pub fn add(tests: &mut Tests) {
    let (has_gpu, is_single, is_half) =
        (tests.site.has_gpu(), tests.site.dtype == DType::F32, tests.site.is_half());
    let others = SIDES.iter().chain(LARGE).filter(|_| !is_half);
    for &side in TYPICAL.iter().chain(others).filter(|&&side| !is_half || side < 64) {
        for (op, check) in CHECKS.into_iter().filter(|&(op, _)| op != "eig" || side < 2000) {
            let name = format!("linalg::decompositions::{op}_{side}x{side}");
            let test = move |site: &Site| check(site, &matrices(site, op, [side; 2]));
            match LARGE.contains(&side) {
                true => tests.add_or_ignore(!has_gpu, &name, test),
                false => tests.add_thorough(!(is_single && TYPICAL.contains(&side)), &name, test),
            }
        }
    }
    for sides @ [rows, columns] in
        [[12, 3], [3, 12], [1, 5], [7, 1], [4, 2], [40, 18], [70, 90], [5000, 9]]
    {
        let name = format!("linalg::decompositions::svd_{rows}x{columns}");
        if !is_half || rows + columns == 15 {
            let test = move |site: &Site| svd(site, &matrices(site, "svd", sides));
            tests.add_thorough(!(is_single && rows + columns == 15), &name, test);
        }
    }
    if is_single {
        tests.add_or_ignore(
            !has_gpu,
            "linalg::decompositions::no_stale_workspace",
            no_stale_workspace,
        );
    }
}

pub fn add_outside(tests: &mut Tests, folder: &Path) {
    let (path, site) = (folder.join("mhd1280b.npz"), &tests.site);
    if !site.is_half() {
        // Without optimisation, the host takes minutes.
        let is_fast = site.has_gpu() || (site.runtime == Runtime::Flex && !cfg!(debug_assertions));
        let test = move |site: &Site| magnetohydrodynamics(site, &path);
        tests.add_or_ignore(!is_fast, "linalg::decompositions::magnetohydrodynamics", test);
    }
}

/// For eigenvalues, each of the [`spectra`] also comes with alternating signs, or with phases.
fn matrices(site: &Site, op: &str, sides @ [side, _]: [usize; 2]) -> Vec<Matrix> {
    let mut all = spectra(site, sides, op == "eigh");
    let narrow = |at: usize| 1.0 + site.epsilon() * (at / 2) as f64;
    let kinds: [&dyn Fn(usize) -> Complex64; 4] = [
        &|at| (narrow(at) * if at % 2 == 0 { 1.0 } else { -1.0 }).into(),
        &|at| f64::from(at < 2).into(),
        &|at| {
            if op == "eigh" {
                (at % 3) as f64 * c(1.0, 0.0) - 1.0
            } else {
                Complex64::I.powu(at as u32)
            }
        },
        &|at| (-0.5f64).powi(at.min(900) as i32).into(),
    ];
    if sides[0] == sides[1] {
        let kept = if side > 300 || (side > 40 && !site.has_gpu()) { 2 } else { kinds.len() };
        all.extend(
            (9..)
                .zip(kinds)
                .take(kept)
                .map(|(seed, value)| Matrix::normal(seed, side, value).rounded(site)),
        );
    }
    if side > 40 && !site.has_gpu() && cfg!(debug_assertions) {
        all = all.into_iter().step_by(3).collect();
    }
    if op == "eigh" {
        all.push(Matrix::random(site, 0, sides));
    }
    all
}

pub fn rows_of(values: Tensor<3>) -> Vec<Matrix> {
    Matrix::all(ComplexTensor::from_real(values))
}

pub fn scaled(vectors: &Matrix, values: &Matrix) -> Matrix {
    vectors.map(|_, column, z| z * values.values[column])
}

/// The Hermitian matrix with this lower triangle.
pub fn hermitian(a: &Matrix) -> Matrix {
    a.map(|row, column, z| {
        if row == column {
            z.re.into()
        } else if row > column {
            z
        } else {
            a[(column, row)].conj()
        }
    })
}

/// Rounding decides among components at the margin, so either side of it will do.
pub fn assert_phases(site: &Site, vectors: &Matrix, count: usize) {
    for column in vectors.adjoint().values.chunks(vectors.rows).take(count) {
        let margin = 0.99 * column.iter().map(|z| z.norm()).fold(0.0, f64::max);
        let slack = 8.0 * site.epsilon() * margin;
        let clear = column
            .iter()
            .position(|z| z.norm() >= (margin + slack).min(margin / 0.99))
            .expect("one is largest");
        assert!(
            column[..=clear].iter().any(|z| z.im == 0.0 && z.re >= margin - slack),
            "no component leads {column:?}"
        );
    }
}

/// Values that were computed without their vectors.
fn assert_same_values(site: &Site, at: usize, alone: &Matrix, with_vectors: &Matrix) {
    let largest = with_vectors.values.iter().map(|z| z.norm()).fold(f64::MIN_POSITIVE, f64::max);
    let error =
        (alone - with_vectors).values.iter().map(|z| z.norm() / largest).max_by(f64::total_cmp);
    assert_within(
        site,
        "the values alone",
        at,
        error.expect("there are some"),
        bound(alone.columns),
    );
}

fn norm(a: &Matrix) -> f64 {
    a.norm().max(f64::MIN_POSITIVE)
}

/// What is above the diagonal, and the imaginary part on it, must not be read.
pub fn eigh(site: &Site, all: &[Matrix]) {
    let spoilt = |a: &Matrix| {
        a.map(
            |row, column, z| {
                if row > column { z } else { c(if row == column { z.re } else { NAN }, NAN) }
            },
        )
    };
    let (given, side) = (upload(site, &all.iter().map(spoilt).collect::<Vec<_>>()), all[0].rows);
    let ((w, v), alone) = (linalg::eigh(given.clone()), rows_of(linalg::eigvalsh(given)));
    assert_eq!([w.dims(), v.dims()], [[all.len(), 1, side], [all.len(), side, side]]);
    for (at, (w, v)) in rows_of(w).iter().zip(Matrix::all(v)).enumerate() {
        let a = hermitian(&all[at]);
        assert_within(
            site,
            "a v - v w",
            at,
            scaled(&v, w).distance(&[&a, &v]) / norm(&a),
            bound(side),
        );
        assert_orthonormal(site, "1 - v^H v", at, &v, bound(side));
        assert!(w.values.is_sorted_by_key(|z| z.re), "{w:?}");
        assert_phases(site, &v, side);
        assert_same_values(site, at, &alone[at], w);
    }
}

pub fn svd(site: &Site, all: &[Matrix]) {
    let (given, count, rows, columns) = (upload(site, all), all.len(), all[0].rows, all[0].columns);
    let (side, alone) = (rows.min(columns), rows_of(linalg::svdvals(given.clone())));
    for is_full in
        [false, true].into_iter().filter(|&is_full| !is_full || (rows != columns && rows < 100))
    {
        let options = if is_full { SvdOptions::new().full() } else { SvdOptions::new() };
        let (u, s, vh) = linalg::svd_with(given.clone(), options);
        let [left, right] = if is_full { [rows, columns] } else { [side; 2] };
        assert_eq!(
            [u.dims(), s.dims(), vh.dims()],
            [[count, rows, left], [count, 1, side], [count, right, columns]]
        );
        for (at, ((u, s), vh)) in
            Matrix::all(u).iter().zip(rows_of(s)).zip(Matrix::all(vh)).enumerate()
        {
            let middle = Matrix::from_fn([left, right], |row, column| {
                if row == column { s.values[row] } else { 0.0.into() }
            });
            let error = all[at].distance(&[u, &middle, &vh]) / norm(&all[at]);
            assert_within(site, "a - u s vh", at, error, bound(side));
            assert_orthonormal(site, "1 - u^H u", at, u, bound(side));
            assert_orthonormal(site, "1 - vh vh^H", at, &vh.adjoint(), bound(side));
            assert!(
                s.values.is_sorted_by_key(|z| -z.re) && s.values[side - 1].re.is_sign_positive(),
                "{s:?}"
            );
            assert_phases(site, u, side);
            assert_same_values(site, at, &alone[at], &s);
        }
    }
}

/// Eigenvalues may be ill-conditioned, so those without vectors are held to the traces of `a` and its square.
pub fn eig(site: &Site, all: &[Matrix]) {
    let (given, side) = (upload(site, all), all[0].rows);
    let ((w, v), alone) = (linalg::eig(given.clone()), Matrix::all(linalg::eigvals(given)));
    assert_eq!([w.dims(), v.dims()], [[all.len(), 1, side], [all.len(), side, side]]);
    for (at, ((a, w), v)) in all.iter().zip(Matrix::all(w)).zip(Matrix::all(v)).enumerate() {
        assert_within(
            site,
            "a v - v w",
            at,
            scaled(&v, &w).distance(&[a, &v]) / norm(a),
            bound(side),
        );
        for column in v.adjoint().values.chunks(side) {
            let length = column.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
            assert_within(site, "a vector's length", at, (length - 1.0).abs(), bound(side));
        }
        assert_phases(site, &v, side);
        let size = norm(a);
        let unit = a.map(|_, _, z| z / size);
        let of_square =
            |row| (0..side).map(|at| unit[(row, at)] * unit[(at, row)]).sum::<Complex64>();
        let traces: [Complex64; 2] = [unit.diagonal().sum(), (0..side).map(of_square).sum()];
        for w in [&w, &alone[at]] {
            // Rounding to half precision may make real parts equal.
            assert!(
                w.values.is_sorted_by_key(|z| (z.re, if site.is_half() { 0.0 } else { z.im })),
                "{w:?}"
            );
            for (power, trace) in (1..).zip(traces) {
                let sum: Complex64 = w.values.iter().map(|z| (z / size).powu(power)).sum();
                assert_within(
                    site,
                    "a trace",
                    at,
                    (sum - trace).norm() / (side as f64).sqrt(),
                    bound(side),
                );
            }
        }
    }
}

fn no_stale_workspace(site: &Site) {
    for (count, side) in [(7, 40), (600, 40), (512, 40), (140, 70), (50, 70), (3, 70)] {
        let all: Vec<_> =
            (0..count).map(|seed| Matrix::random(site, count + seed, [side; 2])).collect();
        eigh(site, &all);
    }
}

fn magnetohydrodynamics(site: &Site, path: &Path) {
    let mut file = NpzFile::open(path).unwrap();
    let [a, expected] = [("a", 1280), ("eigenvalues", 1)].map(|(name, rows)| Matrix {
        values: file.read(name).unwrap().to_vec(),
        rows,
        columns: 1280,
    });
    let all = [a.rounded(site)];
    assert_same_values(site, 0, &rows_of(linalg::eigvalsh(upload(site, &all)))[0], &expected);
    eigh(site, &all);
    svd(site, &all);
}
