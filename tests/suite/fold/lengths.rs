//! Reductions, scans and transposes at sizes that reach each way of cutting up the work.
//!
//! The values are small integers and powers of `i`, so a result in `f32` is exact in any order. Half
//! precision must give that result, rounded once.

use burn::tensor::{DType, s};
use burn_argand::{ComplexTensor, Order, ScanOptions, Update};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::devices::Runtime;
use crate::misuse::assert_panics;
use crate::site::{
    NAN, Site, Values, assert_equal, assert_identical, c, coordinates, gradients, position,
};
use crate::{Tests, add};

type Shape = [usize; 3];

/// The middle axis is the one that is folded. The first two are past Mesa's limit on loops.
const SHAPES: [Shape; 6] =
    [[1, 300_007, 1], [1, 70_001, 3], [3, 9_002, 1], [2, 701, 150], [1_500, 6, 1], [40, 1, 3]];

/// The first two have lines enough to be left whole. The others reach the upper levels of a
/// look-back, and the last fills its groups exactly.
const GPU_SHAPES: [Shape; 4] =
    [[2_100, 1_026, 1], [5, 300, 1_026], [1, 5_000_002, 1], [3, 262_144, 1]];

/// More strided lines than a band has, and more than a block has in several chunks.
const FLEX_SHAPES: [Shape; 2] = [[2, 19, 1_300], [1, 520, 300]];

pub fn add(tests: &mut Tests) {
    type Test = fn(&Site, Shape);
    let all: [(&str, Test); 5] = [
        ("sums", sums),
        ("products", products),
        ("recurrences", recurrences),
        ("extremes", extremes),
        ("transposes", transposes),
    ];
    let (is_single, is_gpu) = (tests.site.dtype == DType::F32, tests.site.has_gpu());
    let large = GPU_SHAPES.into_iter().filter(|_| is_gpu && is_single);
    let bands =
        FLEX_SHAPES.into_iter().filter(|_| tests.site.runtime == Runtime::Flex && is_single);
    let shapes: Vec<_> = SHAPES.into_iter().chain(large).chain(bands).collect();
    for shape @ [outer, len, inner] in shapes {
        for (name, test) in all {
            let repeats = !is_single && (name != "sums" || shape != SHAPES[1]);
            let name = format!("fold::lengths::{name}::{outer}x{len}x{inner}");
            tests.add_thorough(repeats, &name, move |site| test(site, shape));
        }
    }
    if is_gpu {
        add!(tests, long_scans_repeat_their_bits, nans_travel_along_a_scan);
        if is_single {
            add!(tests, broadcasts_past_32_bits);
        }
    }
    tests.add_thorough(true, "fold::lengths::long_scans_of_expressions", long_scans_of_expressions);
    tests.add_thorough(true, "fold::lengths::slope_of_a_long_product", slope_of_a_long_product);
    if is_single {
        add!(tests, long_sums_stay_accurate);
        // It needs a device with 80 GB.
        tests.add_or_ignore(true, "fold::lengths::past_32_bits", past_32_bits);
    }
}

fn draw(seed: u64, shape: Shape, value: impl Fn(&mut StdRng) -> Complex64) -> Vec<Complex64> {
    let mut rng = StdRng::seed_from_u64(seed);
    (0..shape.iter().product()).map(|_| value(&mut rng)).collect()
}

fn integer(rng: &mut StdRng) -> Complex64 {
    let bits: u8 = rng.random();
    c(f64::from(bits & 1), f64::from(bits >> 5) - 4.0)
}

fn turn(rng: &mut StdRng) -> Complex64 {
    [c(1.0, 0.0), c(0.0, 1.0), c(-1.0, 0.0), c(0.0, -1.0)][rng.random_range(0..4)]
}

/// What a loop along the middle axis holds at each element. `step` is given the element's position.
fn running<T: Copy>(shape: Shape, start: T, step: impl Fn(T, usize) -> T) -> Vec<T> {
    let [_, len, inner] = shape;
    let mut held = Vec::new();
    for at in 0..shape.iter().product() {
        held.push(step(if at / inner % len == 0 { start } else { held[at - inner] }, at));
    }
    held
}

/// The last element of each line.
fn ends<T: Copy>(held: &[T], [_, len, inner]: Shape) -> Vec<T> {
    held.chunks(len * inner).flat_map(|layer| &layer[(len - 1) * inner..]).copied().collect()
}

#[track_caller]
fn assert_rounded(site: &Site, found: ComplexTensor<3>, exact: &[Complex64]) {
    assert_equal(&found.values(), &exact.iter().map(|&z| site.round(z)).collect::<Vec<_>>());
}

