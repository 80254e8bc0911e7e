//! The example that learns Burgers' equation.

#[path = "../../docs/examples/fourier_operator/burgers.rs"]
mod burgers;
#[path = "../../docs/examples/fourier_operator/model.rs"]
mod model;
#[path = "../../docs/examples/fourier_operator/plot.rs"]
mod plot;

use core::f64::consts::TAU;
use std::fs::File;
use std::io::BufReader;

use burn::module::Module;
use burn::tensor::DType;
use indicatif::ProgressBar;

use crate::site::{Site, Values, assert_equal, assert_near};
use crate::{Tests, add};
use burgers::{Flows, TIME, VISCOSITY};
use model::Operator;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, the_data_solves_the_equation);
        tests.add_thorough(
            true,
            "fourier_operator::learns_reloads_and_plots",
            learns_reloads_and_plots,
        );
    }
}

/// Against Euler's steps with central differences.
fn the_data_solves_the_equation(site: &Site) {
    let (points, steps) = (256, 4000);
    let (dx, dt) = (1.0 / points as f64, TIME / f64::from(steps));
    let start =
        (0..points).map(|at| TAU * at as f64 * dx).map(|x| 0.6 * x.sin() + 0.3 * (2.0 * x).cos());
    let mut u: Vec<f64> = start.collect();
    let found = Flows::solve(site.real(&u, [1, points])).end.values();
    for _ in 0..steps {
        let next = |at: usize| {
            let [left, own, right] = [at + points - 1, at, at + 1].map(|at| u[at % points]);
            own + dt
                * (VISCOSITY * (left - 2.0 * own + right) / (dx * dx)
                    - own * (right - left) / (2.0 * dx))
        };
        u = (0..points).map(next).collect();
    }
    assert_near(&found, &u.into_iter().map(Into::into).collect::<Vec<_>>(), 1e-3, "Burgers");
}

fn learns_reloads_and_plots(site: &Site) {
    let (folder, device) = (tempfile::tempdir().unwrap(), &site.device);
    let (weights, picture) = (folder.path().join("a.bpk"), folder.path().join("a.png"));
    let trained = Operator::fit(120, 32, device, &ProgressBar::hidden());
    trained.clone().save_file(&weights).unwrap();
    let (model, flows) = (Operator::new(device).load_file(&weights), Flows::random(64, 64, device));
    let predicted = model.forward(flows.start.clone());
    assert_equal(&predicted.clone().values(), &trained.forward(flows.start.clone()).values());
    // The best linear operator is off by 0.36.
    let error = model.relative_error(flows.clone()).into_scalar::<f32>();
    assert!(error < 0.2, "{error}");

    plot::save(flows, predicted, &picture).unwrap();
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(picture).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let dots = pixels.chunks(3).filter(|pixel| pixel == &[255, 87, 34]).count();
    assert!(dots > 3 * 64 * 10, "the predictions cover {dots} pixels");
}
