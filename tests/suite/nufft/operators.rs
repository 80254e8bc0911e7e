//! The normal operator, and density compensation.

use std::f64::consts::TAU;

use burn_argand::{NufftOptions, OneLess, Rank};
use num_complex::Complex64;

use super::case::{Case, finest};
use crate::site::{Site, Values, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, normal_on_spokes, the_density_of_a_lattice);
    tests.add_thorough(true, "nufft::operators::normal_in_other_ranks", normal_in_other_ranks);
    tests.add_thorough(true, "nufft::operators::the_density_of_spokes", the_density_of_spokes);
}

fn check_normal<const N: usize, const D: usize>(case: Case<N>, is_weighted: bool)
where
    Rank<N>: OneLess<D>,
{
    let (site, count) = (&case.site, case.points.len());
    let weights: Vec<f64> = site
        .uniform(3, count, 1.0)
        .iter()
        .map(|z| if is_weighted { z.re.abs() } else { 1.0 })
        .collect();
    let options = NufftOptions::new();
    let plan = case.plan(if is_weighted {
        options.weights(site.real(&weights, [count]))
    } else {
        options
    });
    // The second call finds the filter of the first.
    for batch in [1, 2] {
        let images = site.uniform(batch as u64, batch * case.mode_count(), 1.0);
        let exact = |image| {
            case.adjoint(
                &case
                    .forward(image)
                    .iter()
                    .zip(&weights)
                    .map(|(z, weight)| z * weight)
                    .collect::<Vec<_>>(),
            )
        };
        let expected: Vec<_> = images.chunks(case.mode_count()).flat_map(exact).collect();
        assert_near(
            &plan.normal(case.images(&images)).values(),
            &expected,
            3.0 * finest(site),
            "the normal operator",
        );
    }
}

fn normal_on_spokes(site: &Site) {
    check_normal(Case::radial(site, [9, 6], 10, 16), true);
}

fn normal_in_other_ranks(site: &Site) {
    check_normal(Case::uniform(site, [33], 100), false);
    check_normal(Case::uniform(site, [4, 1, 5], 30), true);
    check_normal(Case::new(site, [6, 6, 6], [[0.0; 3]]), false);
}

/// Half of the period has points twice as dense, and one point of the other half is there three times.
fn the_density_of_a_lattice(site: &Site) {
    let steps = (0..100)
        .map(f64::from)
        .chain((200..400).map(|step| f64::from(step) / 2.0))
        .chain([25.0; 2]);
    let case = Case::new(site, [100], steps.map(|step| [step * TAU / 200.0]));
    let weights = case.plan(NufftOptions::new().tolerance(0.1)).density(30).values();
    let steps_of =
        |points: &[Complex64]| 200.0 * points.iter().map(|weight| weight.re).sum::<f64>();
    let near_the_triple = steps_of(&weights[15..35]) + steps_of(&weights[300..]);
    let found = [
        steps_of(&weights[70..71]),
        steps_of(&weights[200..201]),
        near_the_triple,
        steps_of(&weights),
    ];
    site.assert_close(
        &found.map(Complex64::from),
        &[1.0, 0.5, 20.0, 200.0].map(Complex64::from),
        1e-2 / site.epsilon(),
    );
}

/// Away from the centre and the rim, a point stands for its piece of a ring.
fn the_density_of_spokes(site: &Site) {
    let case = Case::radial(site, [24, 24], 120, 96);
    let weights = case.plan(NufftOptions::new()).density(10).values();
    let radii = case.points.iter().map(|[y, x]| y.hypot(*x));
    let inside = weights.into_iter().zip(radii).filter(|(_, radius)| (0.8..2.3).contains(radius));
    let (found, areas): (Vec<_>, Vec<_>) =
        inside.map(|(weight, radius)| (weight, c(radius / (2.0 * 120.0 * 96.0), 0.0))).unzip();
    site.assert_close(&found, &areas, 1e-2 / site.epsilon());
}
