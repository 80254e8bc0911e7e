//! The error bound of both types, on typical inputs and on hard ones.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use burn::tensor::{DType, s};
use burn_argand::{ComplexTensor, Nufft, NufftOptions, OneLess, Rank};
use num_complex::Complex64;

use super::case::{Case, assert_within, finest, norm, pairwise_sum, wave};
use crate::site::{Site, Values, assert_identical, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        one_axis,
        two_axes,
        three_axes,
        known_values,
        far_points,
        crowded_points,
        views_and_nothing
    );
    let is_slow = cfg!(debug_assertions) && !tests.site.has_gpu();
    let thorough: [(_, fn(&Site)); 3] = [
        ("every_width", every_width),
        ("corner_modes", corner_modes),
        ("the_same_bits", the_same_bits),
    ];
    for (name, test) in thorough {
        tests.add_thorough(true, &format!("nufft::accuracy::{name}"), test);
    }
    let large: [(_, fn(&Site)); 4] = [
        ("millions_of_modes", millions_of_modes),
        ("a_large_adjoint", a_large_adjoint),
        ("waves_and_slabs", waves_and_slabs),
        ("millions_at_one_place", millions_at_one_place),
    ];
    for (name, test) in large {
        tests.add_or_ignore(is_slow, &format!("nufft::accuracy::{name}"), test);
    }
    let lacks_gpu = !tests.site.has_gpu() || tests.site.dtype == DType::F64;
    tests.add_or_ignore(lacks_gpu, "nufft::accuracy::the_benchmarks_sizes", the_benchmarks_sizes);
}

fn both_ways() -> [NufftOptions; 2] {
    [NufftOptions::new(), NufftOptions::new().deterministic()]
}

fn one_axis(site: &Site) {
    for options in both_ways() {
        for (modes, points) in [(1, 3), (2, 1), (7, 40), (100, 1500), (1001, 300)] {
            Case::uniform(site, [modes], points).check(options.clone(), finest(site), 2, 64);
        }
    }
}

fn two_axes(site: &Site) {
    for options in both_ways() {
        for (modes, points) in [([1, 5], 9), ([37, 24], 3000)] {
            Case::uniform(site, modes, points).check(options.clone(), finest(site), 3, 40);
        }
    }
}

fn three_axes(site: &Site) {
    for options in both_ways() {
        Case::uniform(site, [17, 6, 13], 700).check(options.clone(), finest(site), 2, 40);
        Case::radial(site, [17, 6, 13], 50, 32).check(options, finest(site), 1, 40);
    }
    // Its tiles take several waves.
    Case::uniform(site, [48; 3], 2000).check(
        NufftOptions::new().deterministic(),
        finest(site),
        1,
        6,
    );
}

fn every_width(site: &Site) {
    let tolerances =
        (0..=13).map(|digits| 10f64.powi(-digits)).filter(|&own| own > 0.9 * finest(site));
    for (tolerance, options) in tolerances.zip(both_ways().into_iter().cycle()) {
        Case::uniform(site, [45], 200).check(options.clone(), tolerance, 1, 45);
        Case::uniform(site, [20, 15], 200).check(options.clone(), tolerance, 1, 40);
        Case::uniform(site, [10, 12, 12], 60).check(options, tolerance, 1, 40);
    }
}

fn known_values(site: &Site) {
    let at = |x: f64, image: &[Complex64]| {
        let case = Case::new(site, [image.len()], [[x]]);
        case.plan(NufftOptions::new()).forward(case.images(image)).values()[0]
    };
    assert!(
        (at(FRAC_PI_2, &[c(1.0, 0.0), c(2.0, 0.0), c(0.0, 3.0)]) - c(5.0, 1.0)).norm()
            < 15.0 * finest(site)
    );
    // A product with the cells for each radian would lose the phase in f32.
    let mut image = vec![c(0.0, 0.0); 1 << 16];
    image[(1 << 15) + 30_000] = c(1.0, 0.0);
    let found = at(3.0, &image);
    assert!((found - c(0.940621, 0.339457)).norm() < 3e-5);
    assert!((found - wave(-30_000.0, 3.0)).norm() < 3.0 * finest(site));
}

