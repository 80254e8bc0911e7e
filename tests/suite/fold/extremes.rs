//! Maxima and minima of lines that are full of ties, against a sort of small whole numbers.

use burn_argand::Order;
use num_complex::Complex64;

use crate::site::{NAN, Site, Values, assert_identical, c};
use crate::{Tests, add};

const LINES: usize = 24;

pub fn add(tests: &mut Tests) {
    add!(tests, ties_are_settled_alike_at_every_scale, the_first_nan_wins);
}

/// Parts from -2 to 2, with zeros of both signs. The first lines have only zeros in one part, or in both.
fn small_numbers(site: &Site, len: usize) -> Vec<Complex64> {
    let numbers = site.uniform(len as u64, LINES * len, 2.4).into_iter().enumerate();
    let rounded = numbers.map(|(at, z)| {
        let [re, im] = [1, 2].map(|bit| f64::from(at / len > 7 || (at / len) & bit != 0));
        c((z.re * re).round(), (z.im * im).round())
    });
    rounded.collect()
}

/// It rises with the order, in which the two zeros are equal.
fn key(z: Complex64, order: Order) -> [i32; 3] {
    let square = if order == Order::Magnitude { z.norm_sqr() as i32 } else { 0 };
    [square, z.re as i32, z.im as i32]
}

/// Both extremes of each line, whose elements are adjacent in memory and then are not.
fn assert_extremes(site: &Site, values: &[Complex64], order: Order, [max, min]: [Vec<usize>; 2]) {
    let len = values.len() / LINES;
    let across: Vec<_> =
        (0..values.len()).map(|at| values[at % LINES * len + at / LINES]).collect();
    for (z, dim) in
        [(site.complex(values, [LINES, len]), 1), (site.complex(&across, [len, LINES]), 0)]
    {
        let found =
            [z.clone().max_dim_with_indices(dim, order), z.min_dim_with_indices(dim, order)];
        for ((found, positions), expected) in found.into_iter().zip([&max, &min]) {
            let positions: Vec<i64> = positions.into_data().iter().collect();
            assert!(
                positions.iter().map(|&at| at as usize).eq(expected.iter().copied()),
                "{order:?} gives {positions:?}, not {expected:?}"
            );
            let chosen: Vec<_> =
                values.chunks(len).zip(expected).map(|(line, &at)| line[at]).collect();
            assert_identical(&found.values(), &chosen);
        }
    }
}

fn ties_are_settled_alike_at_every_scale(site: &Site) {
    let tiny = site.smallest_normal();
    for len in [70, 9000] {
        let numbers = small_numbers(site, len);
        for order in [Order::Magnitude, Order::Lexicographic] {
            let (mut max, mut min) = (Vec::new(), Vec::new());
            for line in numbers.chunks(len) {
                max.extend((0..len).rev().max_by_key(|&at| key(line[at], order)));
                min.extend((0..len).min_by_key(|&at| key(line[at], order)));
            }
            for scale in [1.0, tiny, tiny.recip()] {
                let values: Vec<_> = numbers.iter().map(|z| z * scale).collect();
                assert_extremes(site, &values, order, [max.clone(), min.clone()]);
            }
        }
    }
}

fn the_first_nan_wins(site: &Site) {
    let len = 9000;
    let (mut values, mut firsts) = (site.uniform(1, LINES * len, 1.0), Vec::new());
    for (at, line) in values.chunks_mut(len).enumerate() {
        let first = at * 371;
        line[first] = if at % 2 == 0 { c(NAN, 0.5) } else { c(0.5, NAN) };
        line[first + 1 + at] = c(NAN, 1.0);
        firsts.push(first);
    }
    for order in [Order::Magnitude, Order::Lexicographic] {
        assert_extremes(site, &values, order, [firsts.clone(), firsts.clone()]);
    }
}
