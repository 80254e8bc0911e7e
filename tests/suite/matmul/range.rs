//! The rounding errors of products, in long sums and at the ends of the exponents.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, MatmulOptions, Strategy};
use num_complex::Complex64;

use super::{defined, strategies};
use crate::Tests;
use crate::site::{INF, NAN, Site, Values, assert_each, assert_near, c, relative_error};

/// The manual's bound on the relative error in `f32`.
const BOUND: f64 = 5e-6;

/// The rows, terms and columns of the tests of range.
const SHAPE: [usize; 3] = [70, 80, 67];

pub fn add(tests: &mut Tests) {
    if !matches!(tests.site.dtype, DType::F32 | DType::BF16) {
        return;
    }
    let is_single = tests.site.dtype == DType::F32;
    for (name, options) in strategies(&tests.site) {
        let all: [(_, fn(&Site, _)); 4] = [
            ("long_sums", long_sums),
            ("scaled_lines", scaled_lines),
            ("faint_parts", faint_parts),
            ("special_values", special_values),
        ];
        for (test_name, test) in all {
            let name = format!("matmul::range::{name}_{test_name}");
            tests.add_thorough(!is_single, &name, move |site| test(site, options));
        }
    }
    if is_single {
        tests.add_thorough(true, "matmul::range::large_squares", large_squares);
        tests.add(
            "matmul::range::tf32_rounds_only_on_tensor_cores",
            tf32_rounds_only_on_tensor_cores,
        );
    }
}

fn bound(site: &Site) -> f64 {
    if site.is_half() { site.epsilon() } else { BOUND }
}

fn both(
    site: &Site,
    [a, b]: [&[Complex64]; 2],
    [m, k, n]: [usize; 3],
    options: MatmulOptions,
) -> [Vec<Complex64>; 2] {
    let found = site.complex(a, [m, k]).matmul_with(site.complex(b, [k, n]), options);
    [found.values(), defined(a, b, [1, m, k, n])]
}

/// Terms of one sign show a bias in the rounding, and equal terms show it most.
fn long_sums(site: &Site, options: MatmulOptions) {
    let shape @ [m, k, n] = [5, 70_000, 5];
    for (name, spread, mean) in [("random", 1.0, 0.0), ("positive", 1.0, 1.0), ("equal", 0.0, 0.1)]
    {
        let draw = |seed, len| -> Vec<_> {
            site.uniform(seed, len, 1.0)
                .iter()
                .map(|z| site.round(z * spread + c(mean, 3.0 * mean)))
                .collect()
        };
        let [found, expected] = both(site, [&draw(1, m * k), &draw(2, k * n)], shape, options);
        assert_near(
            &found,
            &expected,
            bound(site),
            &format!("{name} terms on {} {options:?}", site.runtime),
        );
    }
}

/// Each part of each result must be near, measured by the terms of that part alone.
#[track_caller]
fn assert_partwise(site: &Site, a: &[Complex64], b: &[Complex64], options: MatmulOptions) {
    let [found, expected] = both(site, [a, b], SHAPE, options);
    let [m, k, n] = SHAPE;
    assert_each(&found, &expected, |at, z| {
        let terms = (0..k).map(|t| (a[at / n % m * k + t], b[t * n + at % n]));
        let size = terms.map(|(a, b)| {
            c((a.re * b.re).abs() + (a.im * b.im).abs(), (a.re * b.im).abs() + (a.im * b.re).abs())
        });
        let (limit, error) = (size.sum::<Complex64>() * bound(site), z - expected[at]);
        error.re.abs() <= limit.re && error.im.abs() <= limit.im
    });
}

/// A factor of [`SHAPE`], scaled by two to the power that `exponent` gives for a row and a column.
fn scaled(site: &Site, side: usize, exponent: impl Fn(i32, i32) -> i32) -> Vec<Complex64> {
    let (rows, columns) = (SHAPE[side], SHAPE[side + 1]);
    let values = site.uniform(side as u64, rows * columns, 1.0).into_iter().enumerate();
    let away = |x: f64| x + x.signum();
    let scale = |at: usize| 2f64.powi(exponent((at / columns) as i32, (at % columns) as i32));
    values.map(|(at, z)| site.round(c(away(z.re), away(z.im)) * scale(at))).collect()
}