fn sums(site: &Site, shape: Shape) {
    let values = draw(1, shape, |rng| integer(rng) + c(0.0, 0.5));
    let z = site.complex(&values, shape);
    let sums = running(shape, Complex64::ZERO, |sum, at| sum + values[at]);
    assert_rounded(site, z.clone().cumsum(1), &sums);
    assert_rounded(site, z.clone().sum_dim(1), &ends(&sums, shape));
    let squares = ends(&running(shape, 0.0, |sum, at| sum + values[at].norm_sqr()), shape);
    let norms: Vec<_> = squares.iter().map(|sum| sum.sqrt().into()).collect();
    site.assert_close(&z.l2_norm(1).values(), &norms, 2.0);
}

fn products(site: &Site, shape: Shape) {
    let mut values = draw(2, shape, turn);
    for (at, z) in values.iter_mut().enumerate() {
        *z *= [2.0, 1.0, 0.5][at / shape[2] % shape[1] % 3];
    }
    let z = site.complex(&values, shape);
    let products = running(shape, Complex64::ONE, |product, at| product * values[at]);
    assert_rounded(site, z.clone().cumprod(1), &products);
    assert_rounded(site, z.prod_dim(1), &ends(&products, shape));
}

fn recurrences(site: &Site, shape: Shape) {
    let (a, b) = (draw(3, shape, turn), draw(4, shape, integer));
    let states = running(shape, Complex64::ZERO, |h, at| a[at] * h + b[at]);
    let [a, b] = [a, b].map(|values| site.complex(&values, shape));
    assert_rounded(site, a.clone().linear_scan(b.clone(), 1), &states);
    let [a, b] = [a, b].map(|z| z.flip([1]).eval());
    assert_rounded(site, a.linear_scan_with(b, 1, ScanOptions::new().reverse()).flip([1]), &states);
}

/// Each line holds its greatest value about twice, anywhere.
fn extremes(site: &Site, shape @ [_, len, inner]: Shape) {
    let rare = |rng: &mut StdRng| f64::from(u8::from(rng.random_range(0..len) < 2));
    let values = draw(5, shape, |rng| integer(rng) * (1.0 - rare(rng)) + 8.0 * rare(rng));
    let key = |at: usize| (values[at].norm_sqr(), values[at].re, values[at].im);
    let better = |best: Option<_>, at| best.filter(|&best| key(best) >= key(at)).or(Some(at));
    let best: Vec<usize> =
        ends(&running(shape, None, better), shape).into_iter().flatten().collect();

    let (found, positions) = site.complex(&values, shape).max_dim_with_indices(1, Order::Magnitude);
    assert_equal(&found.values(), &best.iter().map(|&at| values[at]).collect::<Vec<_>>());
    let expected: Vec<_> = best.iter().map(|at| (at / inner % len) as i64).collect();
    assert_eq!(positions.into_data().iter::<i64>().collect::<Vec<_>>(), expected);
}

fn transposes(site: &Site, shape @ [a, b, c]: Shape) {
    let values = draw(6, shape, integer);
    let turned = coordinates([c, b, a]).map(|[k, j, i]| values[position([i, j, k], shape)]);
    let found = site.complex(&values, shape).swap_dims(0, 2).values();
    assert_equal(&found, &turned.collect::<Vec<_>>());
}

/// The terms are all positive, so that a plain loop would stall. They are a broadcast, which is past
/// the size of a buffer on Mesa, and so cannot have been stored.
fn long_sums_stay_accurate(site: &Site) {
    // Flex is not optimised in a test build.
    let side = if site.runtime == Runtime::Flex { 1 << 10 } else { 1 << 13 };
    let [a, b] = [1, 2].map(|seed| {
        let values = site.uniform(seed, side, 1.0).into_iter();
        values.map(|z| c(z.re.abs(), z.im.abs())).collect::<Vec<_>>()
    });
    let exact = a.iter().chain(&b).sum::<Complex64>() * side as f64;
    let terms = || site.complex(&a, [side, 1]) + site.complex(&b, [1, side]);
    let mut sums = vec![terms().sum()];
    if site.has_gpu() {
        let stored = terms().reshape([-1]);
        sums.extend([stored.clone().sum(), stored.cumsum(0).slice(s![-1])]);
    }
    for sum in sums {
        let error = (sum.values()[0] - exact).norm() / exact.norm();
        assert!(error < 1e-6, "the relative error is {error:e}");
    }
}

/// These values round, so a grouping that depended on timing would show.
fn long_scans_repeat_their_bits(site: &Site) {
    let z = site.vector(&site.uniform(7, 1 << 21, 1.0));
    let first = z.clone().cumsum(0).values();
    for _ in 0..3 {
        assert_identical(&z.clone().cumsum(0).values(), &first);
    }
}

