//! The entanglement during the quench, as a PNG file.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::canvas::{self, FONT};

/// The profiles that the right panel shows.
const SNAPSHOTS: usize = 5;

/// `entropies` has those of every bond, at times that lie a `step` apart.
pub fn save(entropies: &[Vec<f64>], step: f64, title: &str, path: &Path) -> Result<()> {
    let (last, bonds) = (entropies.len() - 1, entropies[0].len());
    let top = 1.35 * entropies.iter().flatten().fold(0.01, |most: f64, &own| most.max(own));
    let growth = (0..=last).map(|at| (at as f64 * step, entropies[at][bonds / 2])).collect();
    let profile = |snapshot: usize| {
        let at = snapshot * last / (SNAPSHOTS - 1);
        let points = (1..).map(f64::from).zip(entropies[at].iter().copied());
        (format!("t = {:.2}", at as f64 * step), points.collect())
    };
    canvas::save(path, (1400, 560), |page| {
        let (left, right) = page.titled(title, (FONT, 26))?.split_horizontally(700);
        panel(
            &left,
            "Time",
            [last as f64 * step, top],
            vec![("Middle of the chain".into(), growth)],
        )?;
        panel(&right, "Bond", [bonds as f64 + 1.0, top], (0..SNAPSHOTS).map(profile).collect())
    })
}

type Curve = (String, Vec<(f64, f64)>);

fn panel(
    area: &DrawingArea<BitMapBackend, Shift>,
    axis: &str,
    [end, top]: [f64; 2],
    curves: Vec<Curve>,
) -> Result<()> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(16).x_label_area_size(50).y_label_area_size(64);
    let mut chart = builder.build_cartesian_2d(0.0..end, 0.0..top)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh()
        .label_style((FONT, 16))
        .x_desc(axis)
        .y_desc("Entanglement entropy")
        .draw()?;
    for (at, (label, points)) in curves.into_iter().enumerate() {
        let style = ViridisRGB::get_color(at as f32 / SNAPSHOTS as f32).stroke_width(2);
        let legend = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
        chart.draw_series(LineSeries::new(points, style))?.label(label).legend(legend);
    }
    let mut labels = chart.configure_series_labels();
    Ok(labels.position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()?)
}
