//! Spectrograms as a PNG file.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::sound::Spectrogram;
use crate::canvas::{self, FONT};

const SIZE: (u32, u32) = (1100, 600);
/// How far below the loudest bin the colours reach.
const RANGE: f64 = 90.0;

/// Draws them one above another, on one scale.
pub fn save(spectrograms: &[&Spectrogram], path: &Path) -> Result<()> {
    let count = spectrograms.len();
    canvas::save(path, (SIZE.0, SIZE.1 * (count as u32 + 1) / 2), |page| {
        let (plots, scale) = page.split_horizontally(SIZE.0 - 120);
        let levels = spectrograms.iter().flat_map(|one| one.decibels.iter().flatten());
        let loudest = levels.fold(-RANGE, |most, &level| most.max(level.into()));
        let loudest = (loudest / 10.0).ceil() * 10.0;
        for (plot, spectrogram) in plots.split_evenly((count, 1)).iter().zip(spectrograms) {
            let Spectrogram { name, seconds, hertz, decibels } = spectrogram;
            let time = Some(("Time (s)", *seconds));
            panel(plot, name, time, ("Frequency (Hz)", 0.0, *hertz), decibels, loudest)?;
        }
        let ramp = (0..256).map(|step| (loudest - RANGE * f64::from(255 - step) / 255.0) as f32);
        panel(
            &scale,
            " ",
            None,
            ("Level (dBFS)", loudest - RANGE, loudest),
            &[ramp.collect()],
            loudest,
        )
    })
}

/// Draws `columns` of levels between labelled axes. A pixel shows the loudest of those that it covers.
fn panel(
    area: &DrawingArea<BitMapBackend, Shift>,
    title: &str,
    across: Option<(&str, f64)>,
    (label, bottom, top): (&str, f64, f64),
    columns: &[Vec<f32>],
    loudest: f64,
) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 24))
        .margin(12)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(0.0..across.map_or(1.0, |(_, end)| end), bottom..top)?;
    let whole = |value: &f64| format!("{value:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh()
        .set_all_tick_mark_size(5)
        .label_style((FONT, 16))
        .y_desc(label)
        .y_label_formatter(&whole);
    match across {
        Some((label, _)) => mesh.x_desc(label).draw()?,
        None => mesh.disable_x_axis().draw()?,
    }

    let canvas = chart.plotting_area().strip_coord_spec();
    let (width, height) = canvas.dim_in_pixel();
    let share = |pixel: u32, pixels: u32, len: usize| {
        let [start, end] = [pixel, pixel + 1].map(|edge| edge as usize * len / pixels as usize);
        start..end.max(start + 1)
    };
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        let covered = columns[share(x, width, columns.len())].iter();
        let levels = covered.flat_map(|column| &column[share(y, height, column.len())]);
        let level = levels.fold(loudest - RANGE, |most, &level| most.max(level.into()));
        let colour = ViridisRGB.get_color_normalized(level, loudest - RANGE, loudest);
        canvas.draw_pixel((x as i32, (height - 1 - y) as i32), &colour)?;
    }
    Ok(())
}