/// The error is largest for the mode in a corner, where all axes add theirs. Each point is held to the bound.
fn corner_modes(site: &Site) {
    fn check<const N: usize, const D: usize>(site: &Site, tolerance: f64)
    where
        Rank<N>: OneLess<D>,
    {
        let case =
            Case::new(site, [24; N], (0..64).map(|step| [f64::from(step) / 64.0 * TAU / 48.0; N]));
        let mut image = vec![c(0.0, 0.0); case.mode_count()];
        image[0] = c(1.0, 0.0);
        let found = case
            .plan(NufftOptions::new().tolerance(tolerance))
            .forward(case.images(&image))
            .values();
        for (found, point) in found.into_iter().zip(&case.points) {
            let exact = point.iter().map(|&x| wave(12.0, x)).product();
            assert_within(
                &[found],
                &[exact],
                &image[..1],
                tolerance,
                &format!("the corner of {N} axes"),
            );
        }
    }
    for tolerance in [finest(site), 1e-3] {
        check::<1, 2>(site, tolerance);
        check::<2, 3>(site, tolerance);
        check::<3, 4>(site, tolerance);
    }
}

fn far_points(site: &Site) {
    let (largest, tiny) =
        if site.dtype == DType::F64 { (1e300, 1e-310) } else { (f32::MAX.into(), 1e-42) };
    let sizes =
        [0.0, tiny, 1e-9, PI, TAU, 1000.1, 6399.9, 6400.5, 1.599e6, 1.7e6, 3e9, 1e20, largest];
    let points = sizes.into_iter().flat_map(|x| [[x], [-x]]);
    Case::new(site, [1 << 16], points).check(NufftOptions::new(), finest(site), 1, 26);
}

/// Equal terms are the worst case of a sum, since their rounding errors have one sign.
fn at_one_place<const N: usize, const D: usize>(site: &Site, modes: [usize; N], count: usize)
where
    Rank<N>: OneLess<D>,
{
    for options in both_ways() {
        let (one, value) = (Case::new(site, modes, [[0.7; N]]), site.round(c(0.3, -1.1)));
        let plan = Nufft::new(one.angles().repeat_dim(1, count), modes, options);
        let found = plan.adjoint(ComplexTensor::full([1, count], value, site.options())).values();
        let total = [value * count as f64];
        assert_within(
            &found,
            &one.adjoint(&total),
            &total,
            finest(site),
            &format!("{count} points at one place"),
        );
    }
}

fn crowded_points(site: &Site) {
    at_one_place(site, [100], 270_000);
    at_one_place(site, [37, 24], 5000);
}

/// The smaller count is the most that atomics add up.
fn millions_at_one_place(site: &Site) {
    at_one_place(site, [1 << 10], (site.table.max_bytes() / 16).min(1 << 24));
    at_one_place(site, [100], 261_000);
    at_one_place(site, [37, 24], 261_000);
    at_one_place(site, [17, 6, 13], 261_000);
}

fn views_and_nothing(site: &Site) {
    let case = Case::uniform(site, [37, 24], 50);
    let plan = Nufft::new(
        case.angles().transpose().add_scalar(0).transpose(),
        case.modes,
        NufftOptions::new(),
    );
    let wide = site.complex(&site.uniform(3, 24 * 40, 1.0), [1, 24, 40]);
    let image = wide.slice(s![.., .., 2..39]).swap_dims(1, 2).conj();
    let (found, image) = (plan.forward(image.clone()).values(), image.values());
    assert_within(&found, &case.forward(&image), &image, finest(site), "a view");

    assert_eq!(plan.forward(ComplexTensor::zeros([0, 37, 24], site.options())).dims(), [0, 50]);
    assert_eq!(plan.normal(ComplexTensor::zeros([0, 37, 24], site.options())).dims(), [0, 37, 24]);
    let (ones, zeros) =
        (|shape| ComplexTensor::<2>::ones(shape, site.options()), |len| vec![c(0.0, 0.0); len]);
    let no_points = Case::new(site, [3], []).plan(NufftOptions::new());
    assert_eq!(no_points.forward(ones([2, 3])).dims(), [2, 0]);
    assert_eq!(no_points.adjoint(ones([2, 0])).values(), zeros(6));
    assert_eq!(no_points.normal(ones([2, 3])).values(), zeros(6));
    assert_eq!(no_points.density(2).dims(), [0]);
    let no_modes = Case::uniform(site, [0], 4).plan(NufftOptions::new());
    assert_eq!(no_modes.forward(ones([2, 0])).values(), zeros(8));
    assert_eq!(no_modes.adjoint(ones([2, 4])).dims(), [2, 0]);
}

