//! The normal operator, and density compensation.

use std::f64::consts::TAU;

use burn_argand::{NufftOptions, OneLess, Rank};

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
    assert!(
        (weights[70].re * 200.0 - 1.0).abs() < 1e-2 && (weights[200].re * 400.0 - 1.0).abs() < 1e-2
    );
    assert!(
        ((weights[25] + weights[300] + weights[301]).re * 200.0 - 1.0).abs() < 0.2,
        "{weights:?}"
    );
    assert!((weights.iter().map(|z| z.re).sum::<f64>() - 1.0).abs() < 1e-3);
}

fn the_density_of_spokes(site: &Site) {
    let case = Case::radial(site, [24, 24], 60, 96);
    let blob = |mode| {
        case.wavenumbers(mode).iter().map(|k| (-(k - 1.0).powi(2) / 8.0).exp()).product::<f64>()
    };
    let image: Vec<_> = (0..case.mode_count()).map(|mode| c(blob(mode), 0.0)).collect();
    let plan = case.plan(NufftOptions::new());
    let found = plan.adjoint(plan.forward(case.images(&image)) * plan.density(10).unsqueeze::<2>());
    assert_near(&found.values(), &image, 0.02, "the image from compensated spokes");
}
