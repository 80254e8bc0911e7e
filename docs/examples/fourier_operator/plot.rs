//! Predictions beside the truth, as a PNG file.

use std::path::Path;

use anyhow::Result;
use burn::tensor::Tensor;
use plotters::prelude::*;
use plotters::style::full_palette::{BLUE_700, DEEPORANGE, GREY_500};

use super::burgers::{Flows, TIME};
use crate::canvas::{self, FONT};

/// Draws the first three flows.
pub fn save(flows: Flows, predicted: Tensor<2>, path: &Path) -> Result<()> {
    let [_, points] = predicted.dims();
    let [start, end, predicted] =
        [flows.start, flows.end, predicted].map(|all| all.into_data().iter().collect::<Vec<f64>>());
    canvas::save(path, (1500, 500), |page| {
        let page =
            page.titled("Burgers' equation: three flows that were not trained on", (FONT, 26))?;
        for (row, panel) in page.split_evenly((1, 3)).iter().enumerate() {
            let curve = |all: &[f64]| -> Vec<(f64, f64)> {
                (0..points).map(|at| (at as f64 / points as f64, all[row * points + at])).collect()
            };
            let top = 1.6 * curve(&start).iter().fold(0.1, |most: f64, (_, u)| most.max(u.abs()));
            let mut chart = ChartBuilder::on(panel)
                .margin(14)
                .x_label_area_size(50)
                .y_label_area_size(60)
                .build_cartesian_2d(0.0..1.0, -0.7 * top..top)?;
            let mut mesh = chart.configure_mesh();
            mesh.disable_mesh()
                .label_style((FONT, 16))
                .x_desc("Position x")
                .y_desc("Velocity u")
                .draw()?;
            for (label, all, colour) in [
                ("Start".into(), &start, GREY_500),
                (format!("Truth at t = {TIME}"), &end, BLUE_700),
            ] {
                let style = colour.stroke_width(2);
                chart
                    .draw_series(LineSeries::new(curve(all), style))?
                    .label(label)
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
            }
            let dots = curve(&predicted).into_iter().step_by(points.div_ceil(64));
            chart
                .draw_series(dots.map(|at| Circle::new(at, 3, DEEPORANGE.filled())))?
                .label("Prediction")
                .legend(|(x, y)| Circle::new((x + 10, y), 3, DEEPORANGE.filled()));
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .label_font((FONT, 16))
                .draw()?;
        }
        Ok(())
    })
}
