//! Seeded chains of transposes, flips and slices, against a list of the positions that they show.

use burn::tensor::{DType, Slice};
use burn_argand::ComplexTensor;
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::map::properties::small_integers;
use crate::site::{Site, Values, assert_equal, coordinates, gradients, position};
use crate::{Tests, add};

const SHAPE: [usize; 3] = [5, 6, 8];
const LEN: usize = 240;

pub fn add(tests: &mut Tests) {
    add!(tests, a_join_reads_repeats_and_frames);
    for seed in 0..24 {
        let repeats = seed >= 4 || tests.site.dtype != DType::F32;
        tests.add_thorough(repeats, &format!("shape::windows::chain_{seed}"), move |site| {
            chain(site, seed)
        });
    }
}

/// The last piece needs a gradient, and the views beside it do not.
fn a_join_reads_repeats_and_frames(site: &Site) {
    let values = small_integers(0, 4);
    let (z, leaf) = (site.vector(&values), site.complex(&values, [2, 2]).autodiff().require_grad());
    let repeats = z.clone().narrow(0, 3, 1).reshape([1, 1]).expand([3, 2]);
    let rows = ComplexTensor::cat(vec![z.unfold::<2>(0, 2, 1), repeats.clone()], 1);
    assert_equal(&rows.values(), &[0, 1, 3, 3, 1, 2, 3, 3, 2, 3, 3, 3].map(|at| values[at]));

    let weights = small_integers(1, 10);
    let joined = ComplexTensor::cat(vec![repeats, leaf.clone()], 0);
    let [found] = gradients(joined, site.complex(&weights, [5, 2]), [&leaf]);
    assert_equal(&found, &weights[6..]);
}

/// Applies a random op to the tensor, and to the positions that it shows.
fn turn(rng: &mut StdRng, z: ComplexTensor<3>, shown: &[usize]) -> (ComplexTensor<3>, Vec<usize>) {
    let (shape, axis) = (z.dims(), rng.random_range(0..3));
    let (mut axes, mut kept) = ([0, 1, 2], (0..shape[axis]).collect::<Vec<_>>());
    let z = match rng.random_range(0..4) {
        0 => {
            axes.shuffle(rng);
            z.permute(axes)
        }
        1 => {
            kept.reverse();
            z.flip([axis])
        }
        _ => {
            let start = rng.random_range(0..shape[axis].div_ceil(2));
            let step: isize = [1, 1, 2, -1, -3][rng.random_range(0..5)];
            kept.drain(..start);
            if step < 0 {
                kept.reverse();
            }
            kept = kept.into_iter().step_by(step.unsigned_abs()).collect();
            z.slice_dim(axis, Slice::new(start as isize, None, step))
        }
    };
    let source = |at: [usize; 3]| {
        let mut before = [0; 3];
        (0..3).for_each(|own| before[axes[own]] = at[own]);
        before[axis] = kept[before[axis]];
        shown[position(before, shape)]
    };
    let shown = coordinates(z.dims()).map(source).collect();
    (z, shown)
}

fn chain(site: &Site, seed: u64) {
    let values = small_integers(seed, LEN);
    let turned = |z| {
        let mut rng = StdRng::seed_from_u64(seed);
        (0..4).fold((z, (0..LEN).collect::<Vec<_>>()), |(z, shown), _| turn(&mut rng, z, &shown))
    };
    let leaf = site.complex(&values, SHAPE).autodiff().require_grad();
    let (z, shown) = turned(leaf.clone());
    let expected: Vec<_> = shown.iter().map(|&at| values[at]).collect();

    // The sum and the product read through the window, and only then is it stored.
    assert_equal(&z.clone().sum().values(), &[site.round(expected.iter().sum())]);
    let weights = small_integers(seed + 1, shown.len());
    let mut slopes = vec![Complex64::ZERO; LEN];
    shown.iter().zip(&weights).for_each(|(&at, weight)| slopes[at] = 2.0 * weight);
    let [found] = gradients(z.clone() * 2, site.complex(&weights, z.dims()), [&leaf]);
    assert_equal(&found, &slopes);
    assert_equal(&z.values(), &expected);

    // So does a join, without autodiff.
    let (z, _) = turned(site.complex(&values, SHAPE));
    assert_equal(&ComplexTensor::cat(vec![z.clone(), z], 0).values(), &expected.repeat(2));
}
