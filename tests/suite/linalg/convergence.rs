//! Structured matrices, on which shifts stall, blocks split and products underflow.

use burn::tensor::DType;
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::cases::{I, L, O};
use super::decompositions::CHECKS;
use super::matrix::Matrix;
use crate::Tests;
use crate::site::Site;

const KINDS: u64 = 14;

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        return;
    }
    let is_fast = tests.site.has_gpu() || !cfg!(debug_assertions);
    for (side, rounds) in [(2, 8), (3, 8), (7, 2), (21, 1), (64, 0), (75, 0), (150, 0)] {
        let count = KINDS * if is_fast { 2 + 100 * rounds } else { rounds.max(1) };
        for (op, check) in CHECKS {
            let name = format!("linalg::convergence::{op}_{side}x{side}");
            let test = move |site: &Site| {
                check(
                    site,
                    &(0..count)
                        .map(|seed| structured(site, seed, side).rounded(site))
                        .collect::<Vec<_>>(),
                );
            };
            match rounds {
                0 => tests.add_or_ignore(!is_fast, &name, test),
                _ => tests.add_thorough(side != 3 || tests.site.dtype != DType::F32, &name, test),
            }
        }
    }
}

fn structured(site: &Site, seed: u64, side: usize) -> Matrix {
    let (mut rng, random) = (StdRng::seed_from_u64(seed), Matrix::random(site, seed, [side; 2]));
    let mut order: Vec<_> = (0..side).collect();
    order.shuffle(&mut rng);
    // From the first row to the last, it falls by up to the cube of an epsilon.
    let slope = site.epsilon().powf(rng.random_range(0.0..3.0) / side as f64);
    let (tiny, unit) =
        (site.epsilon().powf(rng.random_range(0.3..1.5)), I.powu(rng.random_range(0..4)));
    let graded = |at: usize| slope.powi(if unit.im == 0.0 { at } else { side - 1 - at } as i32);
    let only = |is_there: bool, z: Complex64| if is_there { z } else { O };
    random.map(|row, column, z| match seed % KINDS {
        0 => only(seed > 0 && rng.random_ratio(2, side as u32), L),
        1 => unit,
        2 => only(order[row] == column, unit),
        3 => only((column + 1) % side == row, unit),
        // A Jordan block, out of order and with a small corner.
        4 => {
            only(order[row] == order[column] + 1, L)
                + only(row == column, unit)
                + only(order[row] + side - 1 == order[column], L * tiny)
        }
        5 => Complex64::new(z.re.round(), z.im.round()),
        6 => z * graded(row) * graded(column),
        7 => z * graded(row),
        8 => only(row.abs_diff(column) <= 1, z * graded(row)),
        9 => only(row == column, L) + z * tiny,
        // Wilkinson's matrices, glued together.
        10 => {
            only(row == column, L * (row % 21).abs_diff(10) as f64)
                + only(
                    row.abs_diff(column) == 1,
                    L * if row.max(column) % 21 == 0 { tiny } else { 1.0 },
                )
        }
        11 => only(
            row + 1 == column || (row == column && z.re > 0.0) || row == column + 1 && z.im > 0.5,
            L,
        ),
        12 => only(row >= column, z),
        _ => Complex64::cis(core::f64::consts::TAU * (row * column % side) as f64 / side as f64),
    })
}
