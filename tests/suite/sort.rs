//! Sorts of every length, against the standard library's stable sort.

use core::cmp::Ordering;

use burn::tensor::{DType, Int, Tensor};
use burn_argand::Order::{self, Lexicographic, Magnitude};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::site::{INF, NAN, Site, Values, assert_identical, c};
use crate::{Tests, add};

/// Each is sorted along its middle axis. They lie on both sides of each length at which the kernels change.
const SHAPES: [[usize; 3]; 16] = [
    [3, 4, 2],
    [300, 9, 1],
    [70, 17, 3],
    [3, 1, 2],
    [5, 32, 1],
    [2, 33, 3],
    [3, 128, 1],
    [7, 129, 1],
    [2, 256, 2],
    [3, 600, 1],
    [2, 2048, 1],
    [3, 4096, 1],
    [2, 4097, 2],
    [1, 16385, 1],
    [2, 40_000, 1],
    [1, 300_001, 1],
];

pub fn add(tests: &mut Tests) {
    add!(tests, the_whole_range, neighbours_are_told_apart, no_elements_or_no_numbers);
    for shape @ [_, len, _] in SHAPES {
        let repeats = len > 20_000 || (tests.site.dtype != DType::F32 && len != 600);
        tests.add_thorough(repeats, &format!("sort::lines_of_{len}"), move |site| {
            lines(site, shape)
        });
    }
}

fn positions<const D: usize>(found: Tensor<D, Int>) -> Vec<usize> {
    found.into_data().iter::<i64>().map(|at| at as usize).collect()
}

fn compare(a: Complex64, b: Complex64, order: Order) -> Ordering {
    let key = |z: Complex64| match order {
        _ if z.is_nan() => (true, 0.0, 0.0),
        Magnitude => (false, z.norm_sqr(), 0.0),
        _ => (false, z.re, z.im),
    };
    key(a).partial_cmp(&key(b)).unwrap()
}

/// Small whole parts have many ties, and exact squares. Other parts fill every digit of a lexicographic key.
fn lines(site: &Site, shape @ [outer, len, inner]: [usize; 3]) {
    let (mut rng, count) = (StdRng::seed_from_u64(len as u64), outer * len * inner);
    let mut part = |most: i32| match rng.random_range(0..200) {
        0 => NAN,
        1 => -0.0,
        2 => -INF,
        _ => f64::from(rng.random_range(-most..=most)),
    };
    let whole: Vec<_> = (0..count).map(|_| c(part(3), part(100))).collect();
    let mixed = site.uniform(1, count, 9.0).into_iter().zip(&whole).enumerate();
    let mixed: Vec<_> = mixed.map(|(at, (z, tied))| [z, c(tied.re, z.im), *tied][at % 3]).collect();

    for (values, order) in [(whole, Magnitude), (mixed, Lexicographic)] {
        let z = site.complex(&values, shape);
        let results = [
            (false, len, z.clone().sort_with_indices(1, order)),
            (true, len, z.clone().sort_descending_with_indices(1, order)),
            (true, len.div_ceil(3), z.topk_with_indices(len.div_ceil(3), -2, order)),
        ];
        for (is_descending, kept, (sorted, found)) in results {
            let (mut places, mut expected) =
                (vec![0; outer * kept * inner], vec![c(0.0, 0.0); outer * kept * inner]);
            for (layer, column) in (0..outer * inner).map(|line| (line / inner, line % inner)) {
                let value = |at: usize| values[(layer * len + at) * inner + column];
                let mut line: Vec<usize> = (0..len).collect();
                line.sort_by(|&a, &b| match is_descending {
                    true => compare(value(b), value(a), order),
                    false => compare(value(a), value(b), order),
                });
                for (rank, &at) in line[..kept].iter().enumerate() {
                    let to = (layer * kept + rank) * inner + column;
                    (places[to], expected[to]) = (at, value(at));
                }
            }
            assert_eq!(sorted.dims(), [outer, kept, inner]);
            assert_identical(&sorted.values(), &expected);
            assert!(positions(found) == places, "the positions differ by {order:?}");
        }
    }
}

/// A shuffle of `ascending` must be undone.
#[track_caller]
fn assert_restored(site: &Site, ascending: &[Complex64], order: Order) {
    let mut shuffled = ascending.to_vec();
    shuffled.shuffle(&mut StdRng::seed_from_u64(0));
    assert_identical(&site.vector(&shuffled).sort(0, order).values(), ascending);
}

/// Most of these moduli have no square in the precision, and the largest are past its range themselves.
fn the_whole_range(site: &Site) {
    let largest = site.dtype.finfo().unwrap().max;
    let least =
        site.smallest_normal() * if site.flushes_subnormals() { 1.0 } else { site.epsilon() };
    let doubled = core::iter::successors(Some(least), |x| Some(2.0 * x).filter(|&x| x < largest));
    let sizes: Vec<f64> = doubled.chain([largest]).collect();

    let by_modulus = sizes.iter().flat_map(|&x| [c(0.0, -x), c(x, x)]);
    let all: Vec<_> =
        [c(0.0, 0.0)].into_iter().chain(by_modulus).chain([c(1.0, -INF), c(NAN, 0.0)]).collect();
    assert_restored(site, &all, Magnitude);

    let line: Vec<f64> = [-INF]
        .into_iter()
        .chain(sizes.iter().rev().map(|x| -x))
        .chain([0.0])
        .chain(sizes.clone())
        .chain([INF])
        .collect();
    assert_restored(site, &line.iter().map(|&x| c(x, -x)).collect::<Vec<_>>(), Lexicographic);
    assert_restored(site, &line.iter().map(|&x| c(-1.0, x)).collect::<Vec<_>>(), Lexicographic);
}

fn neighbours_are_told_apart(site: &Site) {
    let line = || (0..100).map(|steps| 1.0 + f64::from(steps) * site.epsilon());
    assert_restored(site, &line().map(|x| c(0.0, -x)).collect::<Vec<_>>(), Magnitude);
    assert_restored(site, &line().map(|x| c(x, -x)).collect::<Vec<_>>(), Lexicographic);
    assert_restored(site, &line().map(|x| c(2.0, x)).collect::<Vec<_>>(), Lexicographic);
}

fn no_elements_or_no_numbers(site: &Site) {
    assert_eq!(site.complex(&[], [2, 0]).sort(1, Magnitude).values(), []);
    assert_eq!(site.complex(&[], [0, 2]).argsort(1, Magnitude).dims(), [0, 2]);
    let z = site.vector(&[c(1.0, 0.0), c(0.0, NAN), c(2.0, 0.0), c(NAN, 0.0), c(0.0, 0.0)]);
    assert_eq!(z.clone().topk(0, 0, Lexicographic).values(), []);
    assert_eq!(positions(z.median_with_indices(0, Lexicographic).1), [1]);
}
