//! What is particular to Flex: its threads, its reused buffers, and its choice of loops.

use std::f64::consts::TAU;

use burn::tensor::{DType, s};
use burn_argand::{ComplexTensor, FftOptions, FftTensorExt, GatherOptions, Update};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::devices::Runtime;
use crate::matmul::{defined, whole};
use crate::site::{NAN, Site, Values, assert_equal, assert_identical, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.runtime != Runtime::Flex {
        return;
    }
    add!(tests, products_in_any_layout, a_shared_input_is_not_written_over);
    if tests.site.dtype == DType::F32 {
        add!(tests, bits_do_not_depend_on_threads, a_reused_buffer_shows_nothing_old);
        add!(tests, a_long_product_keeps_its_range, products_of_every_small_width);
        add!(tests, a_wide_adjoint, real_transforms_of_every_short_length);
    }
}

fn bits_do_not_depend_on_threads(site: &Site) {
    let z = site.complex(&site.uniform(0, 66_000, 1.0), [3, 1100, 20]).sign().eval();
    let indices: Vec<i64> = (0..66_000).map(|at| at * at % 7).collect();
    let results = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (z, long) = (|| z.clone(), z.clone().reshape([4, 16_500]));
        pool.install(|| {
            [
                z().sum().values(),
                z().prod().values(),
                z().mean_dim(1).values(),
                z().cumsum(1).values(),
                long.clone().matmul(long.adjoint()).values(),
                z().scatter(1, site.ints(&indices, [3, 1100, 20]), z(), Update::Add).values(),
            ]
        })
    };
    for (alone, shared) in results(1).iter().zip(results(5)) {
        assert_identical(&shared, alone);
    }
}

/// Each op is given the buffer of a tensor of NaNs, and must write all of it.
fn a_reused_buffer_shows_nothing_old(site: &Site) {
    for len in [64, 1 << 14] {
        let (one, outside) = (site.vector(&[c(1.0, 0.0)]), site.ints(&vec![5; len], [len]));
        let zero = site.vector(&[Complex64::ZERO]);
        let ops: [&dyn Fn() -> ComplexTensor<1>; 3] = [
            &|| one.clone().gather_with(0, outside.clone(), GatherOptions::new().unchecked()),
            &|| zero.clone().pad([(0, len - 1)], 0),
            &|| zero.clone().fft_with(0, FftOptions::new().length(len)),
        ];
        for op in ops {
            drop(
                [(); 3]
                    .map(|()| ComplexTensor::<1>::full([len], c(NAN, NAN), site.options()).eval()),
            );
            assert_equal(&op().values(), &vec![Complex64::ZERO; len]);
        }
    }
}

fn a_shared_input_is_not_written_over(site: &Site) {
    let values = whole(1, 600);
    let z = site.vector(&values);
    let doubled: Vec<_> = values.iter().map(|z| z * 2.0).collect();
    // A clone, another tensor on the same buffer, and a part of that buffer.
    assert_equal(&(z.clone() * 2).values(), &doubled);
    assert_equal(&(z.clone().reshape([2, 300]) * 2).values(), &doubled);
    assert_equal(&(z.clone().slice(s![..300]).eval() * 2).values(), &doubled[..300]);
    drop(z.clone().reshape([2, 300]).fft(0).values());
    assert_equal(&z.clone().values(), &values);
    // The last handle is written over, also where an op reads it twice or takes its rare path.
    assert_equal(&(z.clone() + z).values(), &doubled);
    let infinite = site.vector(&[c(f64::INFINITY, NAN), c(1.0, 2.0)]) * c(0.0, 1.0);
    let found = infinite.values();
    assert!(found[0].im.is_infinite(), "{}", found[0]);
    assert_equal(&found[1..], &[c(-2.0, 1.0)]);
}

/// Neighbouring factors overflow and vanish together, though the whole product is `i`.
fn a_long_product_keeps_its_range(site: &Site) {
    for power in [10, 40, 100] {
        let factor = |at: usize| c(2f64.powi(if at < 1024 { power } else { -power }), 0.0);
        let factors: Vec<_> = (0..2048).map(factor).chain([c(0.0, 1.0)]).collect();
        assert_equal(&site.vector(&factors).prod().values(), &[c(0.0, 1.0)]);
    }
}