fn the_same_bits(site: &Site) {
    let case = Case::radial(site, [37, 24], 200, 64);
    let samples = case.samples(&site.uniform(0, 2 * case.points.len(), 1.0));
    let run = || case.plan(NufftOptions::new().deterministic()).adjoint(samples.clone()).values();
    let first = run();
    (0..3).for_each(|_| assert_identical(&run(), &first));
}

fn millions_of_modes(site: &Site) {
    Case::uniform(site, [1 << 20], 5000).check(NufftOptions::new(), finest(site), 1, 16);
    // Its FFT takes three passes on a GPU.
    let most = site.table.max_bytes() / site.dtype.size() / 4;
    Case::uniform(site, [most.min(1 << 23)], 5000).check(NufftOptions::new(), finest(site), 1, 4);
}

fn a_large_adjoint(site: &Site) {
    let side = if site.table.max_bytes() >> 24 < 2 * site.dtype.size() { 96 } else { 128 };
    let case = Case::uniform(site, [side; 3], 200_000);
    let (image, samples) =
        (site.uniform(1, case.mode_count(), 1.0), site.uniform(2, case.points.len(), 1.0));
    let plan = case.plan(NufftOptions::new().tolerance(1e-3));
    let (forward, adjoint) =
        (plan.forward(case.images(&image)).values(), plan.adjoint(case.samples(&samples)).values());
    let inner = |a: &[Complex64], b: &[Complex64]| {
        pairwise_sum(&a.iter().zip(b).map(|(a, b)| a.conj() * b).collect::<Vec<_>>())
    };
    let gap = (inner(&forward, &samples) - inner(&image, &adjoint)).norm();
    // Both are sums of random terms, and so about this large.
    let size = norm(&forward) * norm(&samples) / (samples.len() as f64).sqrt();
    assert!(gap < 30.0 * site.epsilon() * size, "they differ by {gap:e} of {size:e}");
}

/// More tiles than one wave holds, and more grids than one slab.
fn waves_and_slabs(site: &Site) {
    let options = || NufftOptions::new().deterministic();
    Case::uniform(site, [600_000], 300_000).check(options(), 1e-5, 1, 8);
    Case::uniform(site, [700, 500], 300_000).check(options(), 1e-5, 2, 8);
    Case::uniform(site, [50, 70, 45], 100_000).check(options(), 1e-5, 1, 8);
    Case::uniform(site, [2, 200, 200], 100_000).check(options(), 1e-5, 1, 8);
    Case::uniform(site, [1 << 19], 1000).check(options(), 1e-5, 19, 2);
}

fn the_benchmarks_sizes(site: &Site) {
    for options in both_ways() {
        Case::uniform(site, [1 << 20], 1 << 24).check(options.clone(), 1e-5, 1, 6);
        Case::uniform(site, [2048; 2], 1 << 24).check(options.clone(), 1e-5, 1, 6);
        Case::uniform(site, [256; 3], 1 << 24).check(options.clone(), 1e-5, 1, 6);
        Case::radial(site, [256; 3], 1 << 15, 512).check(options.clone(), 1e-5, 1, 6);
        Case::radial(site, [320; 2], 512, 512).check(options, 1e-5, 16, 6);
    }
}