/// A root of zero takes a rare path, so neighbouring units part ways.
fn long_scans_of_expressions(site: &Site) {
    let shape = [2, 20_001, 1];
    let roots =
        draw(8, shape, |rng| [c(0.0, 0.0), c(1.0, 0.0), c(0.0, 1.0)][rng.random_range(0..3)]);
    let squares: Vec<_> = roots.iter().map(|root| root * root).collect();
    let sums = running(shape, Complex64::ZERO, |sum, at| sum + roots[at]);
    assert_rounded(site, site.complex(&squares, shape).sqrt().cumsum(1), &sums);
    // This is about as long as one kernel gets, and its compilation needs a deep stack.
    let moduli: Vec<_> = squares.iter().map(|square| square.norm().into()).collect();
    let counts = running(shape, Complex64::ZERO, |sum, at| sum + moduli[at]);
    let deep = (0..10).fold(site.complex(&moduli, shape), |z, _| z.sqrt());
    assert_rounded(site, deep.cumsum(1), &counts);
}

/// It takes scans from both ends that leave out their own element.
fn slope_of_a_long_product(site: &Site) {
    let values = draw(9, [1, 20_001, 1], turn);
    let product: Complex64 = values.iter().product();
    let z = site.vector(&values).autodiff().require_grad();
    let [slope] = gradients(z.clone().prod(), site.vector(&[Complex64::ONE]), [&z]);
    assert_equal(&slope, &values.iter().map(|z| (product / z).conj()).collect::<Vec<_>>());
}

/// The two NaNs have every bit of the fraction set, which a kernel might take for a mark.
fn nans_travel_along_a_scan(site: &Site) {
    let (len, at) = (200_000, 5_000);
    let mut values = vec![Complex64::ZERO; len];
    values[at] = c(f64::from_bits(u64::MAX), f64::from_bits(u64::MAX >> 1));
    let z = site.vector(&values);
    values[at..].fill(c(NAN, NAN));
    assert_equal(&z.clone().cumsum(0).values(), &values);
    assert_equal(&z.clone().cumprod(0).values(), &values);
    assert_equal(&z.clone().linear_scan(z, 0).values(), &values);
}

/// WGSL has no 64-bit addresses.
fn broadcasts_past_32_bits(site: &Site) {
    let rows = 1 << 15;
    let (mut column, peak) = (vec![Complex64::ZERO; rows], c(3.0, 4.0));
    column[rows - 1] = peak;
    for columns in [1 << 15, 1 << 18] {
        let z = || site.complex(&column, [rows, 1]).expand([rows, columns]);
        assert_equal(&z().sum().values(), &[peak * columns as f64]);
        assert_equal(&z().mean_dim(1).values(), &column);
        assert_equal(&z().max(Order::Magnitude).values(), &[peak]);
        let positions = z().argmax(0, Order::Magnitude).float();
        assert_equal(&positions.values(), &vec![c(rows as f64 - 1.0, 0.0); columns]);
    }
}

/// More than 2^32 stored floats, or a refusal where a buffer cannot hold them.
fn past_32_bits(site: &Site) {
    let (rows, columns) = ((1 << 15) + 1, 1 << 16);
    let (len, limit) = (rows * columns, site.table.max_bytes());
    let zeros = || ComplexTensor::<2>::zeros([rows, columns], site.options());
    if 8 * len > limit {
        return assert_panics(zeros, &["zeros", &format!("at most {limit} bytes")]);
    }
    let (first, last) = (c(1.0, 2.0), c(3.0, -4.0));
    let end = |z: ComplexTensor<2>| z.slice(s![-1, -1]).values();
    let z = zeros().slice_fill(s![0, 0], first).slice_fill(s![-1, -1..;-1], last);
    assert_equal(&z.clone().sum().values(), &[first + last]);
    assert_equal(&end(z.clone().sum_dim(0)), &[last]);
    assert_equal(&end(z.clone().adjoint().eval()), &[last.conj()]);
    assert_equal(&end((z.clone() + 1).cumsum(1)), &[last + columns as f64]);
    assert_equal(&z.clone().fft(1).slice(s![-1, 0]).values(), &[last]);
    for width in [1, 64] {
        let ones = ComplexTensor::<2>::ones([columns, width], site.options());
        assert_equal(&end(z.clone().matmul(ones)), &[last]);
    }

    let z = z.reshape([1, len]);
    assert_equal(&end(z.clone().cumsum(1)), &[first + last]);
    let position = z.clone().argmax(1, Order::Magnitude);
    assert_eq!(position.clone().into_scalar::<i64>(), len as i64 - 1);
    let z = z.scatter(1, position.clone(), site.complex(&[first], [1, 1]), Update::Add);
    assert_equal(&z.gather(1, position).values(), &[first + last]);
}