/// Seeded sizes on both sides of each threshold, with the axes of every array in any order.
fn products_in_any_layout(site: &Site) {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut rng = StdRng::seed_from_u64(0);
    let mut cases = 0;
    while cases < 120 {
        let mut pick = |among: &[usize]| among[rng.random_range(0..among.len())];
        let (sides, terms) = ([1, 1, 2, 4, 5, 17, 131], [1, 3, 4, 5, 16, 33, 300, 2100, 4500]);
        let shape @ [batch, m, k, n] =
            [pick(&[1, 1, 3, 18, 260]), pick(&sides), pick(&terms), pick(&sides)];
        if batch * m * k * n > 60_000 {
            continue;
        }
        cases += 1;
        // A third of the cases have the batch last in all three, where the lanes run across it.
        let orders = [(); 3].map(|()| {
            ORDERS[if cases % 3 == 0 { pick(&[3, 5]) } else { pick(&[0, 1, 2, 3, 4, 5]) }]
        });
        let (a, b) = (whole(cases, batch * m * k), whole(cases + 1000, batch * k * n));
        let mut stored = |values: &[Complex64], shape, order: [usize; 3]| {
            let is_conjugated = pick(&[0, 1]) == 1;
            let conj = |z: ComplexTensor<3>| if is_conjugated { z.conj() } else { z };
            conj((conj(site.complex(values, shape).permute(order)) * 1).eval()).into()
        };
        let operands = [stored(&a, [batch, m, k], orders[0]), stored(&b, [batch, k, n], orders[1])];
        let labels = |all: &str, at: usize| orders[at].map(|axis| &all[axis..=axis]).concat();
        let equation = format!("{},{}->{}", labels("bmk", 0), labels("bkn", 1), labels("bmn", 2));
        let back = [0, 1, 2].map(|axis| orders[2].iter().position(|&own| own == axis).unwrap());
        let found = ComplexTensor::<3>::einsum(&equation, operands).permute(back).values();
        let expected: Vec<_> = defined(&a, &b, shape).into_iter().map(|z| site.round(z)).collect();
        assert!(found == expected, "{equation} of {shape:?}");
    }
}

fn products_of_every_small_width(site: &Site) {
    for n in 1..36 {
        let (a, b) = (whole(1, 2 * 3 * 7), whole(2, 2 * 7 * n));
        let found = site.complex(&a, [2, 3, 7]).matmul(site.complex(&b, [2, 7, n]));
        assert_equal(&found.values(), &defined(&a, &b, [2, 3, 7, n]));
    }
}

/// The terms of its left factor lie so far apart that they are packed.
fn a_wide_adjoint(site: &Site) {
    let (m, k, n) = (260, 70, 6);
    let (a, b) = (whole(1, m * k), whole(2, k * n));
    let stored: Vec<_> = (0..k * m).map(|at| a[at % m * k + at / m].conj()).collect();
    let found = site.complex(&stored, [k, m]).adjoint().matmul(site.complex(&b, [k, n]));
    assert_equal(&found.values(), &defined(&a, &b, [1, m, k, n]));
}

fn real_transforms_of_every_short_length(site: &Site) {
    for len in 1..72 {
        let samples: Vec<f64> = whole(3, 2 * len).iter().map(|z| z.re).collect();
        let bin = |line: &[f64], bin: usize| -> Complex64 {
            let root = |at: usize| Complex64::cis(-TAU * (at * bin) as f64 / len as f64);
            line.iter().enumerate().map(|(at, x)| x * root(at)).sum()
        };
        let lines = samples.chunks(len);
        let bins: Vec<_> =
            lines.flat_map(|line| (0..=len / 2).map(move |at| bin(line, at))).collect();
        let what = format!("a length of {len}");
        assert_near(&site.real(&samples, [2, len]).rfft(1).values(), &bins, 1e-6, &what);
        let back =
            site.complex(&bins, [2, len / 2 + 1]).irfft_with(1, FftOptions::new().length(len));
        let samples: Vec<_> = samples.into_iter().map(Complex64::from).collect();
        assert_near(&back.values(), &samples, 1e-6, &what);
    }
}