fn scaled_lines(site: &Site, options: MatmulOptions) {
    let least = if site.flushes_subnormals() || site.is_half() { -126 } else { -140 };
    for (left, right) in [(least, 126), (126, least), (58, 58), (-55, -55)] {
        assert_partwise(
            site,
            &scaled(site, 0, |_, _| left),
            &scaled(site, 1, |_, _| right),
            options,
        );
    }
    let (rows, columns) =
        (scaled(site, 0, |row, _| row - 35), scaled(site, 1, |_, column| 33 - column));
    assert_partwise(site, &rows, &columns, options);
}

/// No scaling of rows and columns brings these into the range of `f16`.
fn faint_parts(site: &Site, options: MatmulOptions) {
    let rising = scaled(site, 0, |_, term| 3 * term - 120);
    assert_partwise(site, &rising, &scaled(site, 1, |term, _| 120 - 3 * term), options);
    // Only one tile needs the subnormal terms.
    let mut b = scaled(site, 1, |_, _| 0);
    b[40] = Complex64::ZERO;
    assert_partwise(
        site,
        &scaled(site, 0, |row, term| if (row, term) == (66, 0) { 60 } else { 0 }),
        &b,
        options,
    );
    // A derivative by a complex step lives in imaginary parts that are far below the real ones.
    let [a, b] = [0, 1].map(|side| -> Vec<_> {
        scaled(site, side, |_, _| 0).iter().map(|z| c(z.re, z.im * 2f64.powi(-70))).collect()
    });
    assert_partwise(site, &a, &b, options);
}

fn special_values(site: &Site, options: MatmulOptions) {
    let [_, k, n] = SHAPE;
    let (mut a, mut b) = (scaled(site, 0, |_, _| 0), scaled(site, 1, |_, _| 0));
    (a[3 * k - 1], b[k * n - 1]) = (c(INF, 1.0), c(1.0, NAN));
    let [found, expected] = both(site, [&a, &b], SHAPE, options);
    assert_each(&found, &expected, |at, z| {
        let near = |a: f64, b: f64| {
            a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() < 400.0 * bound(site)
        };
        near(z.re, expected[at].re) && near(z.im, expected[at].im)
    });
}

/// Some rows and columns of the table's own choice for large matrices.
fn large_squares(site: &Site) {
    let side = if site.has_gpu() { 4096 } else { 256 };
    for (name, mean) in [("random", 0.0), ("positive", 4.0)] {
        let [a, b] = [(); 2].map(|()| {
            (ComplexTensor::<2>::random_normal([side; 2], site.options()) + c(mean, mean)).eval()
        });
        let every = burn::tensor::s![..;89];
        let (rows, columns) = (a.clone().slice_dim(0, every), b.clone().slice_dim(1, every));
        let count = rows.dims()[0];
        let expected = defined(&rows.values(), &columns.values(), [1, count, side, count]);
        for (options, bound) in [(MatmulOptions::new(), BOUND), (MatmulOptions::new().tf32(), 5e-4)]
        {
            let found =
                a.clone().matmul_with(b.clone(), options).slice_dim(0, every).slice_dim(1, every);
            assert_near(
                &found.values(),
                &expected,
                bound,
                &format!("{side} {name} terms on {}", site.runtime),
            );
        }
    }
}

fn tf32_rounds_only_on_tensor_cores(site: &Site) {
    let [a, b] = [0, 1].map(|side| scaled(site, side, |_, _| 40));
    for strategy in site.table.matmul_strategies(site.dtype.into()) {
        let [found, expected] =
            both(site, [&a, &b], SHAPE, MatmulOptions::new().strategy(strategy).tf32());
        let errors = if strategy == Strategy::TensorCores { 1e-4..5e-4 } else { 0.0..BOUND };
        let error = relative_error(&found, &expected);
        assert!(errors.contains(&error), "{strategy} is off by {error:e}");
    }
}
